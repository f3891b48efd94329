"""Complex numbers as structs of their two parts."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.evaluation.complex.formulas import WITH_FORMULA, ComplexRange
from payload_ir.dialects import complex, llvm
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import ComplexType
from payload_ir.rewriting.conversion import Conversion, ConversionTarget
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.conversion.complex_to_standard import computed_parts
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMBuilder, LLVMOptions, LLVMTypeConverter


@define_pass("convert-complex-to-llvm")
def convert_complex_to_llvm(rewriter: Rewriter, root: Operation, *, complex_range: ComplexRange = "improved") -> None:
    """Rewrites the complex dialect into the llvm dialect.

    complex.im %z : complex<f32>    ->    llvm.extractvalue %z[1] : !llvm.struct<(f32, f32)>
    """
    others = {op for op in root.walk() if op.dialect != "complex"}  # unlike the arith and math ops of the formulas
    target = ConversionTarget().legal_if(others.__contains__, Operation).legal("llvm", "builtin")
    Conversion(target).add(TO_LLVM, LLVMTypeConverter(LLVMOptions(complex_range=complex_range))).apply(rewriter, root)


@TO_LLVM.of(complex.Constant)
def _constant(op: complex.Constant, builder: LLVMBuilder) -> bool:
    return builder.replace([builder.constant(op.value, *builder.result_types)])


@TO_LLVM.of(complex.Re, complex.Im)
def _part(op: complex.ToReal, builder: LLVMBuilder) -> bool:
    return builder.replace([builder.member(builder.converted(op.input), int(isinstance(op, complex.Im)))])


@TO_LLVM.of(*WITH_FORMULA)
def _by_formula(op: Operation, builder: LLVMBuilder) -> bool:
    types = [value.type for value in (*op.operands, *op.results)]
    if odd := next((it for it in types if isinstance(it, ComplexType) and not llvm.is_compatible(it.element)), None):
        return builder.no_match(f"LLVM does not compute with the parts of '{odd}'")

    def parts_of(_: object, number: Value) -> Sequence[Value]:
        if not isinstance(number.type, ComplexType):
            return [number]
        return [builder.member(builder.converted(number), position) for position in (0, 1)]

    parts = computed_parts(builder, op, builder.types.options.complex_range, parts_of)
    return builder.replace([builder.struct(builder.result_types[0], parts)] if len(parts) == 2 else parts)
