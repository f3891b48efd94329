"""The builtin dialect."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from payload_ir.ir.cloning import clone
from payload_ir.ir.graph import Block, Region, Value
from payload_ir.ir.pickling import flatten, unflatten
from payload_ir.schema import (
    AffineScope,
    Cast,
    GraphRegions,
    IsolatedFromAbove,
    NoTerminator,
    Pure,
    attribute,
    region,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.kinds import STRING, SYMBOL_NAME
from payload_ir.schema.symbols import SymbolTable


class Module(
    SymbolTable,
    IsolatedFromAbove,
    GraphRegions,
    NoTerminator,
    AffineScope,
    name="builtin.module",
    syntax="($sym_name^)? attr-dict-with-keyword $body",
):
    sym_name: str | None = attribute(SYMBOL_NAME, default=None)
    sym_visibility: str | None = attribute(STRING, default=None)
    body: Region = region()

    default_dialect = "builtin"
    resources: Mapping[str, Any] = {}
    """The `{-# ... #-}` section of the file that the module came from."""
    is_implicit: bool = False
    """Whether the reader put it around the file's ops."""

    @property
    def contents(self) -> Block:
        return self.body.entry

    def clone(self) -> Module:
        """An independent copy."""
        copy = clone(self)
        copy.resources = self.resources
        return copy

    def _repr_html_(self) -> str:
        from payload_ir.syntax.markup import highlighted

        return highlighted(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return unflatten, (flatten(self),)

    def verify(self) -> None:
        if self.contents.arguments:
            raise self.error("region should have no arguments")
        for key in self.discardable_attributes:
            if "." not in key:
                raise self.error(f"can only contain attributes with dialect-prefixed names, found: '{key}'")


class UnrealizedConversionCast(
    Pure,
    Cast,
    name="builtin.unrealized_conversion_cast",
    syntax="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
):
    inputs: Sequence[Value] = variadic_operand()
    outputs: Sequence[Value] = variadic_result()

    def verify(self) -> None:
        if not self.outputs:
            raise self.error("expected at least one result for cast operation")
