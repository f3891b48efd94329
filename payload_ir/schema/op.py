"""The base of declared ops."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

from payload_ir.ir.attributes import DenseArrayAttr
from payload_ir.ir.graph import Operation, Region, Value, types_of
from payload_ir.ir.location import UNKNOWN, Location
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import i32
from payload_ir.schema import slots
from payload_ir.schema.definition import SEGMENTS, Definition, Group
from payload_ir.schema.effects import Effect
from payload_ir.schema.slots import Arity, AttributeSlot, Slot


@dataclass_transform(
    kw_only_default=True,
    eq_default=False,
    field_specifiers=(
        slots.operand,
        slots.attribute,
        slots.successor,
        slots.result_of,
        slots.optional_result,
        slots.variadic_result,
    ),
)
class _Declared(Operation):
    """Tells type checkers that an op's fields are the keyword arguments of its constructor."""


class Op(_Declared):
    """A declared op. Its fields are slots, its traits and interfaces are further base classes.

        class AddI(Pure, name="arith.addi", syntax="$lhs `,` $rhs attr-dict `:` type($result)"):
            lhs: Value = operand(T)
            rhs: Value = operand(T)
            result: Value = result_of(T)

    `AddI(lhs=a, rhs=b)` builds one. Give `result_types` where the constraints don't imply them.
    """

    definition: ClassVar[Definition]
    syntax: ClassVar[str | None] = None
    registry_key: ClassVar[tuple[str, str]]
    _own_slots: ClassVar[dict[str, Slot]] = {}
    _segments: ClassVar[bool | None] = None

    if TYPE_CHECKING:  # what every constructor takes besides the op's own fields
        result_types: Sequence[Type] = ()
        attributes: dict[str, Attribute] = {}
        location: Location = UNKNOWN
    else:
        result_types = property(lambda self: types_of(self.results))

    def __init_subclass__(cls, *, name: str = "", syntax: str | None = None, segments: bool | None = None) -> None:
        """A class without a `name` is a base for others, which inherit its slots and syntax.

        `segments` says whether the op stores how many operands each slot has. By default it does where more than
        one slot is flexible; one that doesn't has equal shares, or overrides `operand_sizes`.
        """
        cls._own_slots = {field: slot for field, slot in vars(cls).items() if isinstance(slot, Slot)}
        if syntax is not None:
            cls.syntax = syntax
        if segments is not None:
            cls._segments = segments
        if name:
            cls.name, cls.registry_key = name, ("op", name)
            inherited = (vars(base).get("_own_slots", {}) for base in reversed(cls.__mro__))
            cls.definition = Definition({f: slot for own in inherited for f, slot in own.items()}, cls._segments)
            _install_fields(cls)

    if not TYPE_CHECKING:

        def __init__(self, *, result_types=None, attributes=(), location=UNKNOWN, **fields):
            self._construct(fields, result_types, dict(attributes), location)

    def _construct(
        self,
        fields: dict[str, Any],
        result_types: Sequence[Type] | None,
        attributes: dict[str, Attribute],
        location: Location,
    ) -> None:
        definition = self.definition
        if not fields.keys() <= definition.slots.keys():
            raise TypeError(f"{self.name} has no field '{min(fields.keys() - definition.slots.keys())}'")
        operands, attributes = self.encode_fields(fields, attributes)
        for slot in definition.regions.slots:
            if slot.arity is Arity.ONE and slot.field not in fields:
                fields[slot.field] = Region()
        regions = definition.regions.flatten(fields)[0] if definition.regions.slots else ()
        successors = definition.successors.flatten(fields)[0] if definition.successors.slots else ()
        if result_types is None:
            self.operands, self.attributes, self.location = tuple(operands), attributes, location
            result_types = self.infer_result_types() if definition.results.slots else ()
        self._assemble(operands, result_types, attributes, regions, successors, location)

    @classmethod
    def encode_fields(
        cls, fields: Mapping[str, Any], attributes: Mapping[str, Attribute]
    ) -> tuple[list[Value], dict[str, Attribute]]:
        """The flat operands, and `attributes` with the attribute fields applied."""
        definition = cls.definition
        encoded = {**definition.stored_defaults, **attributes}
        for slot in definition.attributes:
            if slot.field in fields:
                if (attr := slot.encode(fields[slot.field])) is None:
                    encoded.pop(slot.key, None)
                else:
                    encoded[slot.key] = attr
        operands, sizes = definition.operands.flatten(fields) if definition.operands.slots else ([], [])
        if definition.stores_segments:
            encoded[SEGMENTS] = DenseArrayAttr(tuple(sizes), i32)
        return operands, encoded

    def with_fields(self, **changes: Any) -> tuple[list[Value], dict[str, Attribute]]:
        """The operands and attributes that this op would have with some operand or attribute fields changed."""
        assert changes.keys() <= self.definition.slots.keys(), f"{self.name} lacks one of {list(changes)}"
        current = {slot.field: getattr(self, slot.field) for slot in self.definition.operands.slots}
        return self.encode_fields(current | changes, self.attributes)

    def infer_result_types(self) -> Sequence[Type]:
        """Override this where the constraints are not enough. It may use only operands and attributes."""
        definition = self.definition
        known: dict[str, Type | None] = {
            slot.field: value.type
            for slot in definition.operands.slots
            if isinstance(value := getattr(self, slot.field), Value)
        }
        for slot, rule in definition.result_rules:
            known[slot.field] = rule(known, self.attributes)
        inferred = [known.get(slot.field) for slot in definition.results.slots if slot.arity is Arity.ONE]
        if None in inferred:
            raise self.error("has a result whose type does not follow from its operands")
        return [type for type in inferred if type is not None]

    def operand_sizes(self) -> Sequence[int]:
        """How many operands each slot has."""
        definition = self.definition
        if not definition.stores_segments:
            return definition.operands.even_sizes(len(self.operands))
        stored = self.attributes.get(SEGMENTS)
        return stored.values if isinstance(stored, DenseArrayAttr) and stored.element is i32 else ()

    def result_sizes(self) -> Sequence[int]:
        """How many results each slot has."""
        return self.definition.results.even_sizes(len(self.results))

    def positions_of(self, field: str) -> range:
        """Where an operand field lies in `operands`."""
        index = self.definition.operands.fields.index(field)
        sizes = self.operand_sizes()
        return range(start := sum(sizes[:index]), start + sizes[index])

    @property
    def discardable_attributes(self) -> dict[str, Attribute]:
        return {key: attr for key, attr in self.attributes.items() if key not in self.definition.property_keys}

    def derived_attributes(self) -> Mapping[str, Attribute]:
        """What mlir-opt stores on the op although it follows from the rest. Only the generic form shows it."""
        return {}

    def effects(self) -> Sequence[Effect] | None:
        """What the op itself does to memory, leaving aside its regions; None if that is unknown."""
        definition = self.definition
        if not definition.has_slot_effects:
            return None
        values, effects = self.operands + self.results, []
        for access, position in definition.effects((*self.operand_sizes(), *self.result_sizes())):
            effects.append(Effect(access, values[position]))
        return effects

    def typed_values(self) -> list[tuple[slots.TypedSlot, Value]]:
        """Each operand and then each result, with its slot."""
        sizes = [*self.operand_sizes(), *self.result_sizes()]
        owners = [slot for slot, size in zip(self.definition.typed, sizes, strict=True) for _ in range(size)]
        return list(zip(owners, (*self.operands, *self.results), strict=True))

    def result_names(self) -> Sequence[str]:
        """SSA names for the first results. An empty one joins its result to the one before, as in `%name#1`."""
        hints: list[str] = []
        if self.definition.has_hints:
            for slot, size in zip(self.definition.results.slots, self.result_sizes(), strict=True):
                hints += [slot.hint, *[""] * size][:size]
        return hints

    def argument_names(self, region: Region) -> Sequence[str]:
        """SSA names for the first arguments of a region."""
        return ()

    def verify(self) -> None:
        """Raises `self.error(...)`. Slots are checked before, and each base's `verify` runs without `super()`."""

    def verify_regions(self) -> None:
        """Like `verify`, once the ops inside are known to be valid."""


def _install_fields(cls: type[Op]) -> None:
    definition = cls.definition
    lists: list[tuple[Group[Any], str, Callable[[Op], Sequence[int]]]] = [
        (definition.operands, "operands", cls.operand_sizes),
        (definition.results, "results", cls.result_sizes),
        (definition.regions, "regions", lambda op: definition.regions.even_sizes(len(op.regions))),
        (definition.successors, "successors", lambda op: definition.successors.even_sizes(len(op.successors))),
    ]
    for field in definition.slots:
        assert not hasattr(Op, field) and field != "name", f"{cls.name}: every op has '{field}'; rename the field"
    for group, storage, sizes in lists:
        for index, slot in enumerate(group.slots):
            setattr(cls, slot.field, property(_item_getter(group, index, attrgetter(storage), sizes)))
    for slot in definition.attributes:
        setattr(cls, slot.field, property(_attribute_getter(slot)))


def _item_getter(
    group: Group[Any], index: int, items: Callable[[Op], Sequence[Any]], sizes: Callable[[Op], Sequence[int]]
) -> Callable[[Op], Any]:
    arity = group.slots[index].arity
    if all(slot.arity is Arity.ONE for slot in group.slots[:index]):
        if arity is Arity.ONE:
            return lambda op: items(op)[index]
        if arity is Arity.VARIADIC and index == len(group.slots) - 1:
            return lambda op: items(op)[index:]

    def get(op: Op) -> Any:
        counts = sizes(op)
        start = sum(counts[:index])
        if arity is Arity.VARIADIC:
            return items(op)[start : start + counts[index]]
        return items(op)[start] if counts[index] else None

    return get


def _attribute_getter(slot: AttributeSlot) -> Callable[[Op], Any]:
    key, decode, absent = slot.key, slot.kind.decode, slot.absent_value
    return lambda op: absent if (attr := op.attributes.get(key)) is None else decode(attr)
