"""The `affine-super-vectorize` pass, which chooses the loops that become dimensions of vectors."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from payload_ir.analysis.buffers.dependences import Dependences
from payload_ir.analysis.indices.footprints import Meetings
from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.dialects import affine
from payload_ir.ir.diagnostics import DiagnosticError, HarmlessError, Refusal, Severity
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import apply_first
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.vectorization.affine.lanes import combiners_of, moving_dims
from payload_ir.transforms.vectorization.affine.widening import vectorize_nest

_ANY_DIM = -1


@define_pass("affine-super-vectorize", anchor="func.func")
def super_vectorize(
    rewriter: Rewriter,
    function: Operation,
    *,
    virtual_vector_size: Sequence[int],
    test_fastest_varying: Sequence[int] = (),
    vectorize_reductions: bool = False,
) -> None:
    """Turns the innermost parallel `affine.for` loops that it can into loops over vectors of the given shape."""
    sizes, wanted = virtual_vector_size, test_fastest_varying or [_ANY_DIM] * len(virtual_vector_size)
    _check_options(function, sizes, wanted, vectorize_reductions)
    loops = [op for op in function.walk_post_order() if isinstance(op, affine.For)]
    if not loops:
        return
    dependences = Dependences(function, rewriter.analyses)
    walked: dict[affine.For, int] = {}
    obstacles: dict[affine.For, str] = {}
    for loop in loops:
        try:
            _check_parallel(loop, dependences, vectorize_reductions)
            walked[loop] = _walked_dim(rewriter, loop)
        except Refusal as refusal:
            obstacles[loop] = refusal.diagnostics[0].message

    def super_vectorize(root: affine.For, rewriter: Rewriter) -> bool:
        if root in obstacles:
            return rewriter.no_match(obstacles[root])
        if not (dims := _match(root, walked, wanted)):
            return rewriter.no_match("it starts no nest of parallel loops along the dimensions that are asked for")
        try:
            vectorize_nest(rewriter, root, dims, sizes)
        except Refusal as refusal:
            return rewriter.no_match(refusal.diagnostics[0].message)
        return True

    for loop in loops:
        apply_first([super_vectorize], loop, rewriter)


def _check_options(function: Operation, sizes: Sequence[int], wanted: Sequence[int], reductions: bool) -> None:
    """In mlir-opt's words."""
    problem = None
    if len(wanted) != len(sizes):
        problem = "Fastest varying pattern specified with different size than the vector size."
    elif reductions and len(sizes) != 1:
        problem = "Vectorizing reductions is supported only for 1-D vectors."
    elif min(sizes, default=0) <= 0:
        problem = "Vectorization factor must be greater than zero."
    if problem:
        raise DiagnosticError(problem, function.location)


def _check_parallel(loop: affine.For, dependences: Dependences, reductions: bool) -> None:
    if loop.results and not reductions:
        raise Refusal("it carries values, and 'vectorize-reductions' is off")
    if combiners_of(loop) is None:
        raise Refusal("it carries a value that is no plain reduction")
    meetings = Meetings(loop)
    conflicts = () if trip_count(loop).at_most_once else dependences.between_iterations(loop, loop)
    if any(meetings.distance(early.access, late.access) != inf for early, late in conflicts):
        raise Refusal("its iterations may depend on each other through memory")


def _walked_dim(rewriter: Rewriter, loop: affine.For) -> int:
    """The one dimension, counted from the last, along which the loop moves through its buffers."""
    ops = loop.body.walk()
    for op in ops:
        if op.regions and not isinstance(op, affine.For):
            raise Refusal(f"it holds an '{op.name}'")
        if not all(isinstance(result.type, NumberType) for result in op.results):
            raise Refusal(f"'{op.name}' does not work on scalars")
    walked = set()
    for op in ops:
        if isinstance(op, affine.Load | affine.Store):
            type = op.buffer.type_as(MemRefType)
            if type.layout is not None:
                error = HarmlessError(Severity.ERROR, "NYI: non-trivial layout map; a loop stays scalar", op.location)
                rewriter.report(error.advise("'transform.structured.vectorize' takes buffers of any layout"))
                raise Refusal(f"{type} has a layout")
            walked |= {type.rank - 1 - dim for dim in moving_dims(op, loop)}
            if len(walked) > 1:
                raise Refusal("it moves along more than one dimension of its buffers")
    return walked.pop() if walked else _ANY_DIM


def _match(
    root: affine.For, walked: dict[affine.For, int], wanted: Sequence[int], depth: int = 0
) -> dict[affine.For, int]:
    """The loops that become the dimensions of the vectors from `depth` on, each with its dimension, or none at all."""
    if root not in walked or (_ANY_DIM not in (walked[root], wanted[depth]) and walked[root] != wanted[depth]):
        return {}
    if depth == len(wanted) - 1:
        return {root: depth}
    inner: dict[affine.For, int] = {}
    for loop in root.walk(affine.For)[1:]:
        inner |= _match(loop, walked, wanted, depth + 1)
    return inner and {root: depth} | inner
