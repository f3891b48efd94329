"""The patterns to the llvm dialect, and their type converter."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import partial

from payload_ir.dialects import vector
from payload_ir.ir.types import i32
from payload_ir.rewriting.conversion import Conversion, ConversionPatterns, TypeConverter
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import attribute
from payload_ir.schema.kinds import BOOLEAN, I64, STRING
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMOptions, LLVMTypeConverter
from payload_ir.transforms.conversion.llvm_common.types import MAX_INDEX_BITS
from payload_ir.transforms.vector.mask_materialization import create_mask_as_comparison
from transform_ops.schema.patterns import ConversionPatternsOp, TypeConverterOp


class LLVMTypes(TypeConverterOp, name="transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter"):
    """Converts builtin types to LLVM's, and memrefs to descriptors."""

    use_aligned_alloc: bool = attribute(BOOLEAN, default=False, stored=False)
    index_bitwidth: int = attribute(I64, default=64, stored=False)
    use_generic_functions: bool = attribute(BOOLEAN, default=False, stored=False)
    use_bare_ptr_call_conv: bool = attribute(BOOLEAN, default=False, stored=False)
    data_layout: str | None = attribute(STRING, default=None)

    def type_converter(self) -> TypeConverter:
        options = LLVMOptions(
            self.index_bitwidth,
            bare_pointers=self.use_bare_ptr_call_conv,
            use_aligned_alloc=self.use_aligned_alloc,
            use_generic_functions=self.use_generic_functions,
        )
        return LLVMTypeConverter(options)

    def verify(self) -> None:
        if not 0 <= self.index_bitwidth <= MAX_INDEX_BITS:
            raise self.error(f"expected an index_bitwidth from 0 to {MAX_INDEX_BITS}")
        pointers = (entry.split(":") for entry in (self.data_layout or "").split("-") if entry.startswith("p"))
        if any(name in ("p", "p0") and sizes[:1] != ["64"] for name, *sizes in pointers):
            raise self.error("with a data_layout whose pointers do not have 64 bits is not supported")


class _ToLLVM(ConversionPatternsOp):
    converter_class = LLVMTypeConverter


class DialectToLLVM(
    _ToLLVM, name="transform.apply_conversion_patterns.dialect_to_llvm", syntax="$dialect_name attr-dict"
):
    """The patterns that take the ops of one dialect to the llvm dialect."""

    dialect_name: str = attribute(STRING)

    def patterns(self) -> ConversionPatterns:
        return TO_LLVM.of_dialects(self.dialect_name)

    def verify_patterns(self) -> None:
        if problem := TO_LLVM.lacks(self.dialect_name):
            raise self.error(problem)


class FuncToLLVM(_ToLLVM, name="transform.apply_conversion_patterns.func.func_to_llvm"):
    """The patterns of `convert-func-to-llvm`."""

    def patterns(self) -> ConversionPatterns:
        return TO_LLVM.of_dialects("func")


class VectorToLLVM(_ToLLVM, name="transform.apply_conversion_patterns.vector.vector_to_llvm"):
    """The patterns for the vector ops that LLVM has instructions for."""

    reassociate_fp_reductions: bool = attribute(BOOLEAN, default=False, stored=False)
    force_32bit_vector_indices: bool = attribute(BOOLEAN, default=True, stored=False)
    use_vector_alignment: bool = attribute(BOOLEAN, default=False, stored=False)

    def add_to(self, conversion: Conversion, types: TypeConverter) -> None:
        assert isinstance(types, LLVMTypeConverter)
        own = copy(types)
        own.options = replace(
            types.options,
            reassociate_fp_reductions=self.reassociate_fp_reductions,
            use_vector_alignment=self.use_vector_alignment,
        )
        if self.force_32bit_vector_indices:  # it makes arith ops, which must be legal or have patterns
            masks = PatternSet()
            masks.of(vector.CreateMask)(partial(create_mask_as_comparison, lane=i32))
            conversion.add_rewrites(masks)
        conversion.add(TO_LLVM.of_dialects("vector"), own)
