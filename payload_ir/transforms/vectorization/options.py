"""What the user can ask of the vectorizer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from payload_ir.dialects.vector import Dim
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC


@dataclass(frozen=True, kw_only=True)
class Options:
    sizes: Sequence[Dim] = ()
    """One for each loop or dimension. For a dynamic one, the user asserts that it is no larger than this."""
    nd_extract: bool = False
    """Whether a `tensor.extract` in a body may have other than one index."""
    dynamic_dims_match: bool = False
    """The user asserts that dynamic loops are exactly as long as their vectors, so that they need no mask."""
    named_contraction: bool = False
    flatten_depthwise: bool = False

    def dims_for(self, op: Operation, extents: Sequence[int]) -> list[Dim]:
        """The shape of a vector that covers these extents."""
        if self.sizes and len(self.sizes) != len(extents):
            raise Refusal(f"{len(self.sizes)} vector sizes were given for {len(extents)} dimensions", op.location)
        dims = list(self.sizes) or [Dim(extent) for extent in extents]
        for position, (dim, extent) in enumerate(zip(dims, extents, strict=True)):
            if dim.size == DYNAMIC:
                raise Refusal(f"dimension {position} is dynamic: give vector_sizes", op.location)
            if dim.size < 1:
                raise Refusal(
                    f"dimension {position} would have the vector size {dim.size}, which is not positive", op.location
                )
            if dim.size < extent:
                raise Refusal(
                    f"dimension {position} has size {extent}, more than its vector size {dim.size}", op.location
                ).advise("tile the op first, or give a larger size")
        return dims


def check_lane_type(op: Operation, type: Type) -> None:
    if not isinstance(type, NumberType):
        raise Refusal(f"a vector cannot hold elements of type {type}", op.location)
