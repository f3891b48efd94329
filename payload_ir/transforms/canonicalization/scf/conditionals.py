"""Simplifies `scf.if`, `scf.index_switch` and `scf.execute_region`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, cf, scf
from payload_ir.ir.graph import Region, Value, types_of
from payload_ir.ir.types import i1
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.arith import bool_constant
from payload_ir.transforms.building.control import replace_by_block, replace_partly, replace_uses_in
from payload_ir.transforms.canonicalization.tables import IN_PLACE_FOLDS, PATTERNS


def _yielded(region: Region) -> Sequence[Value]:
    return region.entry.terminator.operands if region.blocks else ()


def _only_yields(region: Region) -> bool:
    return not region.blocks or region.entry.first is region.entry.last


def _negated(condition: Value) -> Value | None:
    """The value that this one is the negation of."""
    op = condition.producer
    return op.lhs if isinstance(op, arith.XOrI) and constant_int(op.rhs) == 1 else None


@IN_PLACE_FOLDS.of(scf.If)
def swap_negated_branches(op: scf.If, rewriter: Rewriter) -> bool:
    """`if (not c) A else B` becomes `if (c) B else A`."""
    then_block, else_block = op.then_block, op.else_block
    if else_block is None or (condition := _negated(op.condition)) is None:
        return rewriter.no_match("it has no else block, or the condition is not a negation")
    rewriter.move_block(else_block, op.then_region)
    rewriter.move_block(then_block, op.else_region)
    rewriter.update(op, condition=condition)
    return True


@PATTERNS.of(scf.If)
def combine_adjacent_ifs(op: scf.If, rewriter: Rewriter) -> bool:
    """Joins an `if` to the one before it, where the conditions are the same or opposite."""
    first = op.previous
    if not isinstance(first, scf.If):
        return rewriter.no_match("the op before it is not an `scf.if`")
    is_opposite = _negated(op.condition) is first.condition or _negated(first.condition) is op.condition
    if not is_opposite and op.condition is not first.condition:
        return rewriter.no_match("the conditions are neither the same nor opposite")
    pairs = list(zip(first.regions, op.regions[:: -1 if is_opposite else 1], strict=True))
    has_else = any(region.blocks for region in pairs[1])
    combined = rewriter.before(op).insert(
        scf.If.of(first.condition, (*first.result_types, *op.result_types), with_else=has_else)
    )
    for target, (early, late) in zip(combined.regions, pairs, strict=True):
        replace_uses_in(rewriter, late, dict(zip(first.results, _yielded(early), strict=True)))
        values = list(_yielded(early))
        if early.blocks:  # it moves whole, as it grows with each `if` that joins a chain
            rewriter.erase(early.entry.terminator)
            rewriter.erase_blocks(target.blocks)
            rewriter.move_blocks(early, target)
        if target.blocks:
            builder = rewriter.at_end(target.entry)
            values += builder.inline_body(late.entry) if late.blocks else ()
            builder.insert(scf.Yield(values=values))
    rewriter.replace(op, combined.results[len(first.results) :])
    rewriter.replace(first, combined.results[: len(first.results)])
    return True


@PATTERNS.of(scf.If)
def combine_nested_ifs(op: scf.If, rewriter: Rewriter) -> bool:
    """`if (a) { if (b) X }` becomes `if (a and b) X`."""
    inner = op.then_block.first
    if not isinstance(inner, scf.If) or inner.next is not op.then_block.last:
        return rewriter.no_match("the then block is not just one `scf.if`")
    if not (_only_yields(op.else_region) and _only_yields(inner.else_region)):
        return rewriter.no_match("an else block does more than yield")
    pairs = list(zip(_yielded(op.then_region), otherwise := _yielded(op.else_region), strict=True))
    if any(yes.producer is inner and _yielded(inner.else_region)[yes.position] is not no for yes, no in pairs):
        return rewriter.no_match("the two else blocks yield different values")
    builder = rewriter.before(op)
    both = builder.value(arith.AndI(lhs=op.condition, rhs=inner.condition))
    combined = scf.If.of(both, op.result_types, with_else=bool(otherwise))
    results = [
        result if yes.producer is inner else builder.value(_select(op.condition, yes, no))
        for result, (yes, no) in zip(combined.results, pairs, strict=True)
    ]
    builder.insert(combined)
    inside = rewriter.at_end(combined.then_block)
    values = inside.inline_body(inner.then_block)
    inside.insert(scf.Yield(values=[values[yes.position] if yes.producer is inner else yes for yes, _ in pairs]))
    if combined.else_block is not None:
        rewriter.at_end(combined.else_block).insert(scf.Yield(values=otherwise))
    rewriter.replace(op, results)
    return True


def _select(condition: Value, yes: Value, no: Value) -> arith.Select:
    return arith.Select(condition=condition, true_value=yes, false_value=no)


@PATTERNS.of(scf.If)
def propagate_condition(op: scf.If, rewriter: Rewriter) -> bool:
    """Inside a branch, the condition is known."""
    condition, changed = op.condition, False
    if constant_int(condition) is not None or condition.has_one_use:
        return rewriter.no_match("the condition is a constant, or has no other use")
    for truth, branch in zip((True, False), op.regions, strict=True):
        if any(condition in user.operands for user in branch.walk()):
            replace_uses_in(rewriter, branch, {condition: bool_constant(rewriter.before(op), truth)})
            changed = True
    return changed or rewriter.no_match("neither branch uses the condition")


@PATTERNS.of(scf.If)
def select_outer_values(op: scf.If, rewriter: Rewriter) -> bool:
    """A result for which neither branch computes anything is an `arith.select`."""
    pairs = dict(zip(op.results, zip(*map(_yielded, op.regions), strict=True), strict=True))
    kept = [result for result, pair in pairs.items() if any(map(op.contains, pair))]
    if len(kept) == len(op.results):
        return rewriter.no_match("no result comes from outside on both sides")
    builder = rewriter.before(op)
    values: dict[Value, Value] = {
        result: yes if yes is no else builder.value(_select(op.condition, yes, no))
        for result, (yes, no) in pairs.items()
        if result not in kept
    }
    new = rewriter.rebuild(op, types_of(kept))
    for side, branch in enumerate(new.regions):
        rewriter.modify(branch.entry.terminator, operands=[pairs[result][side] for result in kept])
    replace_partly(rewriter, op, new, values | dict(zip(kept, new.results, strict=True)))
    return True


@PATTERNS.of(scf.If)
def drop_empty_else(op: scf.If, rewriter: Rewriter) -> bool:
    if op.results or op.else_block is None or not _only_yields(op.else_region):
        return rewriter.no_match("it has results, or no empty else block")
    rewriter.erase_blocks(op.else_region.blocks)
    return True


@PATTERNS.of(scf.If)
def take_known_branch(op: scf.If, rewriter: Rewriter) -> bool:
    if (truth := constant_int(op.condition)) is None:
        return rewriter.no_match("the condition is not a constant")
    if (block := op.then_block if truth else op.else_block) is None:
        rewriter.erase(op)
    else:
        replace_by_block(rewriter, op, block)
    return True


@PATTERNS.of(scf.If)
def yield_the_condition(op: scf.If, rewriter: Rewriter) -> bool:
    """A result that is true on one side and false on the other is the condition, or its negation."""
    changed = False
    for result, yes, no in zip(op.results, *map(_yielded, op.regions), strict=True):
        truths = constant_int(yes), constant_int(no)
        if result.is_used and result.type is i1 and truths in ((1, 0), (0, 1)):
            builder, value = rewriter.before(op), op.condition
            if truths == (0, 1):
                value = builder.value(arith.XOrI(lhs=value, rhs=bool_constant(builder, True)))
            rewriter.replace_uses(result, value)
            changed = True
    return changed or rewriter.no_match("no used result is true on one side and false on the other")


@PATTERNS.of(scf.IndexSwitch)
def take_known_case(op: scf.IndexSwitch, rewriter: Rewriter) -> bool:
    if (number := constant_int(op.selector)) is None:
        return rewriter.no_match("the selector is not a constant")
    replace_by_block(rewriter, op, op.region_for(number).entry)
    return True


@PATTERNS.of(scf.ExecuteRegion)
def inline_single_block(op: scf.ExecuteRegion, rewriter: Rewriter) -> bool:
    if op.no_inline or len(op.body.blocks) > 1 or not isinstance(op.body.entry.last, scf.Yield):
        return rewriter.no_match("it is marked `no_inline`, or is not one block that yields")
    replace_by_block(rewriter, op, op.body.entry)
    return True


@PATTERNS.of(scf.ExecuteRegion)
def inline_blocks(op: scf.ExecuteRegion, rewriter: Rewriter) -> bool:
    """Splices the blocks into a parent that may have several."""
    if op.no_inline or not isinstance(op.parent, FunctionLike | scf.ExecuteRegion):
        return rewriter.no_match("it is marked `no_inline`, or its parent can't hold several blocks")
    head = op.block
    assert head is not None and head.region is not None
    tail = rewriter.split_block(op)
    results = [rewriter.add_argument(tail, type) for type in op.result_types]
    blocks = list(op.body.blocks)
    rewriter.move_blocks(op.body, head.region, head.region.blocks.index(tail))
    rewriter.at_end(head).insert(cf.Br(target=blocks[0], values=(), location=op.location))
    for block in blocks:
        if isinstance(leave := block.last, scf.Yield):
            rewriter.replace(leave, cf.Br(target=tail, values=leave.values))
    rewriter.replace(op, results)
    return True
