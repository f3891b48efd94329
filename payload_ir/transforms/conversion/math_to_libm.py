"""Rewrites math ops into calls of C's math library."""

from __future__ import annotations

from payload_ir.dialects import func, math, vector
from payload_ir.ir.attributes import UNIT
from payload_ir.ir.graph import Operation, types_of
from payload_ir.ir.types import FunctionType, VectorType, bf16, f16, f32, f64
from payload_ir.rewriting.conversion import Conversion, ConversionBuilder, ConversionPatterns, ConversionTarget
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.arith import convert, number_constant
from payload_ir.transforms.vector.pieces import positions

MATH_TO_LIBM = ConversionPatterns()


@define_pass("convert-math-to-libm")
def convert_math_to_libm(rewriter: Rewriter, root: Operation) -> None:
    """Rewrites math ops into calls of C's math library, lane by lane for vectors, and through f32 for 16-bit floats.

    math.erf %x : f32    ->    func.call @erff(%x)
    """
    target = ConversionTarget().legal(Operation).illegal("math")
    Conversion(target, fold=True).add(MATH_TO_LIBM).apply(rewriter, root)


@MATH_TO_LIBM.of(*math.IN_LIBM)
def _call(op: Operation, builder: ConversionBuilder) -> bool:
    type = op.results[0].type
    if isinstance(type, VectorType):
        return _lane_by_lane(op, type, builder)
    if type in (f16, bf16):
        wide = op.like(operands=[convert(builder, operand, f32) for operand in op.operands], result_types=[f32])
        return builder.replace([convert(builder, builder.value(wide), type)])
    if type not in (f32, f64):
        return builder.no_match(f"libm has no functions on '{type}'")
    name, signature = math.IN_LIBM[op.__class__] + "f" * (type is f32), FunctionType(types_of(op.operands), (type,))
    function = builder.find_symbol(name) or builder.add_symbol(
        func.Func(sym_name=name, function_type=signature, sym_visibility="private", attributes={"llvm.readnone": UNIT})
    )
    if not (isinstance(function, func.Func) and function.is_declaration and function.function_type is signature):
        return builder.no_match(f"it calls libm's '{name}', but that name is taken")
    return builder.replace(func.Call(callee=name, arguments=op.operands, result_types=[type]))


def _lane_by_lane(op: Operation, type: VectorType, builder: ConversionBuilder) -> bool:
    if any(type.scalable):
        return builder.no_match("the lanes of a scalable vector cannot be listed")
    lanes_at = positions(op, type.shape, ops_each=len(op.operands) + 2)
    result = number_constant(builder, 0, type)
    for position in lanes_at:
        lanes = [builder.value(vector.Extract.of(operand, position)) for operand in op.operands]
        lane = builder.value(op.like(operands=lanes, result_types=[type.element]))
        result = builder.value(vector.Insert.of(lane, result, position))
    return builder.replace([result])
