"""Dialect conversion: rewriting ops, and the types of their values, until all that is left is legal.

    NARROW = ConversionPatterns()

    @NARROW.of(arith.AddF)
    def add(op: arith.AddF, builder: ConversionBuilder) -> bool:
        lhs, rhs = builder.operands
        return builder.replace(arith.AddF(lhs=lhs, rhs=rhs))

    types = TypeConverter(lambda type: f32 if type is f64 else type)
    target = ConversionTarget().legal_if(types.is_legal, arith.AddF)
    Conversion(target).add(NARROW, types).apply(rewriter, function)

Where a converted value meets an unconverted op, a cast stands between them, so a pattern sees the types that it expects
whatever the order. Under a type converter, a replaced op without regions stays until the end: patterns can look at the
original producers of their operands, and most casts are never made. Every other edit happens at once. The rewriter's
journal takes back a pattern that leads nowhere.
"""

from payload_ir.rewriting.conversion.builder import (
    ConversionBuilder,
    ConversionPattern,
    ConversionPatterns,
    NotConvertible,
)
from payload_ir.rewriting.conversion.driver import Conversion
from payload_ir.rewriting.conversion.target import ConversionTarget
from payload_ir.rewriting.conversion.types import TypeConverter

__all__ = [
    "Conversion",
    "ConversionBuilder",
    "ConversionPattern",
    "ConversionPatterns",
    "ConversionTarget",
    "NotConvertible",
    "TypeConverter",
]
