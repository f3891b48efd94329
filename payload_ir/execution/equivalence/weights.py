"""Seeded numbers for the weights that a file leaves out, as in `dense_resource<__elided__>`."""

from __future__ import annotations

from typing import TypeGuard, TypeVar

import numpy as np

from payload_ir.execution.equivalence.referents import copied_apart, with_referents
from payload_ir.execution.machine.cells import encode
from payload_ir.ir.elements import DenseElementsAttr, DenseResourceAttr, number_size, number_type
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import FloatType

_Function = TypeVar("_Function", bound=Operation)


def with_weights_filled(function: _Function, seed: int) -> _Function:
    """A copy with numbers for its missing weights, or the function itself if none is missing.

    The numbers depend on the weight's name and type, so two versions of a function get the same.
    """
    definitions = with_referents(function)
    if not any(_is_elided(it) for each in definitions for op in each.walk() for it in op.attributes.values()):
        return function
    copies = copied_apart(definitions)
    for op in (op for copy in copies for op in copy.walk()):
        op.attributes.update({name: _filled(it, seed) for name, it in op.attributes.items() if _is_elided(it)})
    assert isinstance(copies[0], type(function))
    return copies[0]


def _is_elided(attribute: Attribute) -> TypeGuard[DenseResourceAttr]:
    if not isinstance(attribute, DenseResourceAttr) or attribute.resource.data is not None:
        return False
    return (number := number_type(attribute.type.element)) is not None and number_size(number) in (1, 2, 4, 8)


def _filled(attribute: DenseResourceAttr, seed: int) -> DenseElementsAttr:
    """Floats are small, so that many layers do not overflow. A vector may hold variances, and integers be indices."""
    type, number = attribute.type, number_type(attribute.type.element)
    assert number is not None
    random = np.random.default_rng([seed % (1 << 64), *attribute.resource.name.encode(errors="replace")])
    low, high, unit = (0, 1, 1) if not isinstance(number, FloatType) else (1, 8, 8) if type.rank < 2 else (-4, 4, 64)
    numbers = random.integers(
        low, high, type.element_count * (1 if number is type.element else 2), np.int8, endpoint=True
    )
    return DenseElementsAttr(type, encode(numbers / np.float32(unit) if unit > 1 else numbers, number).tobytes())
