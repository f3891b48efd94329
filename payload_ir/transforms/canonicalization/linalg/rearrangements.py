"""Transposes and broadcasts: chains of them become at most one of each, with the transpose first."""

from __future__ import annotations

from payload_ir.dialects import linalg, tensor
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded


@FOLDS.of(linalg.Transpose)
def _identity_transpose(op: linalg.Transpose) -> Folded:
    is_identity = list(op.permutation) == sorted(op.permutation)
    return op.input if is_identity and op.result_types == (op.input.type,) else None


@PATTERNS.of(linalg.Transpose)
def merge_transposes(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    first = op.input.producer
    if not isinstance(first, linalg.Transpose):
        return rewriter.no_match("the input is not a transpose")
    permutation = [first.permutation[dim] for dim in op.permutation]
    rewriter.replace(op, linalg.Transpose(inputs=first.inputs, inits=op.inits, permutation=permutation))
    return True


@PATTERNS.of(linalg.Transpose)
def transpose_before_broadcast(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    """`transpose(broadcast(t))` becomes `broadcast(transpose(t))`, which transposes fewer elements."""
    broadcast = op.input.producer
    if not isinstance(broadcast, linalg.Broadcast) or not op.input.has_one_use:
        return rewriter.no_match("the input is not a broadcast that only this op uses")
    kept = broadcast.kept_dims
    permutation = [kept.index(dim) for dim in op.permutation if dim in kept]
    builder = rewriter.before(op)
    sizes = shapes.sizes(builder, broadcast.input)
    init = builder.value(tensor.Empty.of([sizes[dim] for dim in permutation], linalg.scalar_type(broadcast.input)))
    transposed = builder.value(linalg.Transpose(inputs=broadcast.inputs, inits=[init], permutation=permutation))
    added = [op.permutation.index(dim) for dim in broadcast.dimensions]
    rewriter.replace(op, linalg.Broadcast(inputs=[transposed], inits=op.inits, dimensions=added))
    return True


@PATTERNS.of(linalg.Broadcast)
def merge_broadcasts(op: linalg.Broadcast, rewriter: Rewriter) -> bool:
    first = op.input.producer
    if not isinstance(first, linalg.Broadcast):
        return rewriter.no_match("the input is not a broadcast")
    added = sorted([*op.dimensions, *(op.kept_dims[dim] for dim in first.dimensions)])
    rewriter.replace(op, linalg.Broadcast(inputs=first.inputs, inits=op.inits, dimensions=added))
    return True
