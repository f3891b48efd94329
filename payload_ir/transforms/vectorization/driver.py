"""Vectorizing one op, or all that can be inside another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from payload_ir.analysis.indices.bounds import Size, upper_bound
from payload_ir.analysis.linalg.loop_roles import is_convolution
from payload_ir.analysis.linalg.overlap import overlapping_buffers
from payload_ir.dialects import linalg, memref, tensor
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.vectorization import copies, windows
from payload_ir.transforms.vectorization.convolutions import vectorize_convolution
from payload_ir.transforms.vectorization.options import Options, check_lane_type
from payload_ir.transforms.vectorization.structured import vectorize_structured

_Vectorizer = Callable[[Rewriter, Any, Options], Sequence[Value]]
"""Builds the vector form before an op, and gives what replaces its results."""


def _vectorize_loops(rewriter: Rewriter, op: linalg.Structured, options: Options) -> Sequence[Value]:
    if overlap := overlapping_buffers(op, range(len(op.operands))):
        raise Refusal(f"{overlap}, and vectors would read it before it is written", op.location)
    _check_sizes_suffice(op, options)
    slides = not op.has_only_projected_permutations and is_convolution(op)
    return (vectorize_convolution if slides else vectorize_structured)(rewriter, op, options)


def _check_sizes_suffice(op: linalg.Structured, options: Options) -> None:
    """Of a dynamic loop the user's word is taken, unless the payload shows how long it gets."""
    for loop, (dim, extent) in enumerate(zip(options.sizes, op.static_loop_ranges, strict=False)):
        if extent == DYNAMIC and not dim.scalable:
            bounds = [upper_bound(Size(*span)) for span in op.dims_spanned_by(loop)]
            if (longest := min((bound for bound in bounds if bound is not None), default=0)) > dim.size > 0:
                raise Refusal(
                    f"dimension {loop} has up to {longest} iterations, more than its vector size {dim.size}",
                    op.location,
                ).advise("tile the op first, or give a larger size")


_VECTORIZERS: dict[type[Operation], _Vectorizer] = {
    linalg.Structured: _vectorize_loops,
    linalg.Pack: copies.vectorize_pack,
    linalg.UnPack: copies.vectorize_unpack,
    tensor.Pad: copies.vectorize_pad,
    tensor.InsertSlice: copies.vectorize_insert_slice,
}


def can_vectorize(op: Operation) -> bool:
    """Whether ops of its kind have a vector form. This one may still be refused."""
    return isinstance(op, tuple(_VECTORIZERS))


def vectorize(rewriter: Rewriter, op: Operation, options: Options) -> None:
    """Replaces an op by reads of its operands into vectors, arithmetic on those, and writes of the results."""
    vectorizer = next((each for kind, each in _VECTORIZERS.items() if isinstance(op, kind)), None)
    if vectorizer is None:
        raise Refusal(f"'{op.name}' has no vector form", op.location)
    rewriter.replace(op, vectorizer(rewriter, op, options))


def vectorization_patterns(options: Options) -> PatternSet:
    """Vectorizes each op that needs no sizes for it, apart from pads, and leaves the others."""
    patterns = PatternSet()

    @patterns.of(linalg.Structured, linalg.Relayout, tensor.InsertSlice)
    def vectorize_if_possible(op: Operation, rewriter: Rewriter) -> bool:
        with suppress(Refusal):
            vectorize(rewriter, op, options)
        return op.erased

    patterns.of(memref.Copy)(_vectorize_copy)
    return patterns


def _vectorize_copy(op: memref.Copy, rewriter: Rewriter) -> bool:
    source, target = op.operands
    if not all(isinstance(buffer.type, MemRefType) and buffer.type.is_static for buffer in op.operands):
        return False
    type, builder = source.type_as(MemRefType), rewriter.before(op)
    with suppress(Refusal):
        check_lane_type(op, type.element)
        rewriter.replace(
            op, windows.write(builder, windows.read(builder, source, Options().dims_for(op, type.shape)), target)
        )
    return op.erased
