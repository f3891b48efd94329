"""The arith dialect in LLVM's instructions."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, llvm
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import IntegerType, MemRefType, element_type, with_element
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Op
from payload_ir.transforms.conversion.llvm_common import (
    TO_LLVM,
    LLVMBuilder,
    LLVMOptions,
    convert_to_llvm,
    map_rows,
    replace_by_rows,
    replace_one_to_one,
)
from payload_ir.transforms.conversion.llvm_common.rounding import ceil_divide, floor_divide, truncate_float


@define_pass("convert-arith-to-llvm")
def convert_arith_to_llvm(rewriter: Rewriter, root: Operation, *, index_bitwidth: int = 0) -> None:
    """Rewrites arith ops on scalars and vectors into the llvm dialect.

    arith.addi %a, %b : index    ->    llvm.add %a, %b : i64
    """
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("arith"), LLVMOptions(index_bitwidth))


_INSTRUCTIONS: dict[type[Operation], type[Op]] = {
    arith.AddI: llvm.Add, arith.SubI: llvm.Sub, arith.MulI: llvm.Mul,
    arith.DivSI: llvm.SDiv, arith.DivUI: llvm.UDiv, arith.RemSI: llvm.SRem, arith.RemUI: llvm.URem,
    arith.AndI: llvm.And, arith.OrI: llvm.Or, arith.XOrI: llvm.XOr,
    arith.ShLI: llvm.Shl, arith.ShRSI: llvm.AShr, arith.ShRUI: llvm.LShr,
    arith.MaxSI: llvm.intr.SMax, arith.MaxUI: llvm.intr.UMax, arith.MinSI: llvm.intr.SMin, arith.MinUI: llvm.intr.UMin,
    arith.AddF: llvm.FAdd, arith.SubF: llvm.FSub, arith.MulF: llvm.FMul, arith.DivF: llvm.FDiv, arith.RemF: llvm.FRem,
    arith.NegF: llvm.FNeg,
    arith.MaximumF: llvm.intr.Maximum, arith.MinimumF: llvm.intr.Minimum,
    arith.MaxNumF: llvm.intr.MaxNum, arith.MinNumF: llvm.intr.MinNum,
    arith.ExtSI: llvm.SExt, arith.ExtUI: llvm.ZExt, arith.TruncI: llvm.Trunc, arith.ExtF: llvm.FPExt,
    arith.SIToFP: llvm.SIToFP, arith.UIToFP: llvm.UIToFP, arith.FPToSI: llvm.FPToSI, arith.FPToUI: llvm.FPToUI,
}  # fmt: skip


@TO_LLVM.of(*_INSTRUCTIONS)
def _instruction(op: Op, builder: LLVMBuilder) -> bool:
    kind = _INSTRUCTIONS[type(op)]
    if isinstance(op, arith.Overflowing | arith.TruncI):
        return replace_one_to_one(builder, kind, overflow=op.overflow.flags)
    if isinstance(op, arith.MaybeExact):
        return replace_one_to_one(builder, kind, exact=op.exact)
    return replace_one_to_one(builder, kind)


@TO_LLVM.of(arith.Constant)
def _constant(op: arith.Constant, builder: LLVMBuilder) -> bool:
    if op.discardable_attributes:
        return builder.replace(llvm.Constant.create((), builder.result_types, dict(op.attributes)))
    return builder.replace([builder.constant(op.value, *builder.result_types)])


@TO_LLVM.of(arith.CmpI)
def _compare_integers(op: arith.CmpI, builder: LLVMBuilder) -> bool:
    return replace_one_to_one(builder, llvm.ICmp, predicate=op.predicate)


@TO_LLVM.of(arith.CmpF)
def _compare_floats(op: arith.CmpF, builder: LLVMBuilder) -> bool:
    predicate = f"_{op.predicate}" if op.predicate in ("true", "false") else op.predicate
    return replace_one_to_one(builder, llvm.FCmp, predicate=predicate)


@TO_LLVM.of(arith.Select)
def _select(op: arith.Select, builder: LLVMBuilder) -> bool:
    operands = builder.operands
    if not isinstance(operands[0].type, llvm.ArrayType):
        return builder.replace([builder.select(*operands)])
    return builder.replace([map_rows(builder, operands, operands[1].type, lambda rows, _: builder.select(*rows))])


@TO_LLVM.of(arith.Bitcast)
def _bitcast(op: arith.Bitcast, builder: LLVMBuilder) -> bool:
    (value,), (type,) = builder.operands, builder.result_types
    if value.type is not type:
        value = map_rows(builder, [value], type, lambda rows, row: builder.cast(llvm.Bitcast, rows[0], row))
    return builder.replace([value])


@TO_LLVM.of(arith.IndexConversion)
def _index_cast(op: arith.IndexConversion, builder: LLVMBuilder) -> bool:
    source, target = (builder.converted_type(element_type(value.type)) for value in (op.input, op.result))
    if source is target:
        return builder.replace(builder.operands)
    if isinstance(op.input.type, MemRefType):
        return builder.no_match("the elements of a buffer cannot change their width in place")
    signed = isinstance(op, arith.IndexCast)
    return replace_by_rows(builder, lambda rows, type: builder.resize(rows[0], type, signed=signed))


@TO_LLVM.of(arith.TruncF)
def _truncate(op: arith.TruncF, builder: LLVMBuilder) -> bool:
    if (rounding := op.rounding) is None or rounding == "to_nearest_even":
        return replace_one_to_one(builder, llvm.FPTrunc)
    return replace_by_rows(builder, lambda rows, type: truncate_float(builder, rows[0], type, rounding))


@TO_LLVM.of(arith.CeilDivSI, arith.CeilDivUI)
def _ceil_divide(op: arith.Division, builder: LLVMBuilder) -> bool:
    signed = isinstance(op, arith.CeilDivSI)
    return replace_by_rows(builder, lambda rows, _: ceil_divide(builder, rows[0], rows[1], signed=signed))


@TO_LLVM.of(arith.FloorDivSI)
def _floor_divide(op: arith.FloorDivSI, builder: LLVMBuilder) -> bool:
    return replace_by_rows(builder, lambda rows, _: floor_divide(builder, *rows))


@TO_LLVM.of(arith.AddUIExtended)
def _add_extended(op: arith.AddUIExtended, builder: LLVMBuilder) -> bool:
    (lhs, rhs), (type, flags) = builder.operands, builder.result_types
    if not isinstance(type, llvm.ArrayType):
        both = builder.value(llvm.intr.UAddWithOverflow(lhs=lhs, rhs=rhs))
        return builder.replace([builder.member(both, 0), builder.member(both, 1)])
    total = map_rows(builder, [lhs, rhs], type, lambda rows, _: builder.binary(llvm.Add, *rows))
    carry = map_rows(builder, [total, lhs], flags, lambda rows, _: builder.compare("ult", *rows))
    return builder.replace([total, carry])


@TO_LLVM.of(arith.ExtendedProduct)
def _multiply_extended(op: arith.ExtendedProduct, builder: LLVMBuilder) -> bool:
    operands, type = builder.operands, builder.result_types[0]
    lane = builder.converted_type(element_type(op.low.type))
    assert isinstance(lane, IntegerType)

    def product(rows: Sequence[Value], row: Type) -> Value:
        wide, signed = with_element(row, IntegerType(2 * lane.width)), isinstance(op, arith.MulSIExtended)
        return builder.binary(llvm.Mul, *[builder.resize(each, wide, signed=signed) for each in rows])

    def upper_half(whole: Value, row: Type) -> Value:
        return builder.resize(builder.binary(llvm.LShr, whole, builder.number(lane.width, whole.type)), row)

    if not isinstance(type, llvm.ArrayType):
        whole = product(operands, type)
        return builder.replace([builder.resize(whole, type), upper_half(whole, type)])
    low = map_rows(builder, operands, type, lambda rows, _: builder.binary(llvm.Mul, *rows))
    high = map_rows(builder, operands, type, lambda rows, row: upper_half(product(rows, row), row))
    return builder.replace([low, high])
