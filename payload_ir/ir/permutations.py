"""Permutations, as lists of the positions from which each item comes."""

from __future__ import annotations

from collections.abc import Sequence


def is_permutation(order: Sequence[int]) -> bool:
    return sorted(order) == list(range(len(order)))


def inverse(permutation: Sequence[int]) -> list[int]:
    return sorted(range(len(permutation)), key=permutation.__getitem__)
