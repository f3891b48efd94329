"""Offsets, sizes and strides, each of which is either a number or an SSA value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.schema.traits import constant_of

Mixed = int | Value
"""MLIR's `OpFoldResult`. `transforms.building.affine` computes with it."""


def merge_mixed(static: Iterable[int], dynamic: Iterable[Value]) -> list[Mixed]:
    """Fills each DYNAMIC entry with the next value."""
    values = iter(dynamic)
    return [next(values) if number == DYNAMIC else number for number in static]


def split_mixed(items: Iterable[Mixed]) -> tuple[tuple[int, ...], list[Value]]:
    """The static list and the dynamic values, as ops store them."""
    items = list(items)
    return tuple(i if isinstance(i, int) else DYNAMIC for i in items), [i for i in items if isinstance(i, Value)]


def constant_int(item: Mixed) -> int | None:
    """The number, or that of a constant value: MLIR's `getConstantIntValue`."""
    if isinstance(item, int):
        return item
    constant = constant_of(item)
    return constant.value if isinstance(constant, IntegerAttr) else None


def folded(item: Mixed) -> Mixed:
    """A number in place of a constant value, so that `==` compares what is known: MLIR's `getAsOpFoldResult`."""
    number = constant_int(item)
    return item if number is None else number


def verify_mixed(op: Operation, noun: str, static: Sequence[int], dynamic: Sequence[Value], count: int) -> None:
    """There must be `count` entries, and a value for each that is dynamic."""
    if len(static) != count:
        raise op.error(f"expected {count} {noun} values, got {len(static)}")
    if static.count(DYNAMIC) != len(dynamic):
        raise op.error(f"expected {static.count(DYNAMIC)} dynamic {noun} values, got {len(dynamic)}")
