"""Types and constants, as LLVM spells them."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat

from payload_ir.dialects import llvm
from payload_ir.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, StringAttr, quote
from payload_ir.ir.elements import DenseElementsAttr, DenseResourceAttr, ElementsAttr, SparseElementsAttr, element_size
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import FloatType, IntegerType, VectorType

_FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "f80": "x86_fp80", "f128": "fp128"}


class Untranslatable(Exception):
    """LLVM has nothing for a part of the op that is being translated. The argument says what."""


def global_name(name: str) -> str:
    return f"@{quote(name)}"


@cache
def type_text(type: Type) -> str:
    match type:
        case IntegerType(width):
            return f"i{width}"
        case FloatType(keyword) if keyword in _FLOATS:
            return _FLOATS[keyword]
        case llvm.PointerType(space):
            return f"ptr addrspace({space})" if space else "ptr"
        case VectorType() if type.rank == 1:
            return f"<{'vscale x ' * type.scalable[0]}{type.shape[0]} x {type_text(type.element)}>"
        case llvm.ArrayType(length, element):
            return f"[{length} x {type_text(element)}]"
        case llvm.StructType(members):
            return aggregate_text(type, map(type_text, members))
        case llvm.FunctionType(result, inputs, is_variadic):
            return f"{type_text(result)} ({', '.join([*map(type_text, inputs), *['...'] * is_variadic])})"
        case llvm.VoidType():
            return "void"
    raise Untranslatable(f"LLVM has no type '{type}'")


def kind_text(address_space: int, is_constant: bool) -> str:
    """The words before the type of a global."""
    return f"addrspace({address_space}) " * bool(address_space) + ("constant" if is_constant else "global")


def mangled(type: Type) -> str:
    """The type as part of an intrinsic's name."""
    if isinstance(type, VectorType):
        return f"{'nx' * type.scalable[0]}v{type.shape[0]}{mangled(type.element)}"
    return f"p{type.address_space}" if isinstance(type, llvm.PointerType) else str(type)


def members_of(type: Type) -> Sequence[Type]:
    """The type of each member of a struct, an array or a vector."""
    if isinstance(type, llvm.StructType):
        return type.members
    if isinstance(type, llvm.ArrayType):
        return [type.element] * type.length
    return [type.element] * type.shape[0] if isinstance(type, VectorType) else ()


def aggregate_text(type: Type, members: Iterable[str]) -> str:
    listed = ", ".join(members)
    if isinstance(type, llvm.StructType):
        return f"<{{ {listed} }}>" if type.packed else f"{{ {listed} }}"
    return f"<{listed}>" if isinstance(type, VectorType) else f"[{listed}]"


def constant_text(value: Attribute, type: Type) -> str:
    match value:
        case IntegerAttr():
            return _number_text(value.value, type)
        case FloatAttr():
            return _number_text(value.bits, type)
        case StringAttr():
            return f"c{quote(value.value)}"
        case ArrayAttr(items) if len(items) == len(members := members_of(type)):
            pairs = zip(items, members, strict=True)
            return aggregate_text(type, (f"{type_text(each)} {constant_text(item, each)}" for item, each in pairs))
        case ElementsAttr():
            dense = as_dense(value)
            if is_zero(dense):
                return "zeroinitializer"
            if dense.is_splat and isinstance(type, VectorType):
                return f"splat ({type_text(type.element)} {constant_text(dense.element_at(0), type.element)})"
            return _elements_text(iter(dense.numbers()), type)
    raise Untranslatable(f"its value is no constant of type '{type}'")


def is_zero(value: DenseElementsAttr) -> bool:
    return not value.data or (value.is_splat and not any(value.data))


def as_dense(value: ElementsAttr) -> DenseElementsAttr:
    match value:
        case DenseElementsAttr():
            return value
        case DenseResourceAttr(resource=resource):
            if resource.data is None:
                raise Untranslatable(f"the file holds no data for the resource '{resource.name}'")
            if len(resource.data) != value.type.element_count * element_size(value.type.element):
                raise Untranslatable(f"the data of the resource '{resource.name}' does not fill '{value.type}'")
            return DenseElementsAttr(value.type, resource.data)
        case SparseElementsAttr(values=DenseElementsAttr() as values):
            size, indices = element_size(value.type.element), iter(value.indices.numbers())
            data = bytearray(value.type.element_count * size)
            for number in range(values.type.element_count):
                position, start = 0, 0 if values.is_splat else number * size
                for extent in value.type.shape:
                    position = position * extent + next(indices)
                data[position * size : (position + 1) * size] = values.data[start : start + size]
            return DenseElementsAttr(value.type, bytes(data))
    raise Untranslatable("its value holds no numbers")


def _elements_text(numbers: Iterator[int], type: Type) -> str:
    if isinstance(type, IntegerType | FloatType):
        return _number_text(next(numbers), type)
    members = members_of(type)
    texts = map(_elements_text, repeat(numbers), members)
    return aggregate_text(type, (f"{type_text(member)} {text}" for member, text in zip(members, texts, strict=True)))


def _number_text(number: int, type: Type) -> str:
    """The literal of an integer, or of a float that is given by its bits."""
    if isinstance(type, IntegerType):
        half = 1 << type.width >> 1
        return str((number + half) % (1 << type.width) - half)
    match type_text(type):
        case "half":
            return f"0xH{number:04X}"
        case "bfloat":
            return f"0xR{number:04X}"
        case "float":
            return f"0x{_as_double(number):016X}"
        case "x86_fp80":
            return f"0xK{number:020X}"
        case "fp128":
            return f"0xL{number % 2**64:016X}{number >> 64:016X}"
    return f"0x{number:016X}"


def _as_double(bits: int) -> int:
    """LLVM writes a float as the double of the same value. The processor's conversion would change a signaling NaN."""
    if bits >> 23 & 0xFF == 0xFF:
        return (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
    return int.from_bytes(struct.pack("<d", *struct.unpack("<f", bits.to_bytes(4, "little"))), "little")
