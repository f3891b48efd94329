"""Transposes of small matrices in shuffles that are each one x86 instruction.

Those instructions work on groups of four 32-bit lanes: either inside every group alike, or on whole groups.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Builder

_GROUP = 4

# Lanes of one group. 0 to 3 are the first operand's, and 4 to 7 the second's.
_UNPACK_LANES = (0, 4, 1, 5), (2, 6, 3, 7)
_UNPACK_PAIRS = (0, 1, 4, 5), (2, 3, 6, 7)
_INNER_PAIRS = 2, 3, 4, 5
_BLEND_HIGH, _BLEND_LOW = (0, 1, 6, 7), (4, 5, 2, 3)


def _shuffle(builder: Builder, first: Value, second: Value, mask: Iterable[int]) -> Value:
    return builder.value(vector.Shuffle(first=first, second=second, mask=list(mask)))


def _within_groups(builder: Builder, first: Value, second: Value, lanes: Sequence[int]) -> Value:
    (width,) = first.type_as(VectorType).shape
    mask = (start + lane % _GROUP + lane // _GROUP * width for start in range(0, width, _GROUP) for lane in lanes)
    return _shuffle(builder, first, second, mask)


def _unpack_lanes(builder: Builder, rows: Sequence[Value]) -> list[Value]:
    pairs = zip(rows[::2], rows[1::2], strict=True)
    return [_within_groups(builder, *pair, lanes) for pair in pairs for lanes in _UNPACK_LANES]


def _two_apart(rows: Sequence[Value]) -> list[tuple[Value, Value]]:
    return [(rows[at], rows[at + 2]) for at in range(len(rows)) if at % _GROUP < 2]


def _transpose_groups(builder: Builder, rows: Sequence[Value]) -> list[Value]:
    """Transposes each 4x4 block where it is."""
    pairs = _two_apart(_unpack_lanes(builder, rows))
    return [_within_groups(builder, *pair, lanes) for pair in pairs for lanes in _UNPACK_PAIRS]


def _sort_groups(builder: Builder, firsts: Sequence[Value], seconds: Sequence[Value]) -> list[Value]:
    """The even groups of each pair of rows, and then the odd ones."""
    (width,) = firsts[0].type_as(VectorType).shape
    return [
        _shuffle(builder, *pair, (lane for lane in range(2 * width) if lane // _GROUP % 2 == parity))
        for parity, pair in product((0, 1), zip(firsts, seconds, strict=True))
    ]


def transpose_4x8(builder: Builder, rows: Sequence[Value]) -> list[Value]:
    """Each row of the result holds two of the transposed matrix."""
    rows = _transpose_groups(builder, rows)
    return _sort_groups(builder, rows[::2], rows[1::2])


def transpose_8x8(builder: Builder, rows: Sequence[Value]) -> list[Value]:
    """Half of the second round are blends, which more of a processor's ports can run than shuffles."""
    pairs = _two_apart(_unpack_lanes(builder, rows))
    inner = [_within_groups(builder, *pair, _INNER_PAIRS) for pair in pairs]
    rows = [
        _within_groups(builder, row, middle, lanes)
        for pair, middle in zip(pairs, inner, strict=True)
        for row, lanes in zip(pair, (_BLEND_HIGH, _BLEND_LOW), strict=True)
    ]
    return _sort_groups(builder, rows[:4], rows[4:])


def transpose_16x16(builder: Builder, rows: Sequence[Value]) -> list[Value]:
    rows = _transpose_groups(builder, rows)
    upper, lower = _sort_groups(builder, rows[:4], rows[4:8]), _sort_groups(builder, rows[8:12], rows[12:])
    return _sort_groups(builder, upper, lower)
