"""Fields under the names and in the forms that a script's text gives them, as in `tile_sizes=[8, size]`.

They are read off each op's assembly format, so a plugin's ops have them too.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from payload_ir import Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.schema import Op
from payload_ir.schema.kinds import DENSE_BOOLS, DENSE_I64S, I64
from payload_ir.schema.slots import Arity, AttributeSlot, OperandSlot, Slot

_KEYWORD_AND_FIELDS = re.compile(r"`(\w+)`\s*(?:`\W?`\s*)*(?:custom<\w+>\((\$[^()]*)\)|\$(\w+))")


class Sizes(NamedTuple):
    """The fields that hold one list of numbers and handles, or one such item."""

    static: AttributeSlot
    dynamic: OperandSlot
    scalable: AttributeSlot | None
    packed: OperandSlot | None
    """For one handle that holds the whole list."""

    @property
    def is_list(self) -> bool:
        return self.static.kind.encode is DENSE_I64S.encode

    def fields_for(self, given: Any) -> dict[str, Any]:
        """What is neither a number nor a handle stays among the numbers, to be rejected there."""
        if isinstance(given, Value):
            if not self.is_list:
                return {self.static.field: DYNAMIC, self.dynamic.field: given}
            if self.packed:
                return {self.packed.field: given}
        items: Any = given.tolist() if hasattr(given, "tolist") else given
        if not (self.is_list and isinstance(items, list | tuple | range)):
            return {self.static.field: given}
        listed: list[Any] = list(items)
        scalable = [bool(self.scalable) and isinstance(item, list | tuple) and len(item) == 1 for item in listed]
        sizes = [item[0] if is_scalable else item for item, is_scalable in zip(listed, scalable, strict=True)]
        return {
            self.static.field: [DYNAMIC if isinstance(size, Value) else size for size in sizes],
            self.dynamic.field: [size for size in sizes if isinstance(size, Value)],
            **({self.scalable.field: scalable} if self.scalable else {}),
        }


def text_forms(kind: type[Op]) -> dict[str, Sizes | Slot]:
    """By the keyword or the attribute name that the text has."""
    slots = kind.definition.slots
    forms: dict[str, Sizes | Slot] = {slot.key: slot for slot in kind.definition.attributes if slot.key not in slots}
    for keyword, listed, single in _KEYWORD_AND_FIELDS.findall(kind.syntax or ""):
        if single and keyword not in slots:
            forms.setdefault(keyword, slots[single])
        elif sizes := _sizes_among([slots[field] for field in re.findall(r"\$(\w+)", listed)]):
            forms[keyword] = sizes
    return forms


def _sizes_among(slots: list[Slot]) -> Sizes | None:
    # A narrowed kind shares `encode` with the kind that it comes from.
    attributes = {slot.kind.encode: slot for slot in slots if isinstance(slot, AttributeSlot)}
    operands = {slot.arity: slot for slot in slots if isinstance(slot, OperandSlot)}
    if DENSE_I64S.encode in attributes and Arity.VARIADIC in operands:
        scalable, packed = attributes.get(DENSE_BOOLS.encode), operands.get(Arity.OPTIONAL)
        return Sizes(attributes[DENSE_I64S.encode], operands[Arity.VARIADIC], scalable, packed)
    if I64.encode in attributes and Arity.OPTIONAL in operands:
        return Sizes(attributes[I64.encode], operands[Arity.OPTIONAL], None, None)
    return None


def declared_fields(kind: type[Op], given: Mapping[str, Any]) -> dict[str, tuple[str, Any]]:
    """For each field of the declaration: the name under which it was given, and its value."""
    forms = text_forms(kind)
    derived: dict[str, tuple[str, Any]] = {}
    direct: dict[str, tuple[str, Any]] = {}
    for name, value in given.items():
        form = forms.get(name)
        if isinstance(form, Sizes) and not (form.static.field in given and name in kind.definition.slots):
            derived |= {field: (name, part) for field, part in form.fields_for(value).items()}
        else:
            direct[form.field if isinstance(form, Slot) else name] = name, value
    for form in forms.values():
        if isinstance(form, Sizes) and form.scalable and form.static.field in direct:
            name, numbers = direct[form.static.field]
            derived[form.scalable.field] = name, [False] * len(numbers) if hasattr(numbers, "__len__") else ()
    return derived | direct
