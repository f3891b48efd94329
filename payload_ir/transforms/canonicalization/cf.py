"""Simplifications of branches."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, cf
from payload_ir.dialects.cf import Jump
from payload_ir.ir.attributes import FALSE, TRUE
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.rewriting.edges import redirect
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Branch
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.canonicalization.tables import PATTERNS


def _always(rewriter: Rewriter, op: Operation, jump: Jump) -> bool:
    """Replaces a branch by an unconditional one."""
    rewriter.replace(op, cf.Br(target=jump.target, values=jump.values))
    return True


def _leads_to_endless_loop(block: Block) -> bool:
    seen = set()
    while isinstance(block.last, cf.Br) and block not in seen:
        seen.add(block)
        block = block.last.target
    return block in seen


def _shortcut(jump: Jump) -> Jump | None:
    """Where a jump ends up if its target does nothing but jump on."""
    onward = jump.target.first
    if not isinstance(onward, cf.Br) or _leads_to_endless_loop(jump.target):
        return None
    if any(user is not onward for argument in jump.target.arguments for user in argument.users):
        return None
    passed: dict[Value, Value] = dict(zip(jump.target.arguments, jump.values, strict=True))
    return Jump(onward.target, tuple(passed.get(value, value) for value in onward.values))


@PATTERNS.of(cf.Assert)
def _drop_true_assertion(op: cf.Assert, rewriter: Rewriter) -> bool:
    if constant_int(op.condition) != 1:
        return rewriter.no_match("the condition is not known to be true")
    rewriter.erase(op)
    return True


@PATTERNS.of(cf.Br)
def _merge_with_only_predecessor(op: cf.Br, rewriter: Rewriter) -> bool:
    block, target = op.block, op.target
    if block is None or target is block or not target.only_edge:
        return rewriter.no_match("the target is its own block, or has other predecessors")
    if any(value.block is target for value in op.values):  # both are unreachable
        return rewriter.no_match("it passes a value that the target defines")
    rewriter.erase(op)
    rewriter.at_end(block).inline(target, op.values)
    return True


@PATTERNS.of(cf.CondBr)
def _take_constant_branch(op: cf.CondBr, rewriter: Rewriter) -> bool:
    condition = constant_int(op.condition)
    if condition is None:
        return rewriter.no_match("the condition is not a constant")
    return _always(rewriter, op, Jump.of(op, 0 if condition else 1))


@PATTERNS.of(cf.Switch)
def _take_only_default(op: cf.Switch, rewriter: Rewriter) -> bool:
    if op.case_targets:
        return rewriter.no_match("it has cases")
    return _always(rewriter, op, op.default)


@PATTERNS.of(cf.Switch)
def _drop_needless_cases(op: cf.Switch, rewriter: Rewriter) -> bool:
    """Drops the cases that do what the default does, or that repeat the number of an earlier case."""
    first: dict[int, Jump] = {}
    for number, jump in op.cases:
        first.setdefault(number, jump)
    default = op.default
    return _keep_cases(rewriter, op, [(number, jump) for number, jump in first.items() if jump != default])


def _keep_cases(rewriter: Rewriter, op: cf.Switch, cases: Sequence[tuple[int, Jump]]) -> bool:
    if len(cases) == len(op.case_targets):
        return rewriter.no_match("every case is needed")
    rewriter.replace(op, cf.Switch.of(op.flag, op.default, cases))
    return True


@PATTERNS.of(cf.Switch)
def _take_constant_case(op: cf.Switch, rewriter: Rewriter) -> bool:
    flag = constant_int(op.flag)
    if flag is None:
        return rewriter.no_match("the flag is not a constant")
    return _always(rewriter, op, op.jump_for(flag))


@PATTERNS.of(cf.Br, cf.CondBr, cf.Switch)
def _skip_forwarding_blocks(op: Branch, rewriter: Rewriter) -> bool:
    changed = False
    for index in range(len(op.successors)):
        if jump := _shortcut(Jump.of(op, index)):
            redirect(rewriter, op, index, *jump)
            changed = True
    return changed or rewriter.no_match("no target is a block that only jumps on")


@PATTERNS.of(cf.CondBr)
def _select_for_one_target(op: cf.CondBr, rewriter: Rewriter) -> bool:
    """`cond_br c, ^b(x), ^b(y)` becomes `br ^b(select(c, x, y))`."""
    if op.if_true is not op.if_false:
        return rewriter.no_match("the two sides have different targets")
    if op.true_values != op.false_values and len(op.if_true.incoming) > 2:
        return rewriter.no_match("the values differ, and the target has other predecessors")
    builder = rewriter.before(op)
    values = [
        yes if yes is no else builder.value(arith.Select.create([op.condition, yes, no], [yes.type]))
        for yes, no in zip(op.true_values, op.false_values, strict=True)
    ]
    return _always(rewriter, op, Jump(op.if_true, tuple(values)))


@PATTERNS.of(cf.CondBr)
def _repeat_earlier_decision(op: cf.CondBr, rewriter: Rewriter) -> bool:
    """`cond_br c` becomes `br` in a block that only one side of another `cond_br c` leads to."""
    match op.block and op.block.only_edge:
        case (cf.CondBr() as earlier, index) if earlier.condition is op.condition:
            return _always(rewriter, op, Jump.of(op, index))
    return rewriter.no_match("the block is not reached only by a branch on the same condition")


@PATTERNS.of(cf.CondBr)
def _propagate_condition(op: cf.CondBr, rewriter: Rewriter) -> bool:
    """In a block that only one side leads to, the condition is a constant."""
    condition, changed = op.condition, False
    for target, truth in ((op.if_true, TRUE), (op.if_false, FALSE)):
        if target.only_edge and (users := [user for user in target.ops if condition in user.operands]):
            constant = rewriter.before(op).value(arith.Constant(value=truth))
            for user in users:
                rewriter.modify(user, operands=[constant if v is condition else v for v in user.operands])
            changed = True
    return changed or rewriter.no_match("no block that only one side leads to uses the condition")


@PATTERNS.of(cf.CondBr)
def _avoid_unreachable_side(op: cf.CondBr, rewriter: Rewriter) -> bool:
    for index, target in enumerate(op.successors):
        if target.first is not None and target.first.name == "ub.unreachable":
            return _always(rewriter, op, Jump.of(op, 1 - index))
    return rewriter.no_match("neither target starts with `ub.unreachable`")


@PATTERNS.of(cf.Switch)
def _use_earlier_switch(op: cf.Switch, rewriter: Rewriter) -> bool:
    """After a case of a switch on the same flag, the flag is known; after its default, some cases are ruled out."""
    match op.block and op.block.only_edge:
        case (cf.Switch() as earlier, index) if earlier.flag is op.flag:
            numbers = [number for number, _ in earlier.cases]
            if index:
                return _always(rewriter, op, op.jump_for(numbers[index - 1]))
            return _keep_cases(rewriter, op, [case for case in op.cases if case[0] not in numbers])
    return rewriter.no_match("the block is not reached only by a switch on the same flag")
