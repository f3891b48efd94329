"""Simplifies `affine.delinearize_index` and `affine.linearize_index`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from payload_ir.dialects.affine import DelinearizeIndex, LinearizeIndex
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import index
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, constant_int, folded, split_mixed
from payload_ir.transforms.building.affine import product
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


@IN_PLACE_FOLDS.of(DelinearizeIndex, LinearizeIndex)
def inline_constant_basis(op: DelinearizeIndex | LinearizeIndex, rewriter: Rewriter) -> bool:
    basis = [folded(size) if (constant_int(size) or 0) > 0 else size for size in op.basis]
    if basis == op.basis:
        return rewriter.no_match("no dynamic size is a positive constant")
    static, dynamic = split_mixed(basis)
    rewriter.update(op, static_basis=static, dynamic_basis=dynamic)
    return True


@FOLDS.of(DelinearizeIndex)
def _delinearize(op: DelinearizeIndex) -> Folded:
    if len(op.results) == 1:
        return op.linear_index
    rest, digits = constant_int(op.linear_index), []
    if rest is None or op.dynamic_basis or not op.results:
        return None
    for size in reversed(op.static_basis[op.has_outer_bound :]):
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [IntegerAttr(digit, index) for digit in (rest, *reversed(digits))]


@FOLDS.of(LinearizeIndex)
def _linearize(op: LinearizeIndex) -> Folded:
    if len(op.digits) == 1:
        return op.digits[0]
    total = 0
    for digit, size in zip(map(constant_int, op.digits), op.padded_basis, strict=True):
        if digit is None or isinstance(size, Value):
            return None
        total = total * (size or 0) + digit
    return IntegerAttr(total, index)


def _delinearize_into(builder: Builder, value: Value, basis: Sequence[Mixed | None]) -> Sequence[Value]:
    return builder.insert(DelinearizeIndex.of(value, basis)).results if basis else ()


@PATTERNS.of(DelinearizeIndex)
def drop_unit_sizes(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """`delinearize(x, (4, 1, 8))` becomes `delinearize(x, (4, 8))`, with 0 for the middle result."""
    if 1 not in (basis := op.padded_basis):
        return rewriter.no_match("no size is 1")
    builder = rewriter.before(op)
    zero = index_constant(builder, 0)
    digits = iter(_delinearize_into(builder, op.linear_index, [size for size in basis if size != 1]))
    rewriter.replace(op, [zero if size == 1 else next(digits) for size in basis])
    return True


@PATTERNS.of(DelinearizeIndex)
def cancel_common_tail(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """`delinearize(linearize disjoint([a, b], (2, 8)), (2, 8))` gives back b, as the bases end alike."""
    source = op.linear_index.producer
    if not isinstance(source, LinearizeIndex) or not source.disjoint:
        return rewriter.no_match("the index is not a disjoint linearization")
    common = _common_length(source.basis[::-1], op.basis[::-1])
    if not common:
        return rewriter.no_match("the two bases do not end in the same size")
    builder = rewriter.before(op)
    head = LinearizeIndex.of(source.digits[:-common], source.padded_basis[:-common], disjoint=True)
    digits = _delinearize_into(builder, builder.value(head), op.padded_basis[:-common])
    rewriter.replace(op, [*digits, *source.digits[-common:]])
    return True


def _common_length(left: Sequence[object], right: Sequence[object]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False)))


@PATTERNS.of(DelinearizeIndex)
def split_last_digit(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """Where the last digit of a disjoint linearization spans several results exactly, they come from it alone."""
    source = op.linear_index.producer
    if not (isinstance(source, LinearizeIndex) and source.disjoint and source.basis):
        return rewriter.no_match("the index is not a disjoint linearization with a basis")
    span, count, target = 1, 0, source.basis[-1]
    for size in reversed(op.basis):
        if not isinstance(size, int) or not isinstance(target, int) or span >= target:
            break
        span, count = span * size, count + 1
    if span != target or count < 2:
        return rewriter.no_match("the last digit does not span several results exactly")
    builder = rewriter.before(op)
    head = builder.value(LinearizeIndex.of(source.digits[:-1], source.padded_basis[:-1], disjoint=True))
    outer = _delinearize_into(builder, head, op.padded_basis[:-count])
    rewriter.replace(op, [*outer, *_delinearize_into(builder, source.digits[-1], op.basis[-count:])])
    return True


def _run_length(op: LinearizeIndex, start: int) -> int:
    """How many digits from `start` on are consecutive results of one delinearization, with the same sizes."""
    digit = op.digits[start]
    if not isinstance(source := digit.producer, DelinearizeIndex):
        return 0
    ours, theirs = op.padded_basis[start:], source.padded_basis[digit.position :]
    is_outermost = digit.position == 0 and (start == 0 or (op.disjoint and theirs[0] is None))
    if ours[0] != theirs[0] and not is_outermost:
        return 0
    same_digits = _common_length(op.digits[start:], source.results[digit.position :])
    return min(same_digits, 1 + _common_length(ours[1:], theirs[1:]))


def _merged_size(builder: Builder, sizes: Sequence[Mixed | None]) -> Mixed | None:
    known = [size for size in sizes if size is not None]
    return product(builder, known) if len(known) == len(sizes) else None


@PATTERNS.of(LinearizeIndex)
def merge_delinearized_run(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """`linearize(delinearize(x, (4, 8)), (4, 8))` becomes x, and likewise for a run of the digits."""
    start = next((at for at in range(len(op.digits)) if _run_length(op, at) > 1), None)
    if start is None:
        return rewriter.no_match("no two adjacent digits are adjacent results of a like delinearization")
    end, first = start + _run_length(op, start), op.digits[start]
    source, basis = first.producer, op.padded_basis
    assert isinstance(source, DelinearizeIndex)
    if end - start == len(source.results):
        size, merged = _merged_size(rewriter.before(op), basis[start:end]), source.linear_index
    else:
        is_bounded = basis[start] is not None
        size, merged = _merge_results(rewriter, source, first.position, first.position + end - start, is_bounded)
        if basis[start] != source.padded_basis[first.position]:
            size = _merged_size(rewriter.before(op), basis[start:end])
    digits = [*op.digits[:start], merged, *op.digits[end:]]
    rewriter.replace(op, LinearizeIndex.of(digits, [*basis[:start], size, *basis[end:]], disjoint=op.disjoint))
    return True


def _merge_results(
    rewriter: Rewriter, op: DelinearizeIndex, start: int, end: int, is_bounded: bool
) -> tuple[Mixed | None, Value]:
    """Splits in two steps, the first of which keeps some digits together. Gives their size and their value."""
    builder, basis = rewriter.before(op), op.padded_basis
    size = _merged_size(builder, basis[start:end]) if is_bounded else None
    coarse = _delinearize_into(builder, op.linear_index, [*basis[:start], size, *basis[end:]])
    fine = _delinearize_into(builder, coarse[start], [basis[start] if is_bounded else None, *basis[start + 1 : end]])
    rewriter.replace(op, [*coarse[:start], *fine, *coarse[start + 1 :]])
    return size, coarse[start]


@PATTERNS.of(LinearizeIndex)
def drop_leading_zero(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    if len(op.digits) < 2 or constant_int(op.digits[0]) != 0:
        return rewriter.no_match("it has no leading zero before another digit")
    rewriter.replace(op, LinearizeIndex.of(op.digits[1:], op.inner_basis, disjoint=op.disjoint))
    return True


@PATTERNS.of(LinearizeIndex)
def drop_unit_digits(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """A digit of size 1 adds nothing if it is 0, as it must be in a disjoint linearization."""
    pairs = zip(op.digits, op.padded_basis, strict=True)
    kept = [(digit, size) for digit, size in pairs if size != 1 or not (op.disjoint or constant_int(digit) == 0)]
    if len(kept) == len(op.digits):
        return rewriter.no_match("no digit of size 1 is known to be 0")
    rewriter.replace(op, LinearizeIndex.of([d for d, _ in kept], [size for _, size in kept], disjoint=op.disjoint))
    return True
