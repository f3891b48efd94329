"""Conversions of constants, and chains of conversions."""

from __future__ import annotations

from payload_ir.analysis.evaluation import floats
from payload_ir.analysis.evaluation.table import format_of, width_of
from payload_ir.dialects import arith
from payload_ir.ir.floats import FloatFormat, Specials
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.arith.matching import uniform_bits
from payload_ir.transforms.canonicalization.numbers import fold_numbers
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


def _convert_instead(rewriter: Rewriter, op: arith.Conversion, kind: type[arith.Conversion], source: Value) -> bool:
    rewriter.replace(op, kind(input=source, result_types=op.result_types))
    return True


FOLDS.of(arith.IntegerResize, arith.IntegerToFloat, arith.FloatToInteger, arith.IndexConversion, arith.Bitcast)(
    fold_numbers
)


# Integers


@IN_PLACE_FOLDS.of(arith.IntegerExtension)
def _extend_once(op: arith.IntegerExtension, rewriter: Rewriter) -> bool:
    """`ext(ext(x))` becomes `ext(x)`."""
    if not isinstance(inner := op.input.producer, type(op)):
        return rewriter.no_match("the input is not an extension of the same kind")
    rewriter.update(op, input=inner.input)
    return True


@PATTERNS.of(arith.ExtSI)
def extend_known_zero_sign(op: arith.ExtSI, rewriter: Rewriter) -> bool:
    """`extsi(extui(x))` becomes `extui(x)`."""
    inner = op.input.producer
    if not isinstance(inner, arith.ExtUI):
        return rewriter.no_match("the input is not an unsigned extension")
    return _convert_instead(rewriter, op, arith.ExtUI, inner.input)


@FOLDS.of(arith.TruncI)
def _truncates_back(op: arith.TruncI) -> Folded:
    inner = op.input.producer
    return inner.input if isinstance(inner, arith.IntegerExtension) and inner.input.type is op.result.type else None


@IN_PLACE_FOLDS.of(arith.TruncI)
def _truncate_once(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """`trunci(trunci(x))` and `trunci(ext(x))` become `trunci(x)`, where x is wider than the result."""
    inner = op.input.producer
    if not isinstance(inner, arith.IntegerResize) or width_of(inner.input) <= width_of(op.result):
        return rewriter.no_match("the input is not resized from a type wider than the result")
    # The outer flags say nothing of the bits that an inner truncation drops.
    flags = op.overflow.flags & inner.overflow.flags if isinstance(inner, arith.TruncI) else op.overflow.flags
    rewriter.update(op, input=inner.input, overflow=arith.Overflow(flags))
    return True


@PATTERNS.of(arith.TruncI)
def extend_less_far(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """`trunci(ext(x))` becomes `ext(x)`, where x is narrower than the result."""
    inner = op.input.producer
    if not isinstance(inner, arith.IntegerExtension) or width_of(inner.input) >= width_of(op.result):
        return rewriter.no_match("the input is not extended from a type narrower than the result")
    return _convert_instead(rewriter, op, type(inner), inner.input)


@PATTERNS.of(arith.TruncI)
def shift_in_zeros_where_truncated(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """`trunci(shrsi(x, n))` becomes `trunci(shrui(x, n))`, where the truncation drops n bits."""
    shift = op.input.producer
    if not isinstance(shift, arith.ShRSI) or uniform_bits(shift.rhs) != width_of(op.input) - width_of(op.result):
        return rewriter.no_match("the input is not a signed shift by the number of dropped bits")
    logical = rewriter.before(op).value(arith.ShRUI(lhs=shift.lhs, rhs=shift.rhs, exact=shift.exact))
    overflow = arith.Overflow(op.overflow.flags - {"nsw"})
    rewriter.replace(op, arith.TruncI(input=logical, overflow=overflow, result_types=op.result_types))
    return True


@PATTERNS.of(arith.IndexConversion)
def drop_index_round_trip(op: arith.IndexConversion, rewriter: Rewriter) -> bool:
    """`index_cast(index_cast(x))` becomes x, unless the type in between is narrower and loses bits."""
    inner = op.input.producer
    if not isinstance(inner, type(op)) or inner.input.type is not op.result.type:
        return rewriter.no_match("the input is not the same kind of cast from the result type")
    if width_of(op.input) < width_of(op.result):
        return rewriter.no_match("the type in between is narrower")
    rewriter.replace(op, [inner.input])
    return True


@PATTERNS.of(arith.IndexConversion)
def cast_to_index_without_extending(op: arith.IndexConversion, rewriter: Rewriter) -> bool:
    """`index_cast(extsi(x))` becomes `index_cast(x)`, and likewise for the unsigned ops."""
    inner, extension = op.input.producer, arith.ExtSI if isinstance(op, arith.IndexCast) else arith.ExtUI
    if not isinstance(inner, extension):
        return rewriter.no_match("the input is not an extension of the cast's signedness")
    return _convert_instead(rewriter, op, type(op), inner.input)


@FOLDS.of(arith.Bitcast)
def _same_type(op: arith.Bitcast) -> Folded:
    return op.input if op.input.type is op.result.type else None


@PATTERNS.of(arith.Bitcast)
def bitcast_once(op: arith.Bitcast, rewriter: Rewriter) -> bool:
    inner = op.input.producer
    if not isinstance(inner, arith.Bitcast):
        return rewriter.no_match("the input is not a bitcast")
    return _convert_instead(rewriter, op, arith.Bitcast, inner.input)


# Floats


@FOLDS.of(arith.ExtF, arith.TruncF)
def _constant_that_survives(op: arith.ExtF | arith.TruncF) -> Folded:
    source, target = format_of(op.input), format_of(op.result)

    def survives(bits: int) -> bool:
        converted = floats.convert(source, target, bits)
        return floats.convert(target, source, converted) == bits and target.is_finite(converted) == source.is_finite(
            bits
        )

    return fold_numbers(op, survives)


@FOLDS.of(arith.ExtF)
def _contracted_round_trip(op: arith.ExtF) -> Folded:
    inner = op.input.producer
    if not isinstance(inner, arith.TruncF) or inner.input.type is not op.result.type:
        return None
    return inner.input if all(each.fastmath and "contract" in each.fastmath.flags for each in (op, inner)) else None


def _holds_all_of(wide: FloatFormat, narrow: FloatFormat) -> bool:
    return (
        wide.precision >= narrow.precision
        and wide.bias >= narrow.bias
        and wide.exact(wide.largest) >= narrow.exact(narrow.largest)
        and (wide.specials is Specials.IEEE or wide.specials is narrow.specials)
        and wide.is_signed >= narrow.is_signed
    )


def _before_lossless_extension(value: Value) -> Value | None:
    extension = value.producer
    if isinstance(extension, arith.ExtF) and _holds_all_of(format_of(value), format_of(extension.input)):
        return extension.input
    return None


@FOLDS.of(arith.TruncF)
def _rounds_back(op: arith.TruncF) -> Folded:
    source = _before_lossless_extension(op.input)
    return source if source and source.type is op.result.type else None


@IN_PLACE_FOLDS.of(arith.TruncF)
def _round_without_extending(op: arith.TruncF, rewriter: Rewriter) -> bool:
    """`truncf(extf(x))` becomes `truncf(x)`, where x is wider than the result."""
    source = _before_lossless_extension(op.input)
    if source is None or width_of(source) <= width_of(op.result):
        return rewriter.no_match("the input is not an exact extension from a type wider than the result")
    rewriter.update(op, input=source)
    return True


@PATTERNS.of(arith.TruncF)
def convert_integer_directly(op: arith.TruncF, rewriter: Rewriter) -> bool:
    """`truncf(sitofp(x))` becomes `sitofp(x)` if the first step is exact: rounding twice can differ."""
    inner = op.input.producer
    if not isinstance(inner, arith.IntegerToFloat) or op.rounding is not None:
        return rewriter.no_match("the input is not a converted integer, or a rounding mode is set")
    digits, middle = width_of(inner.input) - isinstance(inner, arith.SIToFP), format_of(op.input)
    is_exact = digits <= middle.precision and 1 << digits <= middle.exact(middle.largest)
    if not is_exact:
        return rewriter.no_match("the first conversion may round")
    return _convert_instead(rewriter, op, type(inner), inner.input)
