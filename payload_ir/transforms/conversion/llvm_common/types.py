"""The LLVM type that stands for each builtin type.

index, si32, f8E5M2       i64, i32, i8
complex<f32>              struct<(f32, f32)>
vector<f32>               vector<1xf32>
vector<2x3x4xf32>         array<2 x array<3 x vector<4xf32>>>
memref<4x?xf32>           struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
memref<*xf32>             struct<(i64, ptr)>
(f32) -> f32              ptr
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from payload_ir.dialects import llvm
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    UnrankedMemRefType,
    VectorType,
)
from payload_ir.rewriting.conversion import TypeConverter

MAX_INDEX_BITS = 128


@dataclass(frozen=True)
class LLVMOptions:
    """MLIR's `LowerToLLVMOptions`, with the options of single dialects' patterns."""

    index_bitwidth: int = 0
    """0 stands for the machine's word."""
    bare_pointers: bool = False
    """Functions take and return a memref as a pointer to its first element."""
    use_aligned_alloc: bool = False
    use_generic_functions: bool = False
    approximate_log1p: bool = True
    complex_range: Literal["improved", "basic", "none"] = "improved"
    reassociate_fp_reductions: bool = False
    use_vector_alignment: bool = False
    """Loads and stores of vectors count on the alignment of a whole row, not of one element."""


class LLVMTypeConverter(TypeConverter):
    def __init__(self, options: LLVMOptions | None = None) -> None:
        super().__init__(self._builtin)
        self.options = options or LLVMOptions()
        if not 0 <= self.options.index_bitwidth <= MAX_INDEX_BITS:
            raise Refusal(f"expected an index bitwidth up to {MAX_INDEX_BITS}, not {self.options.index_bitwidth}")
        self.index_type = IntegerType(self.options.index_bitwidth or IndexType.width)

    def _builtin(self, type: Type) -> Type | None:
        match type:
            case _ if llvm.is_compatible(type):
                return type
            case IndexType():
                return self.index_type
            case IntegerType():
                return IntegerType(type.width)
            case FloatType() if type.width <= 8:  # LLVM can store these, but not compute with them
                return IntegerType(type.width)
            case ComplexType() if part := self.convert(type.element):
                return llvm.StructType((part, part))
            case VectorType() if not any(type.scalable[:-1]) and (lane := self.convert(type.element)):
                rows: Type = VectorType(type.shape[-1:] or (1,), lane, type.scalable[-1:])
                for size in reversed(type.shape[:-1]):
                    rows = llvm.ArrayType(size, rows)
                return rows
            case MemRefType() if type.strided and self.convert(type.element) and (pointer := self.pointer_to(type)):
                numbers = llvm.ArrayType(type.rank, self.index_type)
                return llvm.StructType((pointer, pointer, self.index_type, *[numbers] * (2 if type.rank else 0)))
            case UnrankedMemRefType() if self.convert(type.element) and self.pointer_to(type):
                return llvm.StructType((self.index_type, llvm.PTR))
            case FunctionType():
                return llvm.PTR
        return None

    def pointer_to(self, type: AnyMemRefType) -> llvm.PointerType | None:
        """The type of the address of an element. None unless the memory space is a number."""
        if type.memory_space is None:
            return llvm.PTR
        return llvm.PointerType(type.memory_space.value) if isinstance(type.memory_space, IntegerAttr) else None

    def argument_types(self, type: Type, *, bare: bool) -> Sequence[Type] | None:
        """The arguments as which a function takes a value: a memref goes field by field, or as a `bare` pointer."""
        if (converted := self.convert(type)) is None:
            return None
        if not isinstance(type, AnyMemRefType):
            return [converted]
        assert isinstance(converted, llvm.StructType)
        if bare:
            return converted.members[:1] if is_known_from_pointer(type) else None
        rank = type.rank if isinstance(type, MemRefType) else 0
        return [*converted.members[:3], *[self.index_type] * (2 * rank)]

    def result_type(self, types: Sequence[Type], *, bare: bool) -> Type | None:
        """What a function with these results returns: void, one value, or a struct of several."""
        members: list[Type] = []
        for type in types:
            as_pointer = bare and isinstance(type, AnyMemRefType)
            if not (converted := self.argument_types(type, bare=True) if as_pointer else self.expand(type)):
                return None
            members += converted
        return llvm.StructType(tuple(members)) if len(members) > 1 else members[0] if members else llvm.VOID


def is_known_from_pointer(type: AnyMemRefType) -> bool:
    """Whether the type says all of a descriptor but its pointers."""
    if not isinstance(type, MemRefType) or (layout := type.strided) is None:
        return False
    return DYNAMIC not in (*type.shape, *layout.strides, layout.offset)
