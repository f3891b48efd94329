"""What tiling, splitting and fusion need to know of an op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from payload_ir.analysis.indices.footprints import KnownSize
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import DestinationStyle, ModelTable
from payload_ir.schema.mixed import Mixed

_Op = TypeVar("_Op", bound=Operation)


class Cut(NamedTuple):
    """A loop of an op that may have more than one tile, and the size of those."""

    loop: int
    size: Mixed


LoopRanges = dict[int, tuple[Mixed, Mixed]]
"""The offset and the size of a tile along some loops of an op."""


class Tiled(NamedTuple):
    """The computation of one tile: MLIR's `TilingResult`."""

    op: Operation
    """The smaller counterpart of the op."""
    values: Sequence[Value]
    """A part of each result."""
    slices: Sequence[Value]
    """The parts of the operands that it reads."""


class Tiling(Generic[_Op]):
    """MLIR's `TilingInterface`: an op, seen as a nest of loops that start at 0.

    A tile is a `Slice` with a dimension for each loop.
    """

    def __init__(self, op: _Op) -> None:
        self.op = op

    @property
    def num_loops(self) -> int:
        raise NotImplementedError

    def extents(self, builder: Builder) -> list[Mixed]:
        """How often each loop runs: `getIterationDomain`."""
        raise NotImplementedError

    def known_sizes(self, extents: Sequence[Mixed]) -> list[KnownSize]:
        """The dimensions of operands that the op requires to be as long as its loops."""
        return []

    def destinations(self, builder: Builder) -> list[Value]:
        """For each result, the tensor that its parts are put into."""
        assert isinstance(self.op, DestinationStyle)
        return [self.op.init_of(result).value for result in self.op.results]

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> Tiled:
        """Computes a tile into slices of the destinations, or refuses: `getTiledImplementation`."""
        raise NotImplementedError

    def result_part(self, builder: Builder, tile: Slice, result: int) -> Slice:
        """Where in a result the values of a tile belong: `getResultTilePosition`."""
        return tile

    def tile_giving(self, builder: Builder, part: Slice, result: int) -> Slice:
        """The tile that fully computes a part of a result, or a refusal: `getIterationDomainTileFromResultTile`."""
        return part

    def loops_reading(self, builder: Builder, operand: int, part: Slice, dims: Sequence[int]) -> LoopRanges:
        """The tile that reads exactly a part of an operand, or a refusal: `getIterationDomainTileFromOperandTile`.

        The part is one of those that partition the operand, and is whole but along `dims`. Each of those gives a loop.
        """
        raise self.refusal(f"'{self.op.name}' cannot be computed from the tiles of an operand")

    def reads_all_along(self, operand: int, dim: int) -> bool:
        """Whether the op as a whole takes all of a dimension of an operand, and no smaller slice."""
        return True

    def check_cuts(self, rewriter: Rewriter, cuts: Sequence[Cut], *, concurrent: bool) -> None:
        """Refuses if the tiles may not run in this nesting, outermost first, or at the same time."""

    def prepare_for(self, rewriter: Rewriter, cuts: Sequence[Cut]) -> None:
        """Drops the op's promises that these cuts would break. The tiles are copies of it."""

    def partitions(self, result: int, cuts: Sequence[Cut]) -> bool:
        """Whether each element of a result lies in exactly one tile."""
        return True

    def reads_destination(self, result: int) -> bool:
        """Whether the result depends on the old contents of its destination."""
        return False

    def refusal(self, reason: str) -> Refusal:
        return Refusal(reason, self.op.location)


TILINGS = ModelTable[Callable[[Any], Tiling[Any]]]("payload_ir.transforms.tiling.models")


def is_tileable(op: Operation) -> bool:
    return TILINGS.get(op) is not None


def tiling_of(op: Operation) -> Tiling[Operation]:
    if (model := TILINGS.get(op)) is None:
        raise Refusal(f"'{op.name}' cannot be cut into tiles", op.location)
    return model(op)
