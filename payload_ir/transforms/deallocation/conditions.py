"""Conditions that are known only at run time, kept as formulas so that code is made only for those in use."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from payload_ir.ir.graph import Value


@dataclass(frozen=True)
class Flag:
    """Whether a receiver of a junction owns its buffer."""

    receiver: Value


@dataclass(frozen=True)
class Comparison:
    """Whether a buffer is part of the same allocation as another, or as a global."""

    buffer: Value
    other: Value | str
    same: bool


@dataclass(frozen=True)
class Combination:
    needs_all: bool
    parts: tuple[Condition, ...]


Condition = bool | Flag | Comparison | Combination


def all_of(parts: Iterable[Condition]) -> Condition:
    return _combine(True, parts)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _combine(False, parts)


def _combine(needs_all: bool, parts: Iterable[Condition]) -> Condition:
    open_parts = tuple(dict.fromkeys(part for part in parts if part is not needs_all))
    if (not needs_all) in open_parts:
        return not needs_all
    if len(open_parts) > 1:
        return Combination(needs_all, open_parts)
    return open_parts[0] if open_parts else needs_all
