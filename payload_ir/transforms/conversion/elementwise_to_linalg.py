"""Turns arithmetic on whole tensors into generic ops, which can be tiled and bufferized."""

from __future__ import annotations

from payload_ir.dialects import linalg, tensor
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.types import ShapedType, TensorType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.traits import Elementwise
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.canonicalization.tables import FOLDER


def elementwise_to_generic(rewriter: Rewriter, op: Elementwise) -> linalg.Generic:
    """`arith.addf a, b : tensor<8xf32>` becomes `linalg.generic ins(a, b) outs(a) { addf }`."""
    builder, rank = rewriter.before(op), op.results[0].type_as(TensorType).rank
    inits = [_destination(builder, op, result.type_as(TensorType)) for result in op.results]
    operands = [*op.operands, *inits]
    body = Block(map(linalg.scalar_type, operands))
    scalar = op.like(operands=body.arguments[: len(op.operands)], result_types=map(linalg.scalar_type, op.results))
    body.append(scalar)
    body.append(linalg.Yield(values=scalar.results))
    generic = linalg.Generic(
        inputs=op.operands,
        inits=inits,
        indexing_maps=[AffineMap.minor_identity(rank, len(linalg.shape_of(operand))) for operand in operands],
        iterator_types=[linalg.PARALLEL] * rank,
        region=Region(body),
    )
    rewriter.replace(op, generic)
    return generic


def _destination(builder: Builder, op: Operation, type: TensorType) -> Value:
    """An operand of the type if there is one, which bufferization may then overwrite."""
    tensors = [operand for operand in op.operands if isinstance(operand.type, TensorType)]
    if same := next((operand for operand in tensors if operand.type is type), None):
        return same
    sizes = [shapes.dim(builder, tensors[0], dim) for dim in type.dynamic_dims]
    return builder.value(tensor.Empty(dynamic_sizes=as_values(builder, sizes), result_types=[type]))


def _is_on_ranked_tensors(op: Operation) -> bool:
    types = [value.type for value in (*op.operands, *op.results) if isinstance(value.type, ShapedType)]
    return bool(types and op.results) and not op.regions and all(isinstance(type, TensorType) for type in types)


@define_pass("convert-elementwise-to-linalg")
def convert_elementwise_to_linalg(rewriter: Rewriter, root: Operation) -> None:
    """Turns each elementwise op on ranked tensors into a `linalg.generic`."""
    for op in filter(_is_on_ranked_tensors, root.walk(Elementwise)):
        if (values := FOLDER.replacements(rewriter, op)) is not None:
            rewriter.replace(op, values)
        else:
            elementwise_to_generic(rewriter, op)
