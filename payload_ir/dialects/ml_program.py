"""The globals of the ml_program dialect, in which front ends keep a model's state and weights as values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader, Type
from payload_ir.schema import READ, WRITE, Effect, Pure, attribute, flag, operand, result_of
from payload_ir.schema.effects import Resource
from payload_ir.schema.kinds import ANY_ATTR, SYMBOL_PATH, TYPE_ATTR
from payload_ir.schema.symbols import VISIBILITIES, Symbol, Symbols, SymbolUser
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

GLOBALS = Resource("ml_program globals")


class ExternAttr(Attribute):
    """In place of a global's value: whoever loads the program supplies it."""

    type: Type | None = None

    mnemonic = "ml_program.extern"

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        stated = reader.separated(reader.type, "<>") if reader.peek("<") else []
        return cls(reader.type() if reader.accept(":") else next(iter(stated), None))

    def print_body(self, nested: NestedPrinter) -> str:
        return "" if self.type is None else f" : {nested(self.type)}"


def _read_visibility(reader: Reader) -> tuple[str]:
    for visibility in VISIBILITIES:
        if reader.accept(visibility):
            return (visibility,)
    raise reader.error("expected 'public', 'private', or 'nested'")


def _read_contents(reader: Reader) -> tuple[Type, Attribute | None]:
    value = None
    if reader.accept("("):
        value = reader.attribute()
        reader.expect(")")
    reader.expect(":")
    return reader.type(), value


def _print_contents(printer: Printer, type: Type, value: Attribute | None) -> str:
    return f"{'' if value is None else f'({printer.term(value)})'} : {printer.term(type)}"


class Global(
    Symbol,
    name="ml_program.global",
    syntax="custom<visibility>($sym_visibility) (`mutable` $is_mutable^)? $sym_name `` "
    "custom<contents>($type, $value) attr-dict",
):
    type: Type = attribute(TYPE_ATTR)
    is_mutable: bool = flag()
    value: Attribute | None = attribute(ANY_ATTR, default=None)

    visibility = Directive(_read_visibility, lambda _, visibility: visibility or "public")
    contents = Directive(_read_contents, _print_contents)

    def verify(self) -> None:
        if not self.is_mutable and self.value is None:
            raise self.error("immutable global must have an initial value")


class Access(SymbolUser):
    symbol: SymbolRefAttr = attribute(SYMBOL_PATH, key="global")

    def global_in(self, symbols: Symbols) -> Global:
        """Of the nearest symbol table that has it."""
        for scope in (self, *self.ancestors()):
            if isinstance(found := symbols.resolve(scope, self.symbol), Global):
                return found
        raise self.error(f"undefined global: {self.symbol}")


class Load(Access, syntax="$symbol `:` type($result) attr-dict"):
    result: Value = result_of()

    def result_names(self) -> Sequence[str]:
        return ((self.symbol.root, *self.symbol.nested)[-1],)

    def verify_symbols(self, symbols: Symbols) -> None:
        if (type := self.global_in(symbols).type) is not self.result.type:
            raise self.error(f"cannot load from global typed '{type}' as '{self.result.type}'")


class GlobalLoad(Load, name="ml_program.global_load"):
    def effects(self) -> Sequence[Effect]:
        return [Effect.on(GLOBALS, READ)]


class GlobalLoadConst(Load, Pure, name="ml_program.global_load_const"):
    def verify_symbols(self, symbols: Symbols) -> None:
        if self.global_in(symbols).is_mutable:
            raise self.error(f"cannot load as const from mutable global {self.symbol}")
        super().verify_symbols(symbols)


class GlobalStore(Access, name="ml_program.global_store", syntax="$symbol `=` $value `:` type($value) attr-dict"):
    value: Value = operand()

    def effects(self) -> Sequence[Effect]:
        return [Effect.on(GLOBALS, WRITE)]

    def verify_symbols(self, symbols: Symbols) -> None:
        found = self.global_in(symbols)
        if not found.is_mutable:
            raise self.error(f"cannot store to an immutable global {self.symbol}")
        if found.type is not self.value.type:
            raise self.error(f"cannot store to a global typed '{found.type}' from '{self.value.type}'")
