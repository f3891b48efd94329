"""Checks the Python values that a user gives for an op's fields, so that a wrong one is named and never misread."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from interpreter.api.text_forms import Sizes, declared_fields, text_forms
from payload_ir import DiagnosticError, Value
from payload_ir.ir.attributes import UNIT, ArrayAttr, DictionaryAttr, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.location import Location, Source
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import i1
from payload_ir.schema import Op
from payload_ir.schema.registry import active_registry
from payload_ir.schema.slots import Arity, AttributeSlot, OperandSlot, RegionSlot, Slot
from payload_ir.syntax.term_reader import TermParser
from transform_ops.schema import TransformOp


def checked_fields(
    kind: type[Op], handles: Sequence[Value], given: Mapping[str, Any], location: Location
) -> dict[str, Any]:
    """The constructor's keywords. Raises DiagnosticError."""
    slots, fields = kind.definition.slots, {}
    operands = {field: (field, value) for field, value in _as_operands(kind, handles, location).items()}
    for field, (name, value) in (operands | declared_fields(kind, given)).items():
        if field not in slots:
            known = [*(each for each, form in text_forms(kind).items() if isinstance(form, Sizes)), *slots]
            raise DiagnosticError(f"'{kind.name}' has no field '{field}'", location).advise(
                did_you_mean(field, known) or f"its fields are: {', '.join(dict.fromkeys(known))}"
            )
        try:
            fields[field] = _checked(slots[field], value)
        except _Unfit as unfit:
            wanted = "numbers and handles" if isinstance(text_forms(kind).get(name), Sizes) else unfit
            message = f"'{name}' of '{kind.name}' must be {wanted}, but got {given.get(name, value)!r}"
            raise DiagnosticError(message, location) from None
    for slot in kind.definition.operands.slots:
        if slot.arity is Arity.ONE and slot.field not in fields:
            raise DiagnosticError(f"'{kind.name}' needs a handle for '{slot.field}'", location)
    return (kind.implied_fields(fields) if issubclass(kind, TransformOp) else {}) | fields


class _Unfit(Exception):
    """Its message is what would have fitted."""


def _as_operands(kind: type[Op], handles: Sequence[Value], location: Location) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    remaining = list(handles)
    for slot in kind.definition.operands.slots:
        if slot.arity is Arity.VARIADIC:
            fields[slot.field], remaining = remaining, []
        elif remaining:
            fields[slot.field] = remaining.pop(0)
    if remaining:
        raise DiagnosticError(f"'{kind.name}' takes at most {len(fields)} handles, but got {len(handles)}", location)
    return fields


def _checked(slot: Slot, value: Any) -> object:
    if isinstance(slot, AttributeSlot):
        return _attribute_value(slot, value)
    is_several = slot.arity is Arity.VARIADIC and isinstance(value, list | tuple)
    if is_several and isinstance(slot, RegionSlot) and value and all(isinstance(item, str) for item in value):
        is_several = False  # the names in one region
    items = value if is_several else [value]
    if isinstance(slot, OperandSlot):
        if not all(isinstance(item, Value) or (item is None and slot.arity is Arity.OPTIONAL) for item in items):
            raise _Unfit("a handle of this script")
    elif not isinstance(slot, RegionSlot):
        raise _Unfit("left out (results= gives the result types)")
    elif not all(callable(item) or isinstance(item, list | tuple) for item in items):
        raise _Unfit("a function or a list of pattern names")
    return items if slot.arity is Arity.VARIADIC else value


def _attribute_value(slot: AttributeSlot, value: Any) -> object:
    """A value fits if it comes back unchanged from its attribute. Plain data may stand for an attribute."""
    for convert in (_frozen, _as_attribute, _as_symbols, _as_attributes, _read, _read_array):
        with suppress(TypeError, ValueError, AttributeError, DiagnosticError):
            attribute = slot.encode(candidate := convert(value))
            if attribute is None:
                return candidate
            # Spelling it finds a string attribute that holds no string.
            if slot.kind.accepts(attribute) and str(attribute):
                decoded = _frozen(slot.kind.decode(attribute))
                if decoded == candidate or (isinstance(candidate, tuple) and _are_attributes(decoded)):
                    return decoded
    raise _Unfit(slot.kind.description)


def _are_attributes(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(item, Attribute) for item in value)


def _frozen(value: Any) -> object:
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple | range) else value


def _as_symbols(value: Any) -> object:
    return tuple(map(_as_symbols, value)) if isinstance(value, list | tuple) else SymbolRefAttr(value.removeprefix("@"))


def _as_attributes(value: Any) -> object:
    return tuple(map(_as_attribute, value)) if isinstance(value, list | tuple) else value


def _read(text: Any) -> object:
    """The type or the attribute that a script would spell so."""
    if isinstance(text, list | tuple):
        return tuple(map(_read, text))
    parser = TermParser(Source("<field>", text.strip()), active_registry(), allow_unregistered=True)
    term = parser.optional_type() or parser.attribute()
    if not parser.at_end:
        raise ValueError(text)
    return term


def _read_array(texts: Any) -> object:
    return _as_attribute(_read(texts))


def _as_attribute(value: object) -> Attribute:
    match value:
        case Attribute():
            return value
        case bool():
            return IntegerAttr(value, i1)
        case int():
            return IntegerAttr(value)
        case float():
            return FloatAttr.of(value)
        case str():
            return StringAttr(value)
        case list() | tuple():
            return ArrayAttr(tuple(map(_as_attribute, value)))
        case dict():
            return DictionaryAttr.of({key: UNIT if it is None else _as_attribute(it) for key, it in value.items()})
    raise TypeError(value)
