"""Where elements lie in the row-major order of a static shape."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product


def linear_position(position: Sequence[int], shape: Sequence[int]) -> int:
    """Of the first element at a position, which may be shorter than the shape."""
    linear = 0
    for dim, size in enumerate(shape):
        linear = linear * size + (position[dim] if dim < len(position) else 0)
    return linear


def position_at(linear: int, shape: Sequence[int]) -> list[int]:
    position = []
    for size in reversed(shape):
        linear, index = divmod(linear, size)
        position.append(index)
    return position[::-1]


def window_positions(shape: Sequence[int], offsets: Sequence[int], sizes: Sequence[int]) -> list[int]:
    """The linear positions of a slice. Dimensions past the offsets start at 0."""
    starts = [*offsets, *[0] * (len(shape) - len(offsets))]
    ranges = [range(start, start + size) for start, size in zip(starts, sizes, strict=True)]
    return [linear_position(position, shape) for position in product(*ranges)]
