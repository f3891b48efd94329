"""Turns one kind of parallel loop into another, or into sequential loops."""

from __future__ import annotations

from payload_ir.dialects import scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.arith import as_values


@define_pass("scf-forall-to-for")
def all_foralls_to_for(rewriter: Rewriter, root: Operation) -> None:
    """Turns each `scf.forall` on buffers into a nest of `scf.for` loops."""
    with rewriter.transaction():
        for loop in root.walk(scf.Forall):
            to_sequential(rewriter, loop)


@define_pass("scf-forall-to-parallel")
def all_foralls_to_parallel(rewriter: Rewriter, root: Operation) -> None:
    """Turns each `scf.forall` on buffers into an `scf.parallel`."""
    with rewriter.transaction():
        for loop in root.walk(scf.Forall):
            forall_to_parallel(rewriter, loop)


def to_sequential(rewriter: Rewriter, loop: scf.Forall | scf.Parallel) -> list[scf.For]:
    """Replaces the loop by one `scf.for` for each counter, and gives those, outermost first.

    forall (i, j) in (n, m) { body }   ->   for i = 0 to n { for j = 0 to m { body } }
    """
    builder, nest = rewriter.before(loop), []
    for lower, upper, step in zip(*_bound_values(builder, loop), strict=True):
        nest.append(builder.insert(scf.For.of(lower, upper, step)))
        builder = rewriter.before(rewriter.at_end(nest[-1].body.entry).insert(scf.Yield()))
    builder.inline_body(loop.body.entry, [each.induction_variable for each in nest])
    rewriter.erase(loop)
    return nest


def forall_to_parallel(rewriter: Rewriter, loop: scf.Forall) -> scf.Parallel:
    """forall (i, j) in (n, m) { body }   ->   parallel (i, j) = (0, 0) to (n, m) step (1, 1) { body }"""
    if not loop.rank:
        raise Refusal("an scf.parallel needs at least one induction variable", loop.location)
    builder = rewriter.before(loop)
    parallel = builder.insert(scf.Parallel.of(*_bound_values(builder, loop)))
    if loop.mapping is not None:
        rewriter.set_attribute(parallel, "mapping", loop.mapping)
    builder = rewriter.at_end(parallel.body.entry)
    builder.inline_body(loop.body.entry, parallel.induction_variables)
    builder.insert(scf.Reduce.of())
    rewriter.erase(loop)
    return parallel


def _bound_values(builder: Builder, loop: scf.Forall | scf.Parallel) -> tuple[list[Value], list[Value], list[Value]]:
    """All lower bounds, all upper bounds and all steps."""
    if loop.results:
        noun = "shared outputs (didn't bufferize?)" if isinstance(loop, scf.Forall) else "reductions"
        raise Refusal(f"unsupported {noun}", loop.location)
    for limits in loop.bounds:
        if (step := constant_int(limits.step)) is not None and step <= 0:
            raise Refusal(f"its step is {step}, which is not positive", loop.location)
    lower, upper, steps = (as_values(builder, [limits[part] for limits in loop.bounds]) for part in range(3))
    return lower, upper, steps
