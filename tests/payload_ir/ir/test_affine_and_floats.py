"""Affine expressions keep their value when simplified, and floats round as other implementations do."""

import random
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from payload_ir.ir.affine import AffineBinary, AffineConstant, AffineKind, AffineMap, combine, dim_exprs, symbol_exprs
from payload_ir.ir.affine_simplify import simplify
from payload_ir.ir.floats import FLOAT_FORMATS
from payload_ir.ir.types import DYNAMIC, StridedLayout

d0, d1, d2 = dim_exprs(3)
s0, s1 = symbol_exprs(2)


def random_expr(rng, depth):
    """The same expression twice: as written, and as the operators simplify it."""
    if depth == 0 or rng.random() < 0.15:
        return (rng.choice([d0, d1, s0, s1, AffineConstant(rng.randint(-4, 8))]),) * 2
    kind = rng.choice([AffineKind.ADD, AffineKind.ADD, *AffineKind])
    factors = [s0, s1, *map(AffineConstant, [1, 2, 4, 6] + [-1, -4] * (kind == AffineKind.MUL))]
    lhs = random_expr(rng, depth - 1)
    rhs = random_expr(rng, depth - 1) if kind == AffineKind.ADD else (rng.choice(factors),) * 2
    return AffineBinary(kind, lhs[0], rhs[0]), combine(kind, lhs[1], rhs[1])


def test_simplifying_keeps_the_value():
    rng = random.Random(0)
    for _ in range(3000):
        written, built = random_expr(rng, 4)
        point = [rng.randint(-30, 30) for _ in range(2)], [rng.randint(1, 7) for _ in range(2)]
        assert written.evaluate(*point) == built.evaluate(*point) == simplify(built).evaluate(*point), written


def test_like_terms_are_collected():
    assert str(simplify((d1 + d0) * 2 - d1 + (d0 * 2 + 2) // 4)) == "d0 * 2 + d1 + (d0 + 1) floordiv 2"
    assert simplify((d0 * s0 + s0) % s0) is AffineConstant(0)
    assert str(simplify(d0 * s0 + d0 // s0)) == "d0 * s0 + d0 floordiv s0"


def test_composition_puts_the_outer_symbols_first():
    assert AffineMap.of(1, 1, [d0 + s0]).compose(AffineMap.of(2, 1, [d1 * s0])) is AffineMap.of(2, 2, [d1 * s1 + s0])


def test_inverse_permutation():
    rotation = AffineMap.permutation([1, 2, 0])
    assert rotation.inverse_permutation().compose(rotation).is_identity
    assert AffineMap.of(3, 0, [d2, d0]).inverse_permutation() is None


def test_a_linear_layout_has_strides():
    assert AffineMap.of(2, 1, [(d0 * s0 + d1) * 2 + 5]).strided((4, 4)) is StridedLayout((DYNAMIC, 2), 5)
    assert AffineMap.of(1, 0, [d0 // 2]).strided((4,)) is None


@pytest.mark.parametrize(
    "keyword", [keyword for keyword, format in FLOAT_FORMATS.items() if format.width <= 8 and format.is_signed]
)
def test_small_floats_agree_with_ml_dtypes(keyword):
    format = FLOAT_FORMATS[keyword]
    dtype = getattr(ml_dtypes, f"float{keyword[1]}_{keyword[2:].lower()}")
    patterns = np.arange(2**format.width, dtype=np.uint8)
    values = patterns.view(dtype).astype(np.float32)
    np.testing.assert_array_equal([format.decode(int(bits)) for bits in patterns], values)
    finite = np.unique(values[np.isfinite(values)])
    between = np.concatenate([finite[:-1] + np.diff(finite) * np.float32(part) for part in (0.25, 0.5, 0.75)])
    assert [format.encode(float(value)) for value in between] == between.astype(dtype).view(np.uint8).tolist()


def test_a_fraction_is_rounded_once():
    just_above_a_tie = 1 + Fraction(1, 2**24) + Fraction(1, 2**80)
    assert FLOAT_FORMATS["f32"].encode(just_above_a_tie) == 0x3F800001
