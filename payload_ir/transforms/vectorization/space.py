"""The iteration space of a structured op, with one vector dimension for each loop."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg, vector
from payload_ir.dialects.vector import Dim
from payload_ir.ir.affine import AffineDim, AffineMap
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, index
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.vector import create_mask, transpose
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.options import Options


def loops_in(map: AffineMap) -> list[int]:
    """The loops that index an operand, in the order of its dimensions."""
    return [loop for loop in map.dim_positions if loop is not None]


class Space:
    """The vector shape of a structured op, with the masks and transfers over it: MLIR's `VectorizationState`."""

    def __init__(self, builder: Builder, op: linalg.Structured, options: Options) -> None:
        self.builder = builder
        self.op = op
        self.options = options
        self.extents = op.static_loop_ranges
        self.dims = options.dims_for(op, self.extents)
        self.loops = range(len(self.dims))
        self._masks: dict[tuple[int, ...], Value] = {}

    def dims_along(self, loops: Sequence[int]) -> list[Dim]:
        return [self.dims[loop] for loop in loops]

    def spread(self, value: Value, loops: Sequence[int] | None = None) -> Value:
        """Broadcasts a scalar, or a vector along the last of the loops, to these loops. By default, to all."""
        dims = self.dims if loops is None else self.dims_along(loops)
        type = vector.vector_of(dims, vector.lane_type(value.type))
        return value if value.type is type else self.builder.fold(vector.Broadcast.of(value, type))

    def counter(self, loop: int) -> Value:
        """The vector form of `linalg.index`: the position of each lane along one loop."""
        step = self.builder.value(vector.Step(result_types=[vector.vector_of([self.dims[loop]], index)]))
        if loop == self.loops[-1]:
            return step
        swapped = list(self.loops)
        swapped[loop], swapped[-1] = swapped[-1], swapped[loop]
        return transpose(self.builder, self.spread(step, swapped), swapped)

    def needs_mask(self, loops: Sequence[int]) -> bool:
        """Whether the vector may have more lanes than one of these loops has iterations."""
        return not all(map(self._is_full, loops))

    def mask(self, loops: Sequence[int]) -> Value | None:
        """A mask along these loops that switches off the lanes past their ends. None if there are no such lanes."""
        if not self.needs_mask(loops):
            return None
        if tuple(loops) not in self._masks:
            sizes = [self._sizes[loop] for loop in loops]
            self._masks[tuple(loops)] = create_mask(self.builder, sizes, self.dims_along(loops))
        return self._masks[tuple(loops)]

    def _is_full(self, loop: int) -> bool:
        extent = self.extents[loop]
        return self.options.dynamic_dims_match if extent == DYNAMIC else self.dims[loop] == Dim(extent)

    @cached_property
    def _sizes(self) -> list[Mixed]:
        return [shapes.dim(self.builder, *self.op.dims_spanned_by(loop)[0]) for loop in self.loops]

    def read(self, position: int, loops: Sequence[int]) -> Value:
        """Reads an operand as a vector along these loops, broadcast over those that do not index it."""
        base, map = self.op.operands[position], self.op.indexing_maps[position]
        mask, in_bounds = self.mask(loops_in(map)), self._in_bounds(loops)
        dims, layout = self.dims_along(loops), _transfer_map(map, loops)
        value = windows.read(self.builder, base, dims, map=layout, mask=mask, in_bounds=in_bounds)
        return value if loops else self.builder.value(vector.Extract.of(value))

    def write(self, position: int, value: Value) -> Sequence[Value]:
        """Writes a value to an init. Its dimensions are the loops that index the init, in increasing order."""
        base, map = self.op.operands[position], self.op.indexing_maps[position]
        loops = sorted(loops_in(map))
        value, mask, layout = self.spread(value, loops), self.mask(loops_in(map)), _transfer_map(map, loops)
        return windows.write(self.builder, value, base, map=layout, mask=mask, in_bounds=self._in_bounds(loops))

    def _in_bounds(self, loops: Sequence[int]) -> list[bool] | None:
        return [True] * len(loops) if self.options.dynamic_dims_match else None


def _transfer_map(indexing: AffineMap, loops: Sequence[int]) -> AffineMap:
    followed = indexing.dim_positions
    results = [AffineDim(followed.index(loop)) if loop in followed else 0 for loop in loops]
    return AffineMap.of(len(followed), 0, results)
