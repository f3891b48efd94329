"""Simplifies `scf.forall` and `scf.parallel`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.dialects import scf, tensor
from payload_ir.ir.graph import Use, types_of
from payload_ir.ir.types import index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Bounds
from payload_ir.schema.mixed import folded
from payload_ir.transforms.building.arith import as_value, as_values
from payload_ir.transforms.building.control import inline_forall, inline_parallel, replace_partly
from payload_ir.transforms.canonicalization.scf.casts import cast_results_back, retype_argument
from payload_ir.transforms.canonicalization.tables import PATTERNS
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting


@PATTERNS.of(scf.Forall)
def share_precise_tensors(loop: scf.Forall, rewriter: Rewriter) -> bool:
    """`forall shared_outs(cast(t))` becomes `cast(forall shared_outs(t))`, where the cast only forgets sizes."""
    inits = [before_forgetting(init) for init in loop.inits]
    if inits == list(loop.inits):
        return rewriter.no_match("no shared output is a cast that forgets sizes")
    new = rewriter.rebuild(loop, types_of(inits), inits=inits)
    for shared, init in zip(new.iter_args, inits, strict=True):
        if shared.type is not init.type:
            retype_argument(rewriter, shared, init.type, lambda use: not _is_destination(use))
    cast_results_back(rewriter, loop, new)
    return True


def _is_destination(use: Use) -> bool:
    return isinstance(use.op, tensor.ParallelInsertSlice) and use.position == 1


@PATTERNS.of(scf.Forall)
def inline_constant_bounds(loop: scf.Forall, rewriter: Rewriter) -> bool:
    bounds = [Bounds(*map(folded, limits)) for limits in loop.bounds]
    if bounds == loop.bounds:
        return rewriter.no_match("no dynamic bound or step is a constant")
    rewriter.update(loop, **loop.bound_fields(bounds))
    return True


@PATTERNS.of(scf.Forall)
def drop_idle_outputs(loop: scf.Forall, rewriter: Rewriter) -> bool:
    """An output that nothing writes is its init, and one that nothing uses need not be written."""
    shared = loop.iter_args
    idle = [at for at, result in enumerate(loop.results) if not (result.is_used and loop.writes_into(shared[at]))]
    if not idle:
        return rewriter.no_match("every output is both written and used")
    for at in idle:
        for write in loop.writes_into(shared[at]):
            rewriter.erase(write)
        rewriter.replace_uses(shared[at], loop.inits[at])
    rewriter.erase_arguments(loop.body.entry, [shared[at].position for at in idle])
    inits = [init for at, init in enumerate(loop.inits) if at not in idle]
    new = rewriter.rebuild(loop, types_of(inits), inits=inits)
    results = iter(new.results)
    values = [init if at in idle else next(results) for at, init in enumerate(loop.inits)]
    replace_partly(rewriter, loop, new, dict(zip(loop.results, values, strict=True)))
    return True


@PATTERNS.of(scf.Forall)
def drop_trivial_forall_dimensions(loop: scf.Forall, rewriter: Rewriter) -> bool:
    """Drops dimensions that run once, and a loop that never runs. A loop with a mapping stays as it is."""
    if loop.mapping is not None and loop.mapping.items:
        return rewriter.no_match("it is mapped onto processors")
    trips = constant_trip_counts(loop)
    if 0 in trips or any(step == 0 for _, _, step in loop.bounds):  # a step of zero has no defined iterations
        rewriter.replace(loop, loop.inits)
    elif all(count == 1 for count in trips):
        inline_forall(rewriter, loop, as_values(rewriter.before(loop), [lower for lower, _, _ in loop.bounds]))
    elif 1 in trips:
        rewriter.update(loop, **loop.bound_fields(_drop_single_trips(rewriter, loop, loop.bounds)))
    else:
        return rewriter.no_match("no dimension is known to run at most once")
    return True


@PATTERNS.of(scf.Forall)
def fix_single_trip_counters(loop: scf.Forall, rewriter: Rewriter) -> bool:
    """The induction variable of a dimension that runs once becomes its lower bound."""
    dimensions = zip(loop.induction_variables, loop.bounds, constant_trip_counts(loop), strict=True)
    fixed = [(counter, limits.lower) for counter, limits, trips in dimensions if counter.is_used and trips == 1]
    for counter, lower in fixed:
        rewriter.replace_uses(counter, as_value(rewriter.before(loop), lower))
    return bool(fixed) or rewriter.no_match("no used induction variable is known to take just one value")


def _drop_single_trips(rewriter: Rewriter, loop: scf.ParallelLoop, bounds: Sequence[Bounds]) -> list[Bounds]:
    """Removes the counters that take one value, and gives the bounds of the others."""
    single = [at for at, trips in enumerate(constant_trip_counts(loop)) if trips == 1]
    for at in single:
        rewriter.replace_uses(loop.induction_variables[at], as_value(rewriter.before(loop), bounds[at].lower))
    rewriter.erase_arguments(loop.body.entry, single)
    return [limits for at, limits in enumerate(bounds) if at not in single]


@PATTERNS.of(scf.Parallel)
def drop_trivial_parallel_dimensions(loop: scf.Parallel, rewriter: Rewriter) -> bool:
    trips = constant_trip_counts(loop)
    if 0 in trips:
        rewriter.replace(loop, loop.inits)
    elif all(count == 1 for count in trips):
        inline_parallel(rewriter, loop)
    elif 1 in trips:
        lower, upper, step = zip(*_drop_single_trips(rewriter, loop, loop.bounds), strict=True)
        rewriter.update(loop, lower=lower, upper=upper, step=step)
    else:
        return rewriter.no_match("no dimension is known to run at most once")
    return True


@PATTERNS.of(scf.Parallel)
def merge_nested_parallel_loops(loop: scf.Parallel, rewriter: Rewriter) -> bool:
    body = loop.body.entry
    inner = body.first
    if not isinstance(inner, scf.Parallel) or inner.next is not body.last:
        return rewriter.no_match("the body is not just one `scf.parallel`")
    if loop.inits or inner.inits or any(map(loop.contains, inner.operands)):
        return rewriter.no_match("a loop has reductions, or the inner bounds come from the outer loop")
    counters = [rewriter.add_argument(body, index) for _ in inner.step]
    rewriter.before(inner).inline_body(inner.body.entry, counters)
    rewriter.erase(inner)
    lower, upper, step = zip(*loop.bounds, *inner.bounds, strict=True)
    rewriter.update(loop, lower=lower, upper=upper, step=step)
    return True
