"""The attributes of the arith dialect."""

from __future__ import annotations

from payload_ir.ir.types import i32
from payload_ir.schema.enums import FlagsAttr
from payload_ir.schema.kinds import attr_of, numbered_enum


class FastMath(FlagsAttr):
    mnemonic = "arith.fastmath"
    cases = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
    word_for_all = "fast"
    separator = ","


class Overflow(FlagsAttr):
    mnemonic = "arith.overflow"
    cases = ("nsw", "nuw")


FAST_MATH, OVERFLOW = attr_of(FastMath), attr_of(Overflow)
ROUNDING_MODE = numbered_enum("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away", type=i32)
ATOMIC_KIND = numbered_enum(
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)
