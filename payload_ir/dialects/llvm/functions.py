"""Functions, globals, and the ops that refer to them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from payload_ir.dialects.llvm.attributes import (
    FAST_MATH,
    LINKAGE,
    UNNAMED_ADDRESS,
    VISIBILITY,
    CallingConvention,
    FastMath,
    Linkage,
    MemoryEffects,
    TailCallKind,
)
from payload_ir.dialects.llvm.types import COMPATIBLE, POINTER, VOID, ArrayType, FunctionType, is_compatible
from payload_ir.ir.attributes import DictionaryAttr, StringAttr, SymbolRefAttr
from payload_ir.ir.graph import Region, Value, types_of
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import i8
from payload_ir.schema import (
    AllocationScope,
    IsolatedFromAbove,
    Pure,
    ReturnLike,
    attribute,
    flag,
    optional_operand,
    optional_result,
    region,
    result_of,
    variadic_operand,
)
from payload_ir.schema.kinds import (
    ALIGNMENT,
    ANY_ATTR,
    DENSE_I32S,
    DICTIONARY,
    I32,
    SYMBOL,
    TYPE_ATTR,
    array_of,
    attr_of,
    enum_of,
    type_attr_of,
)
from payload_ir.schema.symbols import Symbol, Symbols, SymbolUser
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.functions import print_signature, read_definition
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_HEAD_KEYS = ("sym_name", "linkage", "visibility_", "unnamed_addr")


class _Linked(Symbol, IsolatedFromAbove, CustomSyntax):
    linkage: str = attribute(LINKAGE, default="external")
    visibility: str = attribute(VISIBILITY, key="visibility_", default="default")
    unnamed_address: str = attribute(UNNAMED_ADDRESS, key="unnamed_addr", default="none")
    alignment: int | None = attribute(ALIGNMENT, default=None)

    allows_public_declaration = True


_KEYWORDS: dict[str, Sequence[str]] = {
    "linkage": Linkage.cases,
    "visibility": ("hidden", "protected"),
    "unnamed_address": ("local_unnamed_addr", "unnamed_addr"),
}


def _read_keywords(reader: Reader, *fields: str) -> dict[str, Any]:
    return {field: word for field in fields if (word := next(filter(reader.accept, _KEYWORDS[field]), None))}


def _print_keywords(op: _Linked, *fields: str) -> str:
    return "".join(f" {word}" for field in fields if (word := getattr(op, field)) in _KEYWORDS[field])


class Func(_Linked, AllocationScope, name="llvm.func"):
    function_type: FunctionType = attribute(type_attr_of(FunctionType))
    convention: str = attribute(enum_of(CallingConvention), key="CConv", default="ccc")
    arg_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    res_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    memory_effects: MemoryEffects | None = attribute(attr_of(MemoryEffects), default=None)
    no_inline: bool = flag()
    body: Region = region("any")

    @property
    def is_declaration(self) -> bool:
        return not self.body.blocks

    @classmethod
    def read(cls, reader: Reader) -> Self:
        keywords = _read_keywords(reader, *_KEYWORDS)
        found = read_definition(reader, _HEAD_KEYS[:1], variadic=True)
        if len(found.results) > 1:
            raise reader.op_error("expected zero or one function result")
        type = FunctionType(found.results[0] if found.results else VOID, found.inputs, found.is_variadic)
        return cls(function_type=type, **keywords, **found.fields)

    def print(self, printer: Printer) -> str:
        type = self.function_type
        text = _print_keywords(self, *_KEYWORDS).removeprefix(" external")
        text += print_signature(printer, self, type.inputs, type.results, variadic=type.is_variadic)
        text += printer.attr_dict(self, (*_HEAD_KEYS, "function_type", "arg_attrs", "res_attrs"), keyword=True)
        return f"{text} {printer.region(self.body, arguments=False)}" if self.body.blocks else text

    def verify(self) -> None:
        type = self.function_type
        if odd := next((each for each in (*type.inputs, *type.results) if not is_compatible(each)), None):
            raise self.error(f"expected LLVM types in the signature, but got '{odd}'")
        for given, types in ((self.arg_attrs, type.inputs), (self.res_attrs, type.results)):
            if given is not None and len(given) != len(types):
                raise self.error("expected one dictionary of attributes for each argument and result")
        if self.body.blocks and types_of(self.body.entry.arguments) != type.inputs:
            raise self.error(f"entry block must have {len(type.inputs)} arguments to match function signature")


class Global(_Linked, name="llvm.mlir.global"):
    """Its first contents are `value`, or what `initializer` returns."""

    type: Type = attribute(TYPE_ATTR, key="global_type")
    value: Attribute | None = attribute(ANY_ATTR, default=None)
    constant: bool = flag()
    thread_local: bool = flag(key="thread_local_")
    address_space: int = attribute(I32, key="addr_space", default=0)
    initializer: Region = region("at most one")

    @classmethod
    def read(cls, reader: Reader) -> Self:
        fields = _read_keywords(reader, "linkage", "visibility")
        fields["thread_local"] = reader.accept("thread_local")
        fields |= _read_keywords(reader, "unnamed_address")
        fields["constant"] = reader.accept("constant")
        name = reader.symbol_name()
        reader.expect("(")
        value = None if reader.peek(")") else reader.attribute()
        reader.expect(")")
        fields["attributes"] = reader.attr_dict()
        if (type := _type_of_text(value)) is None or reader.peek(":"):
            reader.expect(":")
            type = reader.type()
        initializer = reader.region() if reader.peek("{") and not reader.peek("{-#") else Region()
        return cls(sym_name=name, type=type, value=value, initializer=initializer, **fields)

    def print(self, printer: Printer) -> str:
        text = _print_keywords(self, "linkage", "visibility") + " thread_local" * self.thread_local
        text += _print_keywords(self, "unnamed_address") + " constant" * self.constant
        text += f" {SymbolRefAttr(self.sym_name)}({printer.term(self.value) if self.value else ''})"
        shown = (*_HEAD_KEYS, "global_type", "value", "constant", "thread_local_")
        text += printer.dictionary({key: attr for key, attr in self.attributes.items() if key not in shown})
        if _type_of_text(self.value) is None:
            text += f" : {printer.term(self.type)}"
        return f"{text} {printer.region(self.initializer)}" if self.initializer.blocks else text

    def verify(self) -> None:
        if not is_compatible(self.type):
            raise self.error("expects type to be a valid element type for an LLVM global")
        if _type_of_text(self.value) not in (None, self.type):
            raise self.error("requires an i8 array type of the length equal to that of the string attribute")
        if self.value is not None and self.initializer.blocks:
            raise self.error("cannot have both initializer value and region")


def _type_of_text(value: Attribute | None) -> Type | None:
    return ArrayType(len(value.value.encode(errors="surrogateescape")), i8) if isinstance(value, StringAttr) else None


class Return(ReturnLike, Pure, name="llvm.return", syntax="attr-dict ($value^ `:` type($value))?"):
    value: Value | None = optional_operand(COMPATIBLE)

    def verify(self) -> None:
        if isinstance(self.parent, Func) and types_of(self.operands) != self.parent.function_type.results:
            raise self.error("mismatching result types").note("when returning from function", self.parent.location)


class AddressOf(Pure, SymbolUser, name="llvm.mlir.addressof", syntax="$global_name attr-dict `:` type($result)"):
    global_name: str = attribute(SYMBOL)
    result: Value = result_of(POINTER)

    def verify_symbols(self, symbols: Symbols) -> None:
        if not isinstance(symbols.resolve(self, self.global_name), Func | Global):
            raise self.error("must reference a global defined by 'llvm.mlir.global' or 'llvm.func'")


class Call(SymbolUser, CustomSyntax, name="llvm.call"):
    """Without a `callee`, the first argument is the address of the function."""

    callee: str | None = attribute(SYMBOL, default=None)
    arguments: Sequence[Value] = variadic_operand(COMPATIBLE)
    bundled: Sequence[Value] = variadic_operand(COMPATIBLE)
    result: Value | None = optional_result(COMPATIBLE)
    variadic_type: FunctionType | None = attribute(type_attr_of(FunctionType), key="var_callee_type", default=None)
    convention: str = attribute(enum_of(CallingConvention), key="CConv", default="ccc")
    tail_call: str = attribute(enum_of(TailCallKind), key="TailCallKind", default="none")
    fastmath: FastMath = attribute(FAST_MATH, key="fastmathFlags", default=FastMath())
    bundle_sizes: Sequence[int] = attribute(DENSE_I32S, key="op_bundle_sizes", default=())

    @classmethod
    def of(cls, function: Func, arguments: Sequence[Value]) -> Self:
        type = function.function_type
        variadic_type = type if type.is_variadic else None
        return cls(
            callee=function.sym_name, arguments=arguments, variadic_type=variadic_type, result_types=type.results
        )

    @property
    def passed(self) -> Sequence[Value]:
        return self.arguments[self.callee is None :]

    @classmethod
    def read(cls, reader: Reader) -> Self:
        address = [reader.operand()] if reader.peek("%") else []
        callee = None if address else reader.symbol_name()
        passed, variadic_type = reader.operands("()"), None
        if reader.accept("vararg"):
            stated = reader.separated(reader.type, "()")
            if len(stated) != 1 or not isinstance(stated[0], FunctionType):
                raise reader.op_error("expected the type of the variadic function")
            variadic_type = stated[0]
        attributes = reader.attr_dict()
        reader.expect(":")
        for value in address:
            reader.check_type(value, reader.type())
            reader.expect(",")
        signature = reader.function_type()
        reader.check_types(passed, signature.inputs)
        return cls(
            callee=callee,
            arguments=[*address, *passed],
            variadic_type=variadic_type,
            attributes=attributes,
            result_types=signature.results,
        )

    def print(self, printer: Printer) -> str:
        target = SymbolRefAttr(self.callee) if self.callee else printer.value(self.arguments[0])
        text = f" {target}({printer.values(self.passed)})"
        text += f" vararg({printer.term(self.variadic_type)})" if self.variadic_type else ""
        address = "" if self.callee else f"{printer.term(self.arguments[0].type)}, "
        attributes = printer.attr_dict(self, ("callee", "var_callee_type"))
        return f"{text}{attributes} : {address}{printer.signature(self.passed, self.results)}"

    def verify(self) -> None:
        if self.bundled or self.bundle_sizes:
            raise self.error("with operand bundles is not supported")
        if self.callee is None and not (self.arguments and POINTER.accepts(self.arguments[0].type)):
            raise self.error("indirect call expects a pointer as callee")

    def verify_symbols(self, symbols: Symbols) -> None:
        if self.callee is None:
            return
        function = symbols.resolve(self, self.callee)
        if not isinstance(function, Func):
            raise self.error(f"'{self.callee}' does not reference a valid LLVM function")
        type = function.function_type
        passed = types_of(self.passed[: len(type.inputs)] if type.is_variadic else self.passed)
        if passed != type.inputs or types_of(self.results) != type.results:
            raise self.error(f"type mismatch: the callee has type '{type}'")
        if type.is_variadic and self.variadic_type is not type:
            raise self.error("missing var_callee_type attribute for vararg call")
