"""Folds and patterns of the complex dialect. One that can change a bit of the result needs fast-math flags."""

from __future__ import annotations

from payload_ir.dialects import arith, complex
from payload_ir.ir.attributes import FloatAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import ComplexType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded

_EXACT_NUMBERS = frozenset({"nnan", "ninf", "nsz"})


def _is_constant(value: Value, real: float, imaginary: float, *, any_zero: bool) -> bool:
    """Without `any_zero`, the signs of zeros count."""
    if not isinstance(made := value.producer, complex.Constant):
        return False
    return all(
        isinstance(part, FloatAttr) and (part.value == number if any_zero else part is FloatAttr.of(number, part.type))
        for part, number in zip(made.value.items, (real, imaginary), strict=True)
    )


def _may_regroup(*ops: complex.WithFastMath) -> bool:
    return all(op.fastmath.flags >= _EXACT_NUMBERS | {"reassoc"} for op in ops)


@FOLDS.of(complex.Re, complex.Im)
def _known_part(op: complex.ToReal) -> Folded:
    made, position = op.input.producer, int(isinstance(op, complex.Im))
    if isinstance(made, complex.Constant):
        return made.value.items[position]
    return made.operands[position] if isinstance(made, complex.Create) else None


@FOLDS.of(complex.Create)
def _parts_of_one_number(op: complex.Create) -> Folded:
    real, imaginary = op.real.producer, op.imaginary.producer
    if isinstance(real, complex.Re) and isinstance(imaginary, complex.Im) and real.input is imaginary.input:
        return real.input
    return None


@FOLDS.of(complex.Neg, complex.Conj)
def _twice(op: complex.Unary) -> Folded:
    return inner.input if isinstance(inner := op.input.producer, type(op)) else None


@FOLDS.of(complex.Add, complex.Sub)
def _with_zero(op: complex.Binary) -> Folded:
    zero = -0.0 if isinstance(op, complex.Add) else 0.0
    return op.lhs if _is_constant(op.rhs, zero, zero, any_zero="nsz" in op.fastmath.flags) else None


@FOLDS.of(complex.Mul, complex.Div)
def _with_one(op: complex.Binary) -> Folded:
    """Each part is also multiplied by zero, which makes a NaN of an infinity."""
    return op.lhs if op.fastmath.flags >= _EXACT_NUMBERS and _is_constant(op.rhs, 1, 0, any_zero=True) else None


@FOLDS.of(complex.Add, complex.Sub)
def _cancelled_term(op: complex.Binary) -> Folded:
    """`(a - b) + b`, `b + (a - b)` and `(a + b) - b` are `a`."""
    is_sum = isinstance(op, complex.Add)
    for first, term in (op.operands, op.operands[::-1])[: 1 + is_sum]:
        inner = first.producer
        if isinstance(inner, complex.Sub if is_sum else complex.Add) and inner.rhs is term and _may_regroup(op, inner):
            return inner.lhs
    return None


@FOLDS.of(complex.Exp)
def _exponential_of_logarithm(op: complex.Exp) -> Folded:
    """The reverse does not hold, since a logarithm's angle wraps around."""
    return inner.input if isinstance(inner := op.input.producer, complex.Log) and _may_regroup(op, inner) else None


@FOLDS.of(complex.Bitcast)
def _to_own_type(op: complex.Bitcast) -> Folded:
    return op.input if op.input.type is op.result.type else None


@PATTERNS.of(complex.Re, complex.Im)
def negate_only_the_part(op: complex.ToReal, rewriter: Rewriter) -> bool:
    """`re(neg(create(x, y)))` becomes `negf(x)`."""
    negation = op.input.producer
    if not isinstance(negation, complex.Neg) or not isinstance(made := negation.input.producer, complex.Create):
        return rewriter.no_match("the number is not the negation of a `complex.create`")
    rewriter.replace(op, arith.NegF(input=made.imaginary if isinstance(op, complex.Im) else made.real))
    return True


@PATTERNS.of(complex.Bitcast)
def merge_bitcasts(op: complex.Bitcast, rewriter: Rewriter) -> bool:
    """`bitcast(bitcast(x))` becomes `bitcast(x)`, or `x` if that has the type already."""
    inner: Operation | None = op.input.producer
    if not isinstance(inner, complex.Bitcast | arith.Bitcast):
        return rewriter.no_match("the operand is not a bitcast")
    source, target = inner.input, op.result.type
    complex_ends = isinstance(source.type, ComplexType) + isinstance(target, ComplexType)
    if source.type is target:
        rewriter.replace(op, [source])
    elif complex_ends == 2:
        return rewriter.no_match("no op casts between two complex types")
    else:
        rewriter.replace(op, (complex.Bitcast if complex_ends else arith.Bitcast).create([source], [target]))
    return True
