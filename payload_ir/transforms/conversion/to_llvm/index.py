"""The index dialect in LLVM's instructions."""

from __future__ import annotations

from payload_ir.dialects import index, llvm
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Op
from payload_ir.transforms.conversion.llvm_common import (
    TO_LLVM,
    LLVMBuilder,
    LLVMOptions,
    convert_to_llvm,
    replace_one_to_one,
)
from payload_ir.transforms.conversion.llvm_common.rounding import ceil_divide, floor_divide


@define_pass("convert-index-to-llvm")
def convert_index_to_llvm(rewriter: Rewriter, root: Operation, *, index_bitwidth: int = 0) -> None:
    """Rewrites the index dialect into the llvm dialect.

    index.divs %a, %b    ->    llvm.sdiv %a, %b : i64
    """
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("index"), LLVMOptions(index_bitwidth))


_INSTRUCTIONS: dict[type[Operation], type[Op]] = {
    index.Add: llvm.Add, index.Sub: llvm.Sub, index.Mul: llvm.Mul,
    index.DivS: llvm.SDiv, index.DivU: llvm.UDiv, index.RemS: llvm.SRem, index.RemU: llvm.URem,
    index.And: llvm.And, index.Or: llvm.Or, index.XOr: llvm.XOr,
    index.Shl: llvm.Shl, index.ShrS: llvm.AShr, index.ShrU: llvm.LShr,
    index.MaxS: llvm.intr.SMax, index.MaxU: llvm.intr.UMax, index.MinS: llvm.intr.SMin, index.MinU: llvm.intr.UMin,
}  # fmt: skip


@TO_LLVM.of(*_INSTRUCTIONS)
def _instruction(op: index.Binary, builder: LLVMBuilder) -> bool:
    return replace_one_to_one(builder, _INSTRUCTIONS[type(op)])


@TO_LLVM.of(index.CeilDivS, index.CeilDivU)
def _ceil_divide(op: index.Binary, builder: LLVMBuilder) -> bool:
    lhs, rhs = builder.operands
    return builder.replace([ceil_divide(builder, lhs, rhs, signed=isinstance(op, index.CeilDivS))])


@TO_LLVM.of(index.FloorDivS)
def _floor_divide(op: index.FloorDivS, builder: LLVMBuilder) -> bool:
    return builder.replace([floor_divide(builder, *builder.operands)])


@TO_LLVM.of(index.Cmp)
def _compare(op: index.Cmp, builder: LLVMBuilder) -> bool:
    return builder.replace([builder.compare(op.predicate, *builder.operands)])


@TO_LLVM.of(index.Conversion)
def _cast(op: index.Conversion, builder: LLVMBuilder) -> bool:
    (value,), (type,) = builder.operands, builder.result_types
    return builder.replace([builder.resize(value, type, signed=isinstance(op, index.CastS))])


@TO_LLVM.of(index.Constant, index.BoolConstant)
def _constant(op: index.Constant | index.BoolConstant, builder: LLVMBuilder) -> bool:
    return builder.replace([builder.number(op.value, *builder.result_types)])


@TO_LLVM.of(index.SizeOf)
def _size_of(op: index.SizeOf, builder: LLVMBuilder) -> bool:
    return builder.replace([builder.number(builder.types.index_type.width, builder.types.index_type)])
