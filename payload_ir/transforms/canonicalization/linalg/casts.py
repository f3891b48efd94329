"""Moves what is known of shapes into linalg ops, and the casts out to their edges."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg, tensor
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import DestinationStyle
from payload_ir.transforms.building import shapes
from payload_ir.transforms.canonicalization.memref import casts as memref_casts
from payload_ir.transforms.canonicalization.tables import IN_PLACE_FOLDS, PATTERNS
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting, only_asserts


def _replace_operands(rewriter: Rewriter, op: DestinationStyle, operands: Sequence[Value]) -> DestinationStyle:
    """Replaces an op by one on operands of more precise types, whose results are cast back to the old types."""
    new = rewriter.rebuild(op, [operands[position].type for position in op.init_positions])
    rewriter.modify(new, operands=operands)
    builder = rewriter.before(op)
    results = zip(new.results, op.result_types, strict=True)
    rewriter.replace(op, [shapes.cast(builder, result, type) for result, type in results])
    return new


@IN_PLACE_FOLDS.of(linalg.Generic, linalg.Named, linalg.Softmax)
def _absorb_memref_casts(op: DestinationStyle, rewriter: Rewriter) -> bool:
    operands = tuple(memref_casts.before_cast(operand) or operand for operand in op.operands)
    if operands == op.operands:
        return rewriter.no_match("no operand is a cast of a ranked buffer")
    rewriter.modify(op, operands=operands)
    return True


@PATTERNS.of(linalg.Structured)
def infer_static_shapes(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """Dimensions that one loop runs over have one size, so where any is static, all become so."""
    if not (op.on_tensors and op.has_dynamic_shape and op.has_only_projected_permutations):
        return rewriter.no_match("it is not on dynamic tensors indexed by projected permutations")
    sizes: dict[int | None, int] = {}
    for operand, map in zip(op.operands, op.indexing_maps, strict=True):
        for loop, size in zip(map.dim_positions, linalg.shape_of(operand), strict=True):
            if size != DYNAMIC:
                sizes.setdefault(loop, size)
    types = [operand.type for operand in op.operands]
    for position, (type, map) in enumerate(zip(types, op.indexing_maps, strict=True)):
        if isinstance(type, TensorType):
            dims = zip(map.dim_positions, type.shape, strict=True)
            types[position] = type.with_shape(sizes.get(loop, size) if size == DYNAMIC else size for loop, size in dims)
    if types == [operand.type for operand in op.operands]:
        return rewriter.no_match("no operand tells a size that another lacks")
    builder = rewriter.before(op)
    _replace_operands(rewriter, op, [shapes.cast(builder, *pair) for pair in zip(op.operands, types, strict=True)])
    return True


@PATTERNS.of(linalg.Structured, linalg.Softmax, linalg.Winograd)
def absorb_operand_casts(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """`op(cast(t))` becomes `cast(op(t))`, where the cast only forgets sizes."""
    operands = tuple(map(before_forgetting, op.operands))
    if operands == op.operands or not op.on_tensors:
        return rewriter.no_match("it is not on tensors, or no operand is a cast that forgets sizes")
    _replace_operands(rewriter, op, operands)
    return True


@PATTERNS.of(tensor.Cast)
def absorb_result_cast(cast: tensor.Cast, rewriter: Rewriter) -> bool:
    """A cast that adds sizes to the result of a structured op moves to its init.

    In another block the cast might not run, and then its sizes need not hold.
    """
    op = cast.source.producer
    if not isinstance(op, linalg.Structured) or op.block is not cast.block or not only_asserts(cast):
        return rewriter.no_match("it does not add sizes to a result of a structured op in its block")
    number, operands = cast.source.position, list(op.operands)
    position = op.init_positions[number]
    operands[position] = shapes.cast(rewriter.before(op), operands[position], cast.result.type)
    rewriter.replace(cast, [_replace_operands(rewriter, op, operands).results[number]])
    return True
