"""Attributes that changed their name or form, as the generic syntax shows."""

from __future__ import annotations

from payload_ir.ir.attributes import UNIT, ArrayAttr, DenseArrayAttr, IntegerAttr, StringAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import DYNAMIC, StridedLayout, i32
from payload_ir.schema import Op
from payload_ir.schema.definition import SEGMENTS
from payload_ir.schema.enums import RENAMED_CASES
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.kinds import DENSE_I32S, DENSE_I64S, I64, array_of
from payload_ir.schema.slots import AttributeSlot
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS
from payload_ir.syntax.term_reader import TermParser

_MOST_LISTED = 4096
_SIZE_LISTS = ("static_sizes", "static_low", "static_high")


def integers_in(attribute: Attribute) -> list[int] | None:
    """Lists of numbers were arrays of integer attributes, or dense elements."""
    if isinstance(attribute, DenseElementsAttr) and attribute.type.element_count <= _MOST_LISTED:
        attribute = ArrayAttr(tuple(attribute.elements()))
    if isinstance(attribute, ArrayAttr) and all(isinstance(item, IntegerAttr) for item in attribute.items):
        return [item.value for item in attribute.items if isinstance(item, IntegerAttr)]
    return list(attribute.values) if isinstance(attribute, DenseArrayAttr) else None


def _modern(slot: AttributeSlot, attribute: Attribute) -> Attribute:
    if slot.kind in (DENSE_I32S, DENSE_I64S) and not isinstance(attribute, DenseArrayAttr):
        if (numbers := integers_in(attribute)) is not None:
            # A dynamic size was -1.
            return slot.kind.encode([DYNAMIC if n == -1 and slot.key in _SIZE_LISTS else n for n in numbers])
    elif slot.key == "iterator_types" and isinstance(attribute, ArrayAttr):
        words = [item.value for item in attribute.items if isinstance(item, StringAttr)]
        if len(words) == len(attribute.items) and set(words) <= {"parallel", "reduction"}:
            return slot.kind.encode(words)
    elif isinstance(attribute, DenseArrayAttr) and slot.kind.accepts(listed := array_of(I64).encode(attribute.values)):
        return listed
    return attribute


def upgrade_attributes(op: Op, reader: Reader) -> None:
    if "operand_segment_sizes" in op.attributes and (sizes := integers_in(op.attributes.pop("operand_segment_sizes"))):
        padding = [0] * (len(op.definition.operands.slots) - len(sizes))
        if op.definition.stores_segments:
            op.attributes[SEGMENTS] = DenseArrayAttr((*sizes, *padding), i32)
    for slot in op.definition.attributes:
        if (attribute := op.attributes.get(slot.key)) and not slot.kind.accepts(attribute):
            op.attributes[slot.key] = _modern(slot, attribute)


SPELLINGS.generic_upgrades.append(upgrade_attributes)

RENAMED_CASES.update(maxf="maximumf", minf="minimumf")
_ATOMIC_KINDS = (
    *("addf", "addi", "assign", "maximumf", "maxs", "maxu", "minimumf"),
    *("mins", "minu", "mulf", "muli", "ori", "andi"),
)
"""In the order in which they were numbered."""


def _store(op: Op, key: str, value: object) -> None:
    op.attributes |= {slot.key: slot.kind.encode(value) for slot in op.definition.attributes if slot.key == key}


def _renumber_atomic_kinds(function: Op, reader: Reader) -> None:
    """The numbers alone don't tell their age, but a generic function without properties is from MLIR 16 or before."""

    def word(number: int) -> str:
        if not 0 <= number < len(_ATOMIC_KINDS):
            raise reader.op_error(f"no atomic kind had the number {number}")
        return _ATOMIC_KINDS[number]

    for op in function.walk(Op) if isinstance(function, FunctionLike) else ():
        if op.name == "memref.atomic_rmw" and isinstance(kind := op.attributes.get("kind"), IntegerAttr):
            _store(op, "kind", word(kind.value))
        elif op.name == "affine.parallel" and (kinds := integers_in(op.attributes.get("reductions", UNIT))):
            _store(op, "reductions", list(map(word, kinds)))


SPELLINGS.generic_upgrades.append(_renumber_atomic_kinds)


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
