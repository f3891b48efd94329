"""What is known of one kind of op from its declaration: where its fields lie and which types follow from which."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, Generic, TypeVar

from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.caching import cached_property
from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema.constraints import Derived, Exactly, SameType
from payload_ir.schema.effects import Access
from payload_ir.schema.slots import (
    Arity,
    AttributeSlot,
    OperandSlot,
    RegionSlot,
    ResultSlot,
    Slot,
    SuccessorSlot,
    TypedSlot,
)

_Slot = TypeVar("_Slot", bound=Slot)

_ONE, _VARIADIC = Arity.ONE, Arity.VARIADIC  # an enum's members are slow to look up

SEGMENTS = "operandSegmentSizes"

TypeRule = Callable[[Mapping[str, Any], Mapping[str, Attribute]], Type | None]
"""Gives a field's type from the types of other fields and from the op's attributes."""


class Group(Generic[_Slot]):
    """The slots that share one flat list of an op, such as its operands."""

    def __init__(self, kind: type[_Slot], slots: Iterable[Slot]) -> None:
        self.slots = [slot for slot in slots if isinstance(slot, kind)]
        self.fields = [slot.field for slot in self.slots]
        self.flexible = sum(slot.arity is not Arity.ONE for slot in self.slots)
        self.fixed = len(self.slots) - self.flexible
        self._even_sizes: dict[int, tuple[int, ...]] = {}

    def even_sizes(self, total: int) -> tuple[int, ...]:
        """How many items each slot has, if the flexible ones have equal shares."""
        if total not in self._even_sizes:
            share = (total - self.fixed) // self.flexible if self.flexible else 0
            self._even_sizes[total] = tuple([1 if slot.arity is Arity.ONE else share for slot in self.slots])
        return self._even_sizes[total]

    def flatten(self, fields: Mapping[str, Any]) -> tuple[list[Any], list[int]]:
        """The flat list, and how many items each slot gave."""
        items: list[Any] = []
        sizes = []
        for slot in self.slots:
            given, before = fields.get(slot.field), len(items)
            if given is None:
                if slot.arity is _ONE:
                    raise TypeError(f"the field '{slot.field}' is missing")
            elif slot.arity is _VARIADIC:
                items += given
            else:
                items.append(given)
            sizes.append(len(items) - before)
        return items, sizes


class Definition:
    def __init__(self, slots: Mapping[str, Slot], segments: bool | None) -> None:
        self.slots = slots
        self.operands = Group(OperandSlot, slots.values())
        self.results = Group(ResultSlot, slots.values())
        self.regions = Group(RegionSlot, slots.values())
        self.successors = Group(SuccessorSlot, slots.values())
        self.attributes = Group(AttributeSlot, slots.values()).slots
        self.stores_segments = self.operands.flexible > 1 if segments is None else segments
        self._effects: dict[tuple[int, ...], list[tuple[Access, int]]] = {}
        self.typed: list[TypedSlot] = [*self.operands.slots, *self.results.slots]

    @cached_property
    def property_keys(self) -> frozenset[str]:
        """The attributes that the generic form prints between `<{` and `}>`."""
        return frozenset([slot.key for slot in self.attributes] + [SEGMENTS] * self.stores_segments)

    @cached_property
    def stored_defaults(self) -> dict[str, Attribute]:
        return {slot.key: slot.default for slot in self.attributes if slot.stores_default and slot.default}

    @cached_property
    def defaults(self) -> dict[str, Attribute]:
        return {slot.key: slot.default for slot in self.attributes if slot.default}

    @cached_property
    def has_slot_effects(self) -> bool:
        return any(slot.effect for slot in self.typed)

    def effects(self, sizes: tuple[int, ...]) -> list[tuple[Access, int]]:
        """For slots of these sizes, each effect and the position of its value among the operands and results."""
        if sizes not in self._effects:
            owners = [slot for slot, size in zip(self.typed, sizes, strict=True) for _ in range(size)]
            self._effects[sizes] = [(slot.effect, position) for position, slot in enumerate(owners) if slot.effect]
        return self._effects[sizes]

    @cached_property
    def has_hints(self) -> bool:
        return any(slot.hint for slot in self.results.slots)

    @cached_property
    def result_rules(self) -> list[tuple[TypedSlot, TypeRule]]:
        """How result types follow from operands and attributes, for those that do."""
        return self.type_rules(slot.field for slot in self.operands.slots)

    @cached_property
    def relations(self) -> dict[TypedSlot, TypeRule]:
        """For each slot whose type has to agree with another field, what it must be."""
        fields = [slot.field for slot in self.typed]
        related = (slot for slot in self.typed if not isinstance(slot.constraint, Exactly))
        return {slot: rule for slot in related if (rule := self.rule_for(slot, fields))}

    def type_rules(self, known_fields: Iterable[str]) -> list[tuple[TypedSlot, TypeRule]]:
        """A rule for each further slot whose type follows from the known ones, in an order that works."""
        known, rules = set(known_fields), []
        for _ in self.typed:
            for slot in self.typed:
                if slot.field not in known and (rule := self.rule_for(slot, known)):
                    known.add(slot.field)
                    rules.append((slot, rule))
        return rules

    def rule_for(self, slot: TypedSlot, known: Container[str]) -> TypeRule | None:
        constraint = slot.constraint
        if isinstance(constraint, Exactly):
            return lambda types, attributes: constraint.type
        if isinstance(constraint, SameType):
            peers = (peer for peer in self.typed if peer.constraint is constraint and peer.arity is Arity.ONE)
            if source := next((peer.field for peer in peers if peer.field in known), None):
                return lambda types, attributes: types.get(source)
        if isinstance(constraint, Derived):
            origin = self.slots[constraint.field]
            if isinstance(origin, AttributeSlot):
                return lambda types, attributes: (
                    constraint.derive(attr.type) if isinstance(attr := attributes.get(origin.key), TypedAttr) else None
                )
            if origin.field in known:
                return lambda types, attributes: (type := types.get(origin.field)) and constraint.derive(type)
        return None
