"""Ops that define functions and ops that call them."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import DictionaryAttr, SymbolRefAttr
from payload_ir.ir.graph import Operation, Region, Value, types_of
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import FunctionType
from payload_ir.schema.interfaces import exits
from payload_ir.schema.kinds import DICTIONARY, array_of, type_attr_of
from payload_ir.schema.slots import attribute, region
from payload_ir.schema.symbols import Symbol, Symbols, SymbolUser
from payload_ir.schema.traits import IsolatedFromAbove, ReturnLike


class FunctionLike(Symbol, IsolatedFromAbove):
    function_type: FunctionType = attribute(type_attr_of(FunctionType))
    arg_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    res_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    body: Region = region("any")

    @property
    def is_declaration(self) -> bool:
        return not self.body.blocks

    @property
    def returns(self) -> list[Operation]:
        return [op for op in exits(self.body) if isinstance(op, ReturnLike)]

    def argument_attributes(self, position: int) -> dict[str, Attribute]:
        return self.arg_attrs[position].as_dict() if self.arg_attrs else {}

    def result_attributes(self, position: int) -> dict[str, Attribute]:
        return self.res_attrs[position].as_dict() if self.res_attrs else {}

    def verify(self) -> None:
        inputs, results = self.function_type.inputs, self.function_type.results
        for noun, dictionaries, types in (("argument", self.arg_attrs, inputs), ("result", self.res_attrs, results)):
            if dictionaries is None:
                continue
            if len(dictionaries) != len(types):
                raise self.error(
                    f"expects {noun} attribute array to have the same number of elements as the number of "
                    f"function {noun}s, got {len(dictionaries)}, but expected {len(types)}"
                )
            if any("." not in key for dictionary in dictionaries for key, _ in dictionary.entries):
                raise self.error(f"{noun}s may only have dialect attributes")
        if self.body.blocks and types_of(self.body.entry.arguments) != inputs:
            raise self.error(f"entry block must have {len(inputs)} arguments to match function signature")


def attribute_dictionaries(each: Sequence[dict[str, Attribute]]) -> list[DictionaryAttr] | None:
    """A value for `arg_attrs` or `res_attrs`, which are absent where all are empty."""
    return [DictionaryAttr.of(attributes) for attributes in each] if any(each) else None


class CallLike(SymbolUser):
    @property
    def callee_reference(self) -> str | SymbolRefAttr | None:
        """None for an indirect call."""
        raise NotImplementedError

    @property
    def passed(self) -> Sequence[Value]:
        return self.operands

    def resolve(self, symbols: Symbols) -> FunctionLike | None:
        found = None if self.callee_reference is None else symbols.resolve(self, self.callee_reference)
        return found if isinstance(found, FunctionLike) else None
