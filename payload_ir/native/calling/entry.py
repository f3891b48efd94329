"""The entry point of a kernel, which has one signature whatever the function: `void(ptr arguments, ptr results)`.

Both are frames: the numbers and addresses of the values, one after the other and without padding. An integer takes
a whole power of two of bytes, also as the lane of a vector.
"""

from __future__ import annotations

from payload_ir.dialects import llvm
from payload_ir.ir.data_layout import element_stride
from payload_ir.ir.terms import Type
from payload_ir.ir.types import IntegerType, VectorType, element_type, i64, with_element
from payload_ir.native.translation.terms import global_name, members_of, type_text

ENTRY = "kernel.entry"


def bytes_in_frame(number: Type) -> int:
    if isinstance(number, IntegerType):
        return 1 << max((number.width - 1).bit_length() - 3, 0)
    size = element_stride(i64 if isinstance(number, llvm.PointerType) else number)
    assert size is not None
    return size


def entry_text(function: llvm.Func) -> str:
    type, lines = function.function_type, list[str]()
    frame = _Frame("%arguments", lines)
    arguments = ", ".join(f"{type_text(each)} {frame.load(each)}" for each in type.inputs)
    call = f"call {type_text(type)} {global_name(function.sym_name)}({arguments})"
    lines.append(f"%result = {call}" if type.results else call)
    for result in type.results:
        _Frame("%results", lines).store("%result", result)
    body = "".join(f"  {line}\n" for line in lines)
    return f"define void @{ENTRY}(ptr %arguments, ptr %results) {{\n{body}  ret void\n}}\n"


class _Frame:
    """Writes the instructions that go through a frame from its start."""

    def __init__(self, address: str, lines: list[str]) -> None:
        self._address, self._lines, self._offset = address, lines, 0

    def load(self, type: Type) -> str:
        if isinstance(type, llvm.StructType | llvm.ArrayType):
            whole = "poison"
            for at, member in enumerate(members_of(type)):
                part = self.load(member)
                whole = self._value(f"insertvalue {type_text(type)} {whole}, {type_text(member)} {part}, {at}")
            return whole
        stored, address = self._next(type)
        value = self._value(f"load {type_text(stored)}, ptr {address}, align 1")
        return value if stored is type else self._value(f"trunc {type_text(stored)} {value} to {type_text(type)}")

    def store(self, value: str, type: Type) -> None:
        if isinstance(type, llvm.StructType | llvm.ArrayType):
            for at, member in enumerate(members_of(type)):
                self.store(self._value(f"extractvalue {type_text(type)} {value}, {at}"), member)
            return
        stored, address = self._next(type)
        if stored is not type:
            value = self._value(f"zext {type_text(type)} {value} to {type_text(stored)}")
        self._lines.append(f"store {type_text(stored)} {value}, ptr {address}, align 1")

    def _next(self, type: Type) -> tuple[Type, str]:
        """The type in which the frame holds the next number or vector, and its address."""
        number = element_type(type)
        size = bytes_in_frame(number)
        address = self._value(f"getelementptr i8, ptr {self._address}, i64 {self._offset}")
        self._offset += size * (type.shape[0] if isinstance(type, VectorType) else 1)
        return with_element(type, IntegerType(8 * size)) if isinstance(number, IntegerType) else type, address

    def _value(self, instruction: str) -> str:
        self._lines.append(f"%v{len(self._lines)} = {instruction}")
        return f"%v{len(self._lines) - 1}"
