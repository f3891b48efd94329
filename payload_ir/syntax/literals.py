"""The values of numeric literals, checked against their types."""

from __future__ import annotations

from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import NumberType
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IndexType, IntegerType, i1
from payload_ir.syntax.limits import MAX_LITERAL_WIDTH

NUMBER = r"(?:-\s*+)?(?:0x[0-9A-Fa-f]++|[0-9]++(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?)?)"
NUMBER_OR_BOOLEAN = rf"(?:{NUMBER}|(?:true|false)(?![\w$.]))"


class InvalidTerm(Exception):
    """A fault found away from the scanner. `culprit` is the value, among those just read, that the error points at."""

    def __init__(self, message: str, culprit: object = None) -> None:
        self.message = message
        self.culprit = culprit


def natural(digits: str) -> int:
    """Decimal or hexadecimal digits. A number too long for any type comes back as one that is merely too large."""
    if digits.startswith("0x"):
        return int(digits, 16)
    digits = digits.lstrip("0") or "0"
    return int(digits) if len(digits) <= MAX_LITERAL_WIDTH // 3 else 1 << MAX_LITERAL_WIDTH


def scalar_attribute(literal: str, type: Type) -> IntegerAttr | FloatAttr:
    if isinstance(type, FloatType):
        return FloatAttr(_float_bits(literal, type), type)
    if "." in literal:
        raise InvalidTerm("floating point value not valid for specified type", literal)
    if not isinstance(type, IntegerType | IndexType):
        raise InvalidTerm("integer literal not valid for specified type", literal)
    return IntegerAttr(_integer(literal, type, "attribute"), type)


def element_number(literal: str, type: NumberType) -> int:
    """An element of a dense constant or array: an integer, or the bits of a float."""
    if literal in ("true", "false"):
        if type.width != i1.width:
            raise InvalidTerm("expected i1 type for 'true' or 'false' values", literal)
        return int(literal == "true")
    if isinstance(type, FloatType):
        return _float_bits(literal, type)
    if "." in literal:
        raise InvalidTerm("expected integer elements, but parsed floating-point", literal)
    return _integer(literal, type, "type")


def check_literal_width(type: NumberType) -> None:
    if type.width > MAX_LITERAL_WIDTH:
        raise InvalidTerm(f"constants are limited to {MAX_LITERAL_WIDTH} bits, but this one has type '{type}'")


def _split_sign(literal: str) -> tuple[bool, str]:
    return (True, literal[1:].lstrip()) if literal[0] == "-" else (False, literal)


def _integer(literal: str, type: IntegerType | IndexType, holder: str) -> int:
    check_literal_width(type)
    negative, digits = _split_sign(literal)
    if negative and type.signedness == "u":
        raise InvalidTerm("negative integer literal not valid for unsigned integer type", literal)
    magnitude, count = natural(digits), 1 << type.width
    if negative:
        fits = 0 < magnitude <= count // 2
    else:
        fits = magnitude < (max(count // 2, 1) if type.signedness == "s" or isinstance(type, IndexType) else count)
    if not fits:
        raise InvalidTerm(f"integer constant out of range for {holder}", literal)
    return -magnitude if negative else magnitude


def _float_bits(literal: str, type: FloatType) -> int:
    negative, digits = _split_sign(literal)
    if "." in digits:
        if negative and not type.format.is_signed:
            raise InvalidTerm(f"'{type}' has no negative values", literal)
        return type.format.encode(-float(digits) if negative else float(digits))
    if not digits.startswith("0x"):
        advice = "add a trailing dot to make the literal a float"
        raise InvalidTerm(f"unexpected decimal integer literal for a floating point value; {advice}", literal)
    if negative:
        raise InvalidTerm("hexadecimal float literal should not have a leading minus", literal)
    if natural(digits) >> type.width:
        raise InvalidTerm("hexadecimal float constant out of range for type", literal)
    return natural(digits)
