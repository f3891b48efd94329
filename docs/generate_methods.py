"""The type stub of the transform ops as methods, from their declarations."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Iterator
from keyword import iskeyword
from typing import Literal, get_args, get_origin

from interpreter.api.text_forms import Sizes, text_forms
from payload_ir.catalog import REGISTRY
from payload_ir.schema import Op
from payload_ir.schema.slots import Arity, AttributeSlot, OperandSlot, RegionSlot, ResultSlot, Slot
from transform_ops.ops.other_tools import ForAnotherTool

_HEAD = """# Written by docs/generate.py.

from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.terms import Type
from payload_ir.schema import Op
from payload_ir.schema.registry import Registry

_H = TypeVar("_H")
_Results: TypeAlias = int | Sequence[Type] | None
_Region: TypeAlias = Callable[..., object] | Sequence[str]

def unpacked(items: Sequence[object]) -> Any: ...
"""
_BASE = """    _registry: Registry
    def _add_step(
        self, op: str | type[Op], handles: Sequence[_H], results: _Results, fields: dict[str, Any]
    ) -> tuple[Op, Sequence[_H]]: ..."""
_PLAIN_DATA = re.compile(r"(?:Sequence\[)*(?:int|bool|str)\]*(?: \| None)?")
_JOINING_WORDS = ("to", "in", "into", "at", "by", "and", "within", "above", "num", "after", "with", "of")


def _identifier(word: str) -> str:
    return word + "_" * iskeyword(word)


def _type_of(kind: type[Op], form: Sizes | Slot) -> str:
    if isinstance(form, Sizes):
        item = "int | _H | Sequence[int | _H]" if form.scalable else "int | _H"
        return f"Sequence[{item}]{' | _H' * bool(form.packed)}" if form.is_list else item
    if isinstance(form, AttributeSlot):
        owner = next(base for base in kind.__mro__ if form.field in _annotated(base))
        declared = str(_annotated(owner)[form.field])
        if get_origin(alias := vars(inspect.getmodule(owner)).get(declared)) is Literal:
            return f"Literal[{', '.join(map(json.dumps, get_args(alias)))}]"
        if "SymbolRefAttr" in declared:
            return declared.replace("SymbolRefAttr", "str | SymbolRefAttr")
        return declared if _PLAIN_DATA.fullmatch(declared) else "Any"
    one = "_Region" if isinstance(form, RegionSlot) else "_H"
    many = f"tuple[{one}, ...]" if isinstance(form, ResultSlot) else f"Sequence[{one}]"
    return {Arity.ONE: one, Arity.OPTIONAL: f"{one} | None", Arity.VARIADIC: many}[form.arity]


def _annotated(base: type) -> dict[str, object]:
    return vars(base).get("__annotations__", {})


def _parameters(kind: type[Op]) -> Iterator[str]:
    forms = text_forms(kind)
    sizes = {name: form for name, form in forms.items() if isinstance(form, Sizes)}
    hidden = {slot for form in sizes.values() for slot in form}
    slots = [slot for slot in kind.definition.slots.values() if slot not in hidden and not isinstance(slot, ResultSlot)]
    aliases = {name: form for name, form in forms.items() if form in slots and name not in _JOINING_WORDS}
    operands = [slot for slot in slots if isinstance(slot, OperandSlot)]
    positional = next((i for i, slot in enumerate(operands) if slot.arity is Arity.VARIADIC), len(operands))
    yield "self"
    for index, slot in enumerate(operands[:positional]):
        is_needed = all(earlier.arity is Arity.ONE for earlier in operands[: index + 1])
        default = "" if is_needed and slot not in aliases.values() else " = ..."
        yield f"{_identifier(slot.field)}: {_type_of(kind, slot)}{default}"
    yield f"*{operands[positional].field}: _H" if positional < len(operands) else "*"
    keywords = {slot.field: slot for slot in slots if slot not in operands[: positional + 1]} | aliases | sizes
    for name, form in keywords.items():
        is_needed = isinstance(form, AttributeSlot) and form.arity is Arity.ONE and form not in aliases.values()
        yield f"{_identifier(name)}: {_type_of(kind, form)}{'' if is_needed else ' = ...'}"
    yield "results: _Results = ..."


def _method(word: str, kind: type[Op]) -> Iterator[str]:
    results = [_type_of(kind, slot) for slot in kind.definition.results.slots]
    returned = "None" if not results else results[0] if len(results) == 1 else f"tuple[{', '.join(results)}]"
    summary = " ".join(inspect.cleandoc(kind.__doc__ or "").partition("\n\n")[0].split())
    yield f"    def {_identifier(word)}({', '.join(_parameters(kind))}) -> {returned}:"
    yield f'        """{summary} """'.replace('. """', '."""') if summary else "        ..."


def _class_name(prefix: str) -> str:
    return "TransformMethods" if prefix == "transform" else "_" + re.sub(r"[._]", "", prefix[10:].title())


def _classes(prefix: str, ops: dict[str, type[Op]]) -> Iterator[str]:
    words = sorted({name.removeprefix(f"{prefix}.").partition(".")[0] for name in ops if name.startswith(f"{prefix}.")})
    groups = [word for word in words if any(name.startswith(f"{prefix}.{word}.") for name in ops)]
    for word in groups:
        yield from _classes(f"{prefix}.{word}", ops)
    yield f"class {_class_name(prefix)}(Generic[_H]):"
    if prefix == "transform":
        yield _BASE
    if prefix in ops:
        yield from _method("__call__", ops[prefix])
    for word in words:
        name = f"{prefix}.{word}"
        yield from [f"    {word}: {_class_name(name)}[_H]"] if word in groups else _method(word, ops[name])
    yield ""


def methods_stub() -> str:
    names = [name for name in REGISTRY.names("op") if name.startswith("transform.") and ".test" not in name]
    ops = {name: REGISTRY.find("op", name) for name in names if name != "transform.named_sequence"}
    ops = {name: kind for name, kind in ops.items() if not issubclass(kind, ForAnotherTool)}
    return "\n".join([_HEAD, *_classes("transform", ops)]).rstrip()
