"""Simplifies `scf.for` and `scf.while`."""

from __future__ import annotations

from payload_ir.analysis.indices import bounds
from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.dialects import arith, scf
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.types import DYNAMIC, TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.arith import bool_constant
from payload_ir.transforms.building.control import replace_by_block, replace_uses_in
from payload_ir.transforms.building.shapes import cast
from payload_ir.transforms.canonicalization.scf.casts import cast_results_back, retype_argument
from payload_ir.transforms.canonicalization.tables import PATTERNS
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting

_OPPOSITES = ({"eq", "ne"}, {"slt", "sge"}, {"sle", "sgt"}, {"ult", "uge"}, {"ule", "ugt"})


@PATTERNS.of(scf.For)
def remove_trivial_loop(loop: scf.For, rewriter: Rewriter) -> bool:
    """Removes a loop that runs at most once, or that only yields values from outside."""
    trips, body = constant_trip_counts(loop)[0], loop.body.entry
    if trips == 0:
        rewriter.replace(loop, loop.inits)
    elif trips == 1:
        replace_by_block(rewriter, loop, body, [loop.lower, *loop.inits])
    elif trips is not None and body.first is body.last and not any(map(loop.contains, loop.yielded)):
        rewriter.replace(loop, loop.yielded)
    return loop.erased or rewriter.no_match("the trip count is unknown, or several iterations do work")


@PATTERNS.of(scf.For)
def carry_precise_tensor(loop: scf.For, rewriter: Rewriter) -> bool:
    """Carries the source of a `tensor.cast` that forgets sizes, if the iterations keep those sizes."""
    for position, init in enumerate(loop.inits):
        source = before_forgetting(init)
        if source is init or not loop.results[position].has_one_use or not _keeps_sizes(loop, position, source):
            continue
        inits = [*loop.inits[:position], source, *loop.inits[position + 1 :]]
        new = rewriter.rebuild(loop, types_of(inits), inits=inits)
        retype_argument(rewriter, new.iter_args[position], source.type)
        leave = new.body.entry.terminator
        rewriter.set_operand(leave, position, cast(rewriter.before(leave), new.yielded[position], source.type))
        cast_results_back(rewriter, loop, new)
        return True
    return rewriter.no_match("no init is a cast that the loop can do without")


def _keeps_sizes(loop: scf.For, position: int, source: Value) -> bool:
    static = [(at, size) for at, size in enumerate(source.type_as(TensorType).shape) if size != DYNAMIC]
    return all(bounds.proves(bounds.Size(loop.yielded[position], at), "==", size) for at, size in static)


@PATTERNS.of(scf.While)
def propagate_while_condition(loop: scf.While, rewriter: Rewriter) -> bool:
    """The condition is true wherever it is passed on to the second region."""
    pairs = zip(loop.test.values, loop.after.entry.arguments, strict=True)
    known = [argument for value, argument in pairs if value is loop.test.condition and argument.is_used]
    for argument in known:
        rewriter.replace_uses(argument, bool_constant(rewriter.before(loop), True))
    return bool(known) or rewriter.no_match("the condition is not passed on to a used argument")


@PATTERNS.of(scf.While)
def decide_repeated_comparison(loop: scf.While, rewriter: Rewriter) -> bool:
    """The second region need not repeat the comparison that let it run."""
    test, changed = loop.test.condition.producer, False
    if not isinstance(test, arith.CmpI):
        return rewriter.no_match("the condition is not an integer comparison")
    for value, argument in zip(loop.test.values, loop.after.entry.arguments, strict=True):
        for user in argument.users:
            compared = tuple(value if operand is argument else operand for operand in user.operands)
            if not isinstance(user, arith.CmpI) or compared != test.operands:
                continue
            if user.predicate == test.predicate or {user.predicate, test.predicate} in _OPPOSITES:
                rewriter.replace(user, [bool_constant(rewriter.before(user), user.predicate == test.predicate)])
                changed = True
    return changed or rewriter.no_match("the second region does not repeat the comparison")


@PATTERNS.of(scf.While)
def align_forwarded_arguments(loop: scf.While, rewriter: Rewriter) -> bool:
    """Where the first region passes on exactly its arguments, it does so in their order."""
    passed, arguments = tuple(loop.test.values), tuple(loop.iter_args)
    if passed == arguments or len(passed) != len(arguments) or set(passed) != set(arguments):
        return rewriter.no_match("it does not pass on its arguments in another order")
    new = rewriter.rebuild(loop, types_of(arguments))
    rewriter.update(new.test, values=arguments)
    old = new.after.entry
    aligned = rewriter.add_block(new.after, types_of(arguments))
    rewriter.at_end(aligned).inline(old, [aligned.arguments[value.position] for value in passed])
    rewriter.replace(loop, [new.results[value.position] for value in passed])
    return True


@PATTERNS.of(scf.While)
def move_guarded_ops_down(loop: scf.While, rewriter: Rewriter) -> bool:
    """`while { if (c) A; condition(c) } do { B }` becomes `while { condition(c) } do { A; B }`."""
    test, guard, after = loop.test, loop.test.previous, loop.after.entry
    if not isinstance(guard, scf.If) or guard.condition is not test.condition:
        return rewriter.no_match("the first region does not end with an `scf.if` on the loop's condition")
    if guard.else_block is not None and guard.else_block.first is not guard.else_block.last:
        return rewriter.no_match("the else block does more than yield")
    inside = guard.then_region.walk()
    captured = list(dict.fromkeys(value for op in inside for value in op.operands if value.block is test.block))
    replace_uses_in(
        rewriter, guard.then_region, {value: rewriter.add_argument(after, value.type) for value in captured}
    )
    yielded = rewriter.at_start(after).inline_body(guard.then_block)
    for value, argument in zip(test.values, after.arguments, strict=False):
        if value.producer is guard:
            rewriter.replace_uses(argument, yielded[value.position])
    rewriter.replace(guard, guard.else_block.terminator.operands if guard.else_block else ())
    rewriter.update(test, values=[*test.values, *captured])
    new = rewriter.rebuild(loop, types_of(test.values))
    rewriter.replace(loop, new.results[: len(loop.results)])
    return True
