"""Checks an op against its slots: counts, attribute kinds and types."""

from __future__ import annotations

from collections.abc import Container, Sequence, Sized
from typing import Any

from payload_ir.ir.graph import OpResult, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import ShapedType
from payload_ir.schema.constraints import Derived
from payload_ir.schema.definition import SEGMENTS, Group
from payload_ir.schema.op import Op
from payload_ir.schema.slots import Arity, ResultSlot, TypedSlot


def check_attributes(op: Op) -> None:
    for slot in op.definition.attributes:
        attr = op.attributes.get(slot.key)
        if attr is None:
            if slot.arity is Arity.ONE:
                raise op.error(f"requires attribute '{slot.key}'")
        elif not slot.kind.accepts(attr):
            raise op.error(f"attribute '{slot.key}' failed to satisfy constraint: {slot.kind.description}")


def check_slots(op: Op) -> None:
    """After this, reading any field of the op is safe."""
    definition = op.definition
    _check_count(op, definition.regions, op.regions, "region")
    check_attributes(op)
    _check_count(op, definition.successors, op.successors, "successor")
    _check_count(op, definition.results, op.results, "result")
    _check_count(op, definition.operands, op.operands, "operand")
    if definition.stores_segments and len(op.operand_sizes()) != len(definition.operands.slots):
        raise op.error(f"requires '{SEGMENTS}', an i32 array of {len(definition.operands.slots)} elements")
    if definition.operands.flexible or definition.stores_segments:
        _check_sizes(op, definition.operands, op.operand_sizes(), len(op.operands), "operand")
    if definition.results.flexible:
        _check_sizes(op, definition.results, op.result_sizes(), len(op.results), "result")
    if definition.typed:
        _check_types(op)


def check_result_kind(value: Value, wanted: Type) -> None:
    """Where a use wants a shaped type and the definition states a kind that its op never gives, that is the slip."""
    op = value.producer
    if isinstance(op, Op) and isinstance(wanted, ShapedType) and type(wanted) is not type(value.type):
        allowed = [slot.constraint for slot in op.definition.results.slots]
        if len(allowed) == 1 and allowed[0].accepts(wanted) and not allowed[0].accepts(value.type):
            raise op.error(
                f"invalid kind of type specified: expected {allowed[0].description}, but found '{value.type}'"
            )


def check_block_counts(op: Op) -> None:
    group = op.definition.regions
    for index, region in enumerate(op.regions):
        if (count := len(region.blocks)) == 1:
            continue
        sizes = group.even_sizes(len(op.regions))
        slot = [slot for slot, size in zip(group.slots, sizes, strict=True) for _ in range(size)][index]
        if slot.blocks == "one" or (slot.blocks == "at most one" and count > 1):
            raise op.error(f"region #{index} ('{slot.field}') must have {slot.blocks} block, but has {count}")


def _check_count(op: Op, group: Group[Any], items: Sized, noun: str) -> None:
    if len(items) < group.fixed or (len(items) > group.fixed and not group.flexible):
        raise op.error(f"expected {group.fixed}{' or more' * bool(group.flexible)} {noun}s, but found {len(items)}")


def _check_sizes(op: Op, group: Group[Any], sizes: Sequence[int], total: int, noun: str) -> None:
    if sum(sizes) != total:
        raise op.error(f"{noun} count ({total}) does not match the sizes of its {noun} groups ({sum(sizes)})")
    for slot, size in zip(group.slots, sizes, strict=True):
        if size < (slot.arity is Arity.ONE) or (size > 1 and slot.arity is not Arity.VARIADIC):
            raise op.error(f"cannot have {size} values for the {noun} '{slot.field}'")


def _has_origin(op: Op, slot: TypedSlot, present: Container[str]) -> bool:
    """A type that follows from an optional operand is free where that is absent."""
    return op.definition.rule_for(slot, present) is not None


def _check_types(op: Op) -> None:
    pairs = op.typed_values()
    for position, (slot, value) in enumerate(pairs):
        if not slot.constraint.accepts(value.type):
            is_result = isinstance(slot, ResultSlot) and isinstance(value, OpResult)
            subject = f"result #{value.position}" if is_result else f"operand #{position}"
            variadic = "variadic of " * (slot.arity is Arity.VARIADIC)
            raise op.error(f"{subject} must be {variadic}{slot.constraint.description}, but got '{value.type}'")
    types = {slot.field: value.type for slot, value in pairs}
    for slot, value in pairs:
        rule = op.definition.relations.get(slot)
        if rule and rule(types, op.attributes) is not value.type and _has_origin(op, slot, types):
            if isinstance(slot.constraint, Derived):
                raise op.error(f"failed to verify that '{slot.field}' {slot.constraint.relation}")
            peers = ", ".join(peer.field for peer in op.definition.typed if peer.constraint is slot.constraint)
            raise op.error(f"requires the same type for all of {{{peers}}}")
