"""Nests of loops that visit the tiles of an op, and carry the tensors into which the tiles' results go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from payload_ir.dialects import scf, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineMap, dim_exprs, symbol_exprs
from payload_ir.ir.attributes import ArrayAttr
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import Bounds, Loop
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.arith import as_values

Counting = Literal["elements", "tiles", "threads"]
"""What a loop's counter counts. With threads, the number of tiles is given and their size follows."""

(_D0,), (_S0, _S1) = dim_exprs(1), symbol_exprs(2)


@dataclass(frozen=True)
class Axis:
    """One loop of an op, and how it is cut."""

    loop: int
    extent: Mixed
    size: Mixed
    threads: Mixed | None = None
    counts_tiles: bool = False

    @classmethod
    def of(cls, builder: Builder, loop: int, extent: Mixed, amount: Mixed, counting: Counting) -> Axis:
        if counting == "threads":
            return cls(loop, extent, affine.ceil_divide(builder, extent, amount), amount, counts_tiles=True)
        return cls(loop, extent, amount, counts_tiles=counting == "tiles")

    @property
    def is_one_tile(self) -> bool:
        if self.threads is not None:
            return self.threads == 1
        return isinstance(self.extent, int) and isinstance(self.size, int) and 0 < self.extent <= self.size

    def tile_count(self, builder: Builder) -> Mixed:
        return affine.ceil_divide(builder, self.extent, self.size) if self.threads is None else self.threads

    def bounds(self, builder: Builder) -> Bounds:
        return Bounds(0, self.tile_count(builder), 1) if self.counts_tiles else Bounds(0, self.extent, self.size)

    def tile_number(self, builder: Builder, counter: Value) -> Mixed:
        return counter if self.counts_tiles else affine.apply(builder, _S0 // _S1, [counter, self.size])

    def range_at(self, builder: Builder, counter: Value) -> tuple[Mixed, Mixed]:
        """The offset and the size of a tile. The last may be smaller, and those of spare threads are empty."""
        extent, size, threads = self.extent, self.size, self.threads
        offset = affine.apply(builder, _D0 * _S0, [counter, size]) if self.counts_tiles else counter
        if threads is None:
            if size == 1 or (isinstance(extent, int) and isinstance(size, int) and extent % size == 0):
                return offset, size
            return offset, affine.minimum(builder, [offset, extent, size], AffineMap.of(1, 2, [_S0 - _D0, _S1]))
        spare = affine.apply(builder, lambda count, each, total: count * each - total, [threads, size, extent])
        if spare != 0:
            size = affine.minimum(builder, [affine.apply(builder, _S0 - _D0, [offset, extent]), size])
        all_are_busy = isinstance(spare, int) and isinstance(self.size, int) and spare < self.size
        return offset, size if all_are_busy else affine.maximum(builder, [0, size])


@dataclass(frozen=True, kw_only=True)
class Turns(Axis):
    """A cyclic distribution: thread t of n gets the tiles t, t + n, t + 2n and so on."""

    thread: Value
    among: Mixed

    def bounds(self, builder: Builder) -> Bounds:
        first = affine.apply(builder, _D0 * _S0, [self.thread, self.size])
        return Bounds(first, self.extent, affine.product(builder, [self.among, self.size]))


class Nest(NamedTuple):
    """Loops whose innermost body is still to be filled."""

    loops: Sequence[Loop]
    counters: Sequence[Value]
    carried: Sequence[Value]
    """The destinations, as the innermost body sees them."""
    body: Builder

    def tile(self, axes: Sequence[Axis], extents: Sequence[Mixed]) -> Slice:
        """The tile of the current iteration."""
        offsets: list[Mixed] = [0] * len(extents)
        sizes = list(extents)
        for axis, counter in zip(axes, self.counters, strict=True):
            offsets[axis.loop], sizes[axis.loop] = axis.range_at(self.body, counter)
        return Slice.of(offsets, sizes)

    def close(self, values: Sequence[Value], parts: Sequence[Slice]) -> Sequence[Value]:
        """Puts the values into their parts of the destinations, and gives the results of the whole nest."""
        rewriter, innermost = self.body.rewriter, self.loops[-1]
        if isinstance(innermost, scf.Forall):
            for value, whole, part in zip(values, self.carried, parts, strict=True):
                rewriter.at_end(innermost.combining_block).insert(tensor.ParallelInsertSlice.of(value, whole, part))
            return innermost.results
        results: Sequence[Value] = insert_parts(self.body, values, self.carried, parts)
        for loop in reversed(self.loops):
            rewriter.at_end(loop.regions[0].entry).insert(scf.Yield(values=results))
            results = loop.results
        return results


def insert_parts(
    builder: Builder, values: Sequence[Value], wholes: Sequence[Value], parts: Sequence[Slice]
) -> list[Value]:
    return [builder.value(tensor.InsertSlice.of(*each)) for each in zip(values, wholes, parts, strict=True)]


def sequential_nest(builder: Builder, axes: Sequence[Axis], carried: Sequence[Value]) -> Nest:
    loops = []
    bounds = [axis.bounds(builder) for axis in axes]
    lowers_uppers_steps = [as_values(builder, column) for column in zip(*bounds, strict=True)]
    for lower, upper, step in zip(*lowers_uppers_steps, strict=True):
        loops.append(loop := builder.insert(scf.For.of(lower, upper, step, carried)))
        builder, carried = builder.rewriter.at_end(loop.body.entry), loop.iter_args
    return Nest(loops, [loop.induction_variable for loop in loops], carried, builder)


def concurrent_nest(
    builder: Builder, axes: Sequence[Axis], carried: Sequence[Value], mapping: ArrayAttr | None
) -> Nest:
    loop = builder.insert(scf.Forall.of([axis.bounds(builder) for axis in axes], carried, mapping))
    return Nest([loop], loop.induction_variables, loop.iter_args, builder.rewriter.at_start(loop.body.entry))
