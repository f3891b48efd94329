"""Attributes that changed their name or form, as the generic syntax shows."""

from __future__ import annotations

from payload_ir.ir.attributes import ArrayAttr, DenseArrayAttr, IntegerAttr, StringAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import DYNAMIC, StridedLayout, i32
from payload_ir.schema import Op
from payload_ir.schema.definition import SEGMENTS
from payload_ir.schema.kinds import DENSE_I32S, DENSE_I64S
from payload_ir.schema.slots import AttributeSlot
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS
from payload_ir.syntax.term_reader import TermParser

_MOST_LISTED = 4096
_SIZE_LISTS = ("static_sizes", "static_low", "static_high")


def _integers(attribute: Attribute) -> list[int] | None:
    """Lists of numbers were arrays of integer attributes, or dense elements."""
    if isinstance(attribute, DenseElementsAttr) and attribute.type.element_count <= _MOST_LISTED:
        attribute = ArrayAttr(tuple(attribute.elements()))
    if isinstance(attribute, ArrayAttr) and all(isinstance(item, IntegerAttr) for item in attribute.items):
        return [item.value for item in attribute.items if isinstance(item, IntegerAttr)]
    return list(attribute.values) if isinstance(attribute, DenseArrayAttr) else None


def _modern(slot: AttributeSlot, attribute: Attribute) -> Attribute:
    if slot.kind in (DENSE_I32S, DENSE_I64S) and not isinstance(attribute, DenseArrayAttr):
        if (numbers := _integers(attribute)) is not None:
            # A dynamic size was -1.
            return slot.kind.encode([DYNAMIC if n == -1 and slot.key in _SIZE_LISTS else n for n in numbers])
    elif slot.key == "iterator_types" and isinstance(attribute, ArrayAttr):
        words = [item.value for item in attribute.items if isinstance(item, StringAttr)]
        if len(words) == len(attribute.items) and set(words) <= {"parallel", "reduction"}:
            return slot.kind.encode(words)
    return attribute


def upgrade_attributes(op: Op, reader: Reader) -> None:
    if "operand_segment_sizes" in op.attributes and (sizes := _integers(op.attributes.pop("operand_segment_sizes"))):
        padding = [0] * (len(op.definition.operands.slots) - len(sizes))
        if op.definition.stores_segments:
            op.attributes[SEGMENTS] = DenseArrayAttr((*sizes, *padding), i32)
    for slot in op.definition.attributes:
        if (attribute := op.attributes.get(slot.key)) and not slot.kind.accepts(attribute):
            op.attributes[slot.key] = _modern(slot, attribute)


SPELLINGS.generic_upgrades.append(upgrade_attributes)


def _offset_and_strides(reader: TermParser) -> Attribute:
    """`offset: 4, strides: [?, 1]`"""

    def number() -> int:
        return DYNAMIC if reader.accept("?") else reader.integer()

    for token in ("offset", ":"):
        reader.expect(token)
    offset = number()
    for token in (",", "strides", ":"):
        reader.expect(token)
    return StridedLayout(tuple(reader.separated(number, "[]")), offset)


SPELLINGS.attributes["offset"] = _offset_and_strides
