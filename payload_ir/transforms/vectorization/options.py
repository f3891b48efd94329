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
    """The attributes of `structured.vectorize` and `vectorize_children_and_apply_patterns`."""

    sizes: Sequence[Dim] = ()
    """A vector size for each loop or dimension. A dynamic one is assumed to fit its size."""
    nd_extract: bool = False
    """Whether to vectorize a `tensor.extract` from a tensor whose rank is not 1."""
    dynamic_dims_match: bool = False
    """Whether dynamic loops are assumed to be exactly as long as their vectors, so that they need no mask."""
    named_contraction: bool = False
    """Whether a named contraction becomes `vector.contract`, rather than a product and a reduction."""
    flatten_depthwise: bool = False
    """Whether a depthwise convolution merges its width and channels into one vector dimension."""

    def dims_for(self, op: Operation, extents: Sequence[int]) -> list[Dim]:
        """The vector shape for these extents: the given sizes, or else the extents. Refuses one that is too small."""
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
