"""Affine expressions. The operators simplify as they build, by the same local rules as MLIR's, so both print alike."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from math import gcd

from payload_ir.ir.caching import cached_property
from payload_ir.ir.terms import Interned


class AffineKind(StrEnum):
    ADD = "+"
    MUL = "*"
    MOD = "mod"
    FLOORDIV = "floordiv"
    CEILDIV = "ceildiv"


ADD, MUL, MOD, FLOORDIV, CEILDIV = AffineKind


class AffineExpr(Interned):
    """`+`, `-`, `*`, `//`, `%` and `ceildiv` take expressions or Python integers."""

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_expr(other)
        return _simplify_sum(self, rhs) or AffineBinary(ADD, *_in_canonical_order(self, rhs))

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_expr(other)
        return _simplify_product(self, rhs) or AffineBinary(MUL, *_in_canonical_order(self, rhs))

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_expr(other)
        return _simplify_quotient(FLOORDIV, self, rhs.constant) or AffineBinary(FLOORDIV, self, rhs)

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_expr(other)
        return _simplify_quotient(CEILDIV, self, rhs.constant) or AffineBinary(CEILDIV, self, rhs)

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_expr(other)
        return _simplify_remainder(self, rhs.constant) or AffineBinary(MOD, self, rhs)

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -other

    def __radd__(self, other: int) -> AffineExpr:
        return self + other

    def __rmul__(self, other: int) -> AffineExpr:
        return self * other

    def __rsub__(self, other: int) -> AffineExpr:
        return -self + other

    @property
    def constant(self) -> int | None:
        """The value, if this is a constant."""
        return None

    @property
    def depth(self) -> int:
        return 0

    @property
    def is_symbolic(self) -> bool:
        """Whether it is made of symbols and constants alone."""
        return True

    @property
    def is_pure_affine(self) -> bool:
        """Whether it multiplies and divides by constants alone."""
        return True

    @property
    def never_decreases(self) -> bool:
        """Whether it plainly grows, or stays the same, as any identifier grows."""
        return all(
            part.kind == AffineKind.ADD or (part.kind != AffineKind.MOD and (part.rhs.constant or 0) > 0)
            for part in self.walk()
            if isinstance(part, AffineBinary)
        )

    @property
    def largest_known_divisor(self) -> int:
        return 1

    @cached_property
    def used_dims(self) -> frozenset[int]:
        return frozenset(part.position for part in self.walk() if isinstance(part, AffineDim))

    @cached_property
    def used_symbols(self) -> frozenset[int]:
        return frozenset(part.position for part in self.walk() if isinstance(part, AffineSymbol))

    def walk(self) -> Iterator[AffineExpr]:
        """Every subexpression, operands first."""
        yield self

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        """Raises ZeroDivisionError for a divisor of zero."""
        raise NotImplementedError

    def substitute(self, dims: Sequence[AffineExpr] = (), symbols: Sequence[AffineExpr] = ()) -> AffineExpr:
        """Replaces dimensions and symbols by position. Those past the end of a list stay."""
        return self

    def rewrite(self, replacements: Mapping[AffineExpr, AffineExpr]) -> AffineExpr:
        """Replaces whole subexpressions, outermost first."""
        return replacements.get(self, self)

    def print(self, dims: Sequence[str] | None = None, symbols: Sequence[str] | None = None) -> str:
        """The text, with the given names in place of `d0` and `s0`."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.print()

    def __repr__(self) -> str:
        return f"<AffineExpr {self}>"


class AffineConstant(AffineExpr):
    value: int

    @property
    def constant(self) -> int:
        return self.value

    @property
    def largest_known_divisor(self) -> int:
        return abs(self.value)

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return self.value

    def print(self, dims: Sequence[str] | None = None, symbols: Sequence[str] | None = None) -> str:
        return str(self.value)


class AffineDim(AffineExpr):
    position: int

    @property
    def is_symbolic(self) -> bool:
        return False

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return dims[self.position]

    def substitute(self, dims: Sequence[AffineExpr] = (), symbols: Sequence[AffineExpr] = ()) -> AffineExpr:
        return dims[self.position] if self.position < len(dims) else self

    def print(self, dims: Sequence[str] | None = None, symbols: Sequence[str] | None = None) -> str:
        return f"d{self.position}" if dims is None else dims[self.position]


class AffineSymbol(AffineExpr):
    position: int

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return symbols[self.position]

    def substitute(self, dims: Sequence[AffineExpr] = (), symbols: Sequence[AffineExpr] = ()) -> AffineExpr:
        return symbols[self.position] if self.position < len(symbols) else self

    def print(self, dims: Sequence[str] | None = None, symbols: Sequence[str] | None = None) -> str:
        return f"s{self.position}" if symbols is None else symbols[self.position]


class AffineBinary(AffineExpr):
    """Calling the class builds exactly this node; `combine` and the operators simplify."""

    kind: AffineKind
    lhs: AffineExpr
    rhs: AffineExpr

    @cached_property
    def depth(self) -> int:
        return 1 + max(self.lhs.depth, self.rhs.depth)

    @cached_property
    def is_symbolic(self) -> bool:
        return self.lhs.is_symbolic and self.rhs.is_symbolic

    @cached_property
    def is_pure_affine(self) -> bool:
        linear = (
            self.kind == ADD or self.rhs.constant is not None or (self.kind == MUL and self.lhs.constant is not None)
        )
        return linear and self.lhs.is_pure_affine and self.rhs.is_pure_affine

    @cached_property
    def largest_known_divisor(self) -> int:
        left, right = self.lhs.largest_known_divisor, self.rhs.largest_known_divisor
        if self.kind in (FLOORDIV, CEILDIV):
            return left // right if self.rhs.constant and left % right == 0 else 1
        return left * right if self.kind == MUL else gcd(left, right)

    def walk(self) -> Iterator[AffineExpr]:
        yield from self.lhs.walk()
        yield from self.rhs.walk()
        yield self

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return _ON_INTEGERS[self.kind](self.lhs.evaluate(dims, symbols), self.rhs.evaluate(dims, symbols))

    def substitute(self, dims: Sequence[AffineExpr] = (), symbols: Sequence[AffineExpr] = ()) -> AffineExpr:
        return self._with_operands(self.lhs.substitute(dims, symbols), self.rhs.substitute(dims, symbols))

    def rewrite(self, replacements: Mapping[AffineExpr, AffineExpr]) -> AffineExpr:
        return replacements.get(self) or self._with_operands(
            self.lhs.rewrite(replacements), self.rhs.rewrite(replacements)
        )

    def _with_operands(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return self if lhs is self.lhs and rhs is self.rhs else combine(self.kind, lhs, rhs)

    def print(self, dims: Sequence[str] | None = None, symbols: Sequence[str] | None = None) -> str:
        def tight(operand: AffineExpr) -> str:
            text = operand.print(dims, symbols)
            return f"({text})" if isinstance(operand, AffineBinary) else text

        if self.kind == MUL and self.rhs.constant == -1:
            return f"-{tight(self.lhs)}"
        if self.kind != ADD:
            return f"{tight(self.lhs)} {self.kind} {tight(self.rhs)}"
        left = self.lhs.print(dims, symbols)
        term, factor = _split_constant(self.rhs, MUL) or (self.rhs, 1)
        if factor == -1:
            return f"{left} - {tight(term) if _operands(term, ADD) else term.print(dims, symbols)}"
        if factor < -1:
            return f"{left} - {tight(term)} * {-factor}"
        if (constant := self.rhs.constant) and constant < 0:
            return f"{left} - {-constant}"
        return f"{left} + {self.rhs.print(dims, symbols)}"


_ON_INTEGERS: dict[AffineKind, Callable[[int, int], int]] = {
    ADD: operator.add,
    MUL: operator.mul,
    MOD: operator.mod,
    FLOORDIV: operator.floordiv,
    CEILDIV: lambda lhs, rhs: -(-lhs // rhs),
}
_ON_EXPRS: dict[AffineKind, Callable[[AffineExpr, AffineExpr], AffineExpr]] = {
    ADD: operator.add,
    MUL: operator.mul,
    MOD: operator.mod,
    FLOORDIV: operator.floordiv,
    CEILDIV: AffineExpr.ceildiv,
}


def as_expr(value: AffineExpr | int) -> AffineExpr:
    return value if isinstance(value, AffineExpr) else AffineConstant(value)


def combine(kind: AffineKind, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """Applies the operator of the given kind."""
    return _ON_EXPRS[kind](lhs, rhs)


def _operands(expr: AffineExpr, kind: AffineKind) -> tuple[AffineExpr, AffineExpr] | None:
    return (expr.lhs, expr.rhs) if isinstance(expr, AffineBinary) and expr.kind == kind else None


def _split_constant(expr: AffineExpr, kind: AffineKind) -> tuple[AffineExpr, int] | None:
    """The `e` and `c` of `e <kind> c`."""
    if isinstance(expr, AffineBinary) and expr.kind == kind and isinstance(expr.rhs, AffineConstant):
        return expr.lhs, expr.rhs.value
    return None


def _fits(value: int) -> bool:
    return -(2**63) <= value < 2**63


def _fold(kind: AffineKind, lhs: int, rhs: int) -> AffineExpr | None:
    """A result that would overflow 64 bits stays unfolded."""
    value = _ON_INTEGERS[kind](lhs, rhs)
    return AffineConstant(value) if _fits(value) else None


def _in_canonical_order(lhs: AffineExpr, rhs: AffineExpr) -> tuple[AffineExpr, AffineExpr]:
    """Two bare identifiers go dimensions first, then by position."""
    if isinstance(lhs, AffineDim | AffineSymbol) and isinstance(rhs, AffineDim | AffineSymbol):
        return (rhs, lhs) if (rhs.is_symbolic, rhs.position) < (lhs.is_symbolic, lhs.position) else (lhs, rhs)
    return lhs, rhs


def _simplify_sum(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if lhs.constant is not None and rhs.constant is not None:
        return _fold(ADD, lhs.constant, rhs.constant)
    if lhs.constant is not None or (lhs.is_symbolic and not rhs.is_symbolic):
        return rhs + lhs
    if rhs.constant == 0:
        return lhs
    shifted = _split_constant(lhs, ADD)
    if shifted and rhs.constant is not None:
        return shifted[0] + (shifted[1] + rhs.constant) if _fits(shifted[1] + rhs.constant) else None
    left, left_factor = _split_constant(lhs, MUL) or (lhs, 1)
    right, right_factor = _split_constant(rhs, MUL) or (rhs, 1)
    if left is right and _fits(left_factor + right_factor):
        return left * (left_factor + right_factor)
    if shifted:
        return shifted[0] + rhs + shifted[1]
    return _sum_as_remainder(lhs, right, right_factor) if right is not rhs else None


def _sum_as_remainder(lhs: AffineExpr, term: AffineExpr, factor: int) -> AffineExpr | None:
    """Recognises `lhs + term * factor` as `e - (e floordiv q) * q`."""
    if factor == -1 and (product := _operands(term, MUL)):
        return lhs % product[1] if _operands(product[0], FLOORDIV) == (lhs, product[1]) else None
    if not _operands(term, FLOORDIV):
        return None
    if factor < 0 and _split_constant(term, FLOORDIV) == (lhs, -factor):
        return lhs % -factor
    if (addends := _operands(lhs, ADD)) and (tail := _simplify_sum(addends[1], term * factor)):
        return addends[0] + tail
    return None


def _simplify_product(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if lhs.constant is not None and rhs.constant is not None:
        return _fold(MUL, lhs.constant, rhs.constant)
    if not lhs.is_symbolic and not rhs.is_symbolic:
        return None
    if not rhs.is_symbolic or lhs.constant is not None:
        return rhs * lhs
    if rhs.constant in (0, 1):
        return lhs if rhs.constant else rhs
    if scaled := _split_constant(lhs, MUL):
        term, factor = scaled
        if rhs.constant is None:
            return term * rhs * factor
        return term * (factor * rhs.constant) if _fits(factor * rhs.constant) else None
    return None


def _simplify_quotient(kind: AffineKind, lhs: AffineExpr, divisor: int | None) -> AffineExpr | None:
    if not divisor:
        return None
    if lhs.constant is not None:
        return _fold(kind, lhs.constant, divisor)
    if divisor == 1:
        return lhs
    if (scaled := _split_constant(lhs, MUL)) and scaled[1] % divisor == 0:
        return scaled[0] * (scaled[1] // divisor)
    addends = _operands(lhs, ADD) if kind == FLOORDIV else None
    if addends and any(addend.largest_known_divisor % divisor == 0 for addend in addends):
        return addends[0] // divisor + addends[1] // divisor
    return None


def _simplify_remainder(lhs: AffineExpr, modulus: int | None) -> AffineExpr | None:
    if modulus is None or modulus < 1:
        return None
    if lhs.constant is not None:
        return AffineConstant(lhs.constant % modulus)
    if lhs.largest_known_divisor % modulus == 0:
        return AffineConstant(0)
    if addends := _operands(lhs, ADD):
        for multiple, rest in (addends, addends[::-1]):
            if multiple.largest_known_divisor % modulus == 0:
                return rest % modulus
    if (inner := _split_constant(lhs, MOD)) and inner[1] >= 1 and inner[1] % modulus == 0:
        return inner[0] % modulus
    return None
