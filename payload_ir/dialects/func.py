"""The func dialect."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.types import FunctionType
from payload_ir.schema import (
    AffineScope,
    AllocationScope,
    ConstantLike,
    HasParent,
    Pure,
    ReturnLike,
    attribute,
    flag,
    operand,
    result_of,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import instance_of
from payload_ir.schema.functions import CallLike
from payload_ir.schema.kinds import DICTIONARY, SYMBOL, array_of
from payload_ir.schema.symbols import Symbols, SymbolUser
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.functions import FunctionSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class Func(FunctionSyntax, AffineScope, AllocationScope, name="func.func"):
    no_inline: bool = flag()

    default_dialect = "func"


class Return(ReturnLike, Pure, HasParent, name="func.return", syntax="attr-dict ($values^ `:` type($values))?"):
    values: Sequence[Value] = variadic_operand()

    parents = ("func.func",)

    def verify(self) -> None:
        function = self.parent
        assert isinstance(function, Func)
        expected = function.function_type.results
        if len(self.values) != len(expected):
            raise self.error(
                f"has {len(self.values)} operands, "
                f"but enclosing function (@{function.sym_name}) returns {len(expected)}"
            )
        for position, (value, type) in enumerate(zip(self.values, expected, strict=True)):
            if value.type is not type:
                raise self.error(
                    f"type of return operand {position} ('{value.type}') doesn't match "
                    f"function result type ('{type}') in function @{function.sym_name}"
                )


class _Call(CallLike):
    arg_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    res_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    outputs: Sequence[Value] = variadic_result()

    @property
    def signature(self) -> FunctionType:
        return FunctionType(types_of(self.passed), types_of(self.results))


class Call(
    _Call, name="func.call", syntax="$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)"
):
    callee: str = attribute(SYMBOL)
    arguments: Sequence[Value] = variadic_operand()
    no_inline: bool = flag()

    @property
    def callee_reference(self) -> str:
        return self.callee

    def verify_symbols(self, symbols: Symbols) -> None:
        function = self.resolve(symbols)
        if not isinstance(function, Func):
            raise self.error(f"'{self.callee}' does not reference a valid function")
        if function.function_type is not self.signature:
            error = self.error(_mismatch(function.function_type, self.signature))
            raise error.advise(f"the callee has type {function.function_type}")


def _mismatch(callee: FunctionType, call: FunctionType) -> str:
    if len(callee.inputs) != len(call.inputs):
        return "incorrect number of operands for callee"
    for position, (expected, given) in enumerate(zip(callee.inputs, call.inputs, strict=True)):
        if expected is not given:
            return (
                f"operand type mismatch: expected operand type '{expected}', "
                f"but provided '{given}' for operand number {position}"
            )
    if len(callee.results) != len(call.results):
        return "incorrect number of results for callee"
    position = next(i for i, type in enumerate(call.results) if type is not callee.results[i])
    return f"result type mismatch at index {position}"


class CallIndirect(_Call, CustomSyntax, name="func.call_indirect"):
    callee: Value = operand(instance_of("function type", FunctionType))
    arguments: Sequence[Value] = variadic_operand()

    @property
    def callee_reference(self) -> None:
        return None

    @property
    def passed(self) -> Sequence[Value]:
        return self.arguments

    @classmethod
    def read(cls, reader: Reader) -> CallIndirect:
        callee, arguments, attributes = reader.operand(), reader.operands("()"), reader.attr_dict()
        reader.expect(":")
        signature = reader.function_type()
        reader.check_types([callee, *arguments], [signature, *signature.inputs])
        return cls(callee=callee, arguments=arguments, attributes=attributes, result_types=signature.results)

    def print(self, printer: Printer) -> str:
        call = f"{printer.value(self.callee)}({printer.values(self.arguments)})"
        return f" {call}{printer.attr_dict(self)} : {printer.term(self.callee.type)}"

    def verify(self) -> None:
        if self.callee.type is not self.signature:
            raise self.error(f"type mismatch: called as {self.signature}, but the callee is {self.callee.type}")


class Constant(ConstantLike, SymbolUser, name="func.constant", syntax="attr-dict $value `:` type($result)"):
    value: str = attribute(SYMBOL)
    result: Value = result_of(hint="f")

    def verify_symbols(self, symbols: Symbols) -> None:
        function = symbols.resolve(self, self.value)
        if not isinstance(function, Func):
            raise self.error(f"reference to undefined function '{self.value}'")
        if function.function_type is not self.result.type:
            raise self.error("reference to function with mismatched type")
