"""Finds the tensors among the operands, results and block arguments of ops."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.types import AnyTensorType


def is_tensor(value: Value) -> bool:
    return isinstance(value.type, AnyTensorType)


def tensors(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if isinstance(value.type, AnyTensorType)]


def tensor_uses(op: Operation) -> list[Use]:
    return [Use(op, position) for position, value in enumerate(op.operands) if isinstance(value.type, AnyTensorType)]


def owner_of(value: Value) -> Operation:
    """The op that has the value as a result or as a block argument. The value must be in a module."""
    owner = value.definer
    assert owner is not None
    return owner
