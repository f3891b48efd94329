"""A type converter and a conversion pattern, to test `transform.apply_conversion_patterns` with."""

from __future__ import annotations

from payload_ir.ir.graph import Operation, UnregisteredOp
from payload_ir.ir.types import MemRefType, TensorType
from payload_ir.rewriting.conversion import ConversionBuilder, ConversionPatterns, TypeConverter
from transform_ops.schema.patterns import ConversionPatternsOp, TypeConverterOp

_TEST_PATTERNS = ConversionPatterns()


@_TEST_PATTERNS.of(UnregisteredOp)
def _foo_to_new_op(op: Operation, builder: ConversionBuilder) -> bool:
    if op.name != "test.foo":
        return False
    return builder.replace(UnregisteredOp.named("test.new_op", builder.operands, builder.result_types))


class TestConversionPatterns(
    ConversionPatternsOp, name="transform.apply_conversion_patterns.transform.test_conversion_patterns"
):
    """Replaces each `test.foo` by a `test.new_op` of converted types."""

    def patterns(self) -> ConversionPatterns:
        return _TEST_PATTERNS


class TestTypeConverter(TypeConverterOp, name="transform.apply_conversion_patterns.transform.test_type_converter"):
    """Converts ranked tensors to memrefs, and keeps every other type."""

    def type_converter(self) -> TypeConverter:
        return TypeConverter(
            lambda type: MemRefType(type.shape, type.element) if isinstance(type, TensorType) else type
        )
