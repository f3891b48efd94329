"""Guards for work that leaves a loop that may not run. `analysis.speculation` says which work needs one."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.analysis.speculation import may_leave
from payload_ir.dialects import affine as affine_dialect
from payload_ir.dialects import arith, scf
from payload_ir.ir.cloning import ValueMap
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import CountingLoop, Loop
from payload_ir.schema.mixed import Mixed
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.building.control import inits_of


def has_entry_condition(loop: Loop) -> bool:
    return isinstance(loop, CountingLoop) and (loop.bounds is not None or isinstance(loop, affine_dialect.For))


def bound_operands(loop: Loop) -> list[Value]:
    """What the entry condition is computed from."""
    if isinstance(loop, affine_dialect.For):
        return [*loop.lower_operands, *loop.upper_operands]
    return [item for bounds in loop.bounds or () for item in bounds[:2] if isinstance(item, Value)]


def entry_condition(builder: Builder, loop: Loop, values: ValueMap | None = None) -> Value:
    """An `i1` that says whether the loop runs. `values` holds stand-ins for its bounds."""
    limits: Iterable[Mixed]
    if loop.bounds is not None:
        limits = ((values or {}).get(item, item) if isinstance(item, Value) else item for item in loop.bounds[0][:2])
    else:
        assert isinstance(loop, affine_dialect.For)
        limits = (
            affine.maximum(builder, loop.lower.operands, loop.lower.map),
            affine.minimum(builder, loop.upper.operands, loop.upper.map),
        )
    lower, upper = (as_value(builder, limit) for limit in limits)
    return builder.value(arith.CmpI(predicate="ult" if loop.is_unsigned else "slt", lhs=lower, rhs=upper))


def make_safe_to_leave(rewriter: Rewriter, ops: Iterable[Operation], loop: CountingLoop) -> bool:
    """Guards the loop, unless the ops may leave it as it is. False if it needs a guard and can have none.

    %r = for %i = %a to %b iter_args(%init)    ->    %r = if %a < %b { yield for %i = %a to %b iter_args(%init) }
                                                          else { yield %init }

    The guard goes around the loops that do nothing but repeat this one, so that the ops can leave those as well.
    """
    if all(may_leave(op, loop) for op in ops):
        return True
    if not has_entry_condition(loop):
        return False
    guard_entry(rewriter, loop)
    return True


def guard_entry(rewriter: Rewriter, loop: CountingLoop) -> None:
    """Puts the guard of `make_safe_to_leave` around a loop that has an entry condition."""
    nest = loop
    while isinstance(outer := nest.parent, CountingLoop) and _only_repeats(outer, nest):
        if any(map(outer.contains, bound_operands(loop))):
            break
        nest = outer
    builder = rewriter.before(nest)
    guard = builder.insert(scf.If.of(entry_condition(builder, loop), nest.result_types, with_else=bool(nest.results)))
    for old, new in zip(nest.results, guard.results, strict=True):
        rewriter.replace_uses(old, new, lambda _: True)  # with a filter, handles stay with the loop's own results
    rewriter.at_end(guard.then_block).move(nest)
    rewriter.at_end(guard.then_block).insert(scf.Yield(values=nest.results))
    if guard.else_block is not None:
        rewriter.at_end(guard.else_block).insert(scf.Yield(values=inits_of(nest)))


def _only_repeats(outer: CountingLoop, inner: CountingLoop) -> bool:
    """Whether the outer loop does nothing if the inner one does nothing."""
    passes_through = inits_of(inner) == list(outer.iter_args) and list(outer.yielded) == list(inner.results)
    return passes_through and all(op is inner or has_no_effects(op) for op in outer.regions[0].entry.ops)
