"""Turns structured ops on buffers into loops of loads and stores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby

from payload_ir.analysis.indices.affine_maps import bind_mixed, canonical
from payload_ir.analysis.linalg.iteration_order import IterationOrder
from payload_ir.dialects import affine as affine_ops
from payload_ir.dialects import linalg, memref, scf
from payload_ir.dialects.affine import BoundMap
from payload_ir.dialects.affine.operands import is_valid_dim, scope_of
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet, PatternSource
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.schema.traits import is_removable
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.canonicalization.tables import CanonicalizationOf
from payload_ir.transforms.structured.ranges import loop_ranges


def convert_to_loops(rewriter: Rewriter, op: linalg.Structured) -> list[scf.For]:
    """Replaces an op by one `scf.for` for each of its loops, and gives those, outermost first.

    linalg.exp ins(a) outs(b)    ->    for i = 0 to n: store(exp(load a[i]), b[i])
    """
    if op.results:
        raise Refusal("unable to lower to loops operations with return values", op.location).advise(
            "bufferize the op first"
        )
    nest = _Nest(rewriter.before(op))
    loops = [nest.add_for(bounds) for bounds in nest.bounds(loop_ranges(nest.builder, op))]
    nest.replace(op)
    return loops


def convert_to_parallel_loops(rewriter: Rewriter, op: linalg.Structured) -> None:
    """Each run of independent parallel loops becomes one `scf.parallel`, and any other loop an `scf.for`.

    linalg.matmul    ->    parallel (i, j): for k: ...
    """
    independent, nest = _independent_loops(rewriter, op), _Nest(rewriter.before(op))
    bounds = nest.bounds(loop_ranges(nest.builder, op))
    for is_parallel, loops in groupby(range(op.num_loops), independent.__contains__):
        if is_parallel:
            nest.add_parallel([bounds[loop] for loop in loops])
        else:
            for loop in loops:
                nest.add_for(bounds[loop])
    nest.replace(op)


def _independent_loops(rewriter: Rewriter, op: linalg.Structured) -> set[int]:
    """An iterator type is only a claim: the subscripts, the buffers and the body have to bear it out."""
    if not all(map(is_removable, op.body.ops[:-1])):
        return set()
    return set(op.parallel_dims).difference(IterationOrder(op, rewriter.analyses).sequence)


def convert_to_affine_loops(rewriter: Rewriter, op: linalg.Structured) -> None:
    """With `affine.load` and `affine.store`. If a size is no valid bound of an `affine.for`, all is `scf.for`."""
    builder = rewriter.before(op)
    ranges = loop_ranges(builder, op)
    if all(isinstance(size, int) or is_valid_dim(size, scope_of(op)) for size in ranges):
        affine_nest = _AffineNest(builder)
        for size in ranges:
            affine_nest.add_affine_for(size)
        affine_nest.replace(op)
    else:
        convert_to_loops(rewriter, op)


class _Nest:
    """Loops that are built from the outside in."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        """Inside the innermost loop so far."""
        self._point: list[Value] = []

    def bounds(self, ranges: Sequence[Mixed]) -> list[list[Value]]:
        return [as_values(self.builder, (0, size, 1)) for size in ranges]

    def add_for(self, bounds: Sequence[Value]) -> scf.For:
        lower, upper, step = bounds
        self._enter(loop := scf.For.of(lower, upper, step), scf.Yield())
        return loop

    def add_parallel(self, bounds: Sequence[Sequence[Value]]) -> None:
        self._enter(scf.Parallel.of(*zip(*bounds, strict=True)), scf.Reduce.of())

    def _enter(self, loop: Operation, terminator: Operation) -> None:
        rewriter, body = self.builder.rewriter, self.builder.insert(loop).regions[0].entry
        self.builder = rewriter.before(rewriter.at_end(body).insert(terminator))
        self._point += body.arguments

    def replace(self, op: linalg.Structured) -> None:
        """Puts one iteration of the op into the innermost loop, and erases the op."""
        builder = self.builder
        values: dict[Value, Value] = {index.result: self._point[index.dim] for index in op.index_ops}
        for operand, map, argument in zip(op.operands, op.indexing_maps, op.body.arguments, strict=True):
            if not isinstance(operand.type, MemRefType):
                values[argument] = operand
            elif argument.is_used:
                values[argument] = builder.value(self._load(operand, self._subscripts(map)))
        for scalar_op in op.body.ops[:-1]:
            if not isinstance(scalar_op, linalg.Index):
                builder.clone(scalar_op, values)
        for value, init, map in zip(op.yielded, op.inits, op.init_maps, strict=True):
            builder.insert(self._store(values.get(value, value), init, self._subscripts(map)))
        builder.rewriter.erase(op)

    def _subscripts(self, map: AffineMap) -> list[Value]:
        return as_values(self.builder, affine.apply_each(self.builder, map, self._point))

    def _load(self, buffer: Value, indices: Sequence[Value]) -> Operation:
        return memref.Load(memref=buffer, indices=indices)

    def _store(self, value: Value, buffer: Value, indices: Sequence[Value]) -> Operation:
        return memref.Store(value=value, memref=buffer, indices=indices)


class _AffineNest(_Nest):
    def add_affine_for(self, size: Mixed) -> None:
        upper = canonical(bind_mixed(AffineMap.identity(1), [size]))
        self._enter(affine_ops.For.of(BoundMap(AffineMap.constant(0)), upper), affine_ops.Yield())

    def _load(self, buffer: Value, indices: Sequence[Value]) -> Operation:
        map = AffineMap.identity(len(indices))
        return affine_ops.Load(memref=buffer, map=map, indices=indices, result_types=[linalg.scalar_type(buffer)])

    def _store(self, value: Value, buffer: Value, indices: Sequence[Value]) -> Operation:
        return affine_ops.Store(value=value, memref=buffer, map=AffineMap.identity(len(indices)), indices=indices)


def _convert_all(
    rewriter: Rewriter, root: Operation, convert: Callable[[Rewriter, linalg.Structured], object], *tidy: PatternSource
) -> None:
    patterns = PatternSet(*tidy)

    @patterns.of(linalg.Structured)
    def convert_op_on_buffers(op: linalg.Structured, rewriter: Rewriter) -> bool:
        if op.results:
            return rewriter.no_match("it works on tensors")
        convert(rewriter, op)
        return True

    apply_patterns(rewriter, root, patterns)


@define_pass("convert-linalg-to-loops")
def convert_linalg_to_loops(rewriter: Rewriter, root: Operation) -> None:
    """Turns every structured op on buffers into `scf.for` loops."""
    _convert_all(rewriter, root, convert_to_loops)


@define_pass("convert-linalg-to-affine-loops")
def convert_linalg_to_affine_loops(rewriter: Rewriter, root: Operation) -> None:
    """Turns every structured op on buffers into `affine.for` loops."""
    # A `linalg.index` may stand for a symbol, but the counter that replaces it only for a dimension.
    reclassify = CanonicalizationOf(affine_ops.Apply, affine_ops.Extremum)
    _convert_all(rewriter, root, convert_to_affine_loops, reclassify)


@define_pass("convert-linalg-to-parallel-loops")
def convert_linalg_to_parallel_loops(rewriter: Rewriter, root: Operation) -> None:
    """Turns every structured op on buffers into loops, with `scf.parallel` for those that are independent."""
    _convert_all(rewriter, root, convert_to_parallel_loops)
