"""Ops that name patterns and type converters, inside the ops that apply them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from payload_ir.rewriting.conversion import Conversion, ConversionPatterns, TypeConverter
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import WRITE, Effect, Op


class _Descriptor(Op, syntax="attr-dict"):
    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]


class PatternsOp(_Descriptor):
    """Goes inside `transform.apply_patterns`."""

    def patterns(self) -> PatternSet:
        raise NotImplementedError


class ConversionPatternsOp(_Descriptor):
    """Goes inside `transform.apply_conversion_patterns`: MLIR's `ConversionPatternDescriptorOpInterface`."""

    converter_class: ClassVar[type[TypeConverter] | None] = TypeConverter
    """The kind of type converter that its patterns need. None if they change no types."""

    def patterns(self) -> ConversionPatterns:
        raise NotImplementedError

    def type_converter(self) -> TypeConverter | None:
        """Its own, which goes before the default one."""
        return None

    def verify_patterns(self) -> None:
        """Like `verify`, once the type converter is known to be of the right kind."""

    def add_to(self, conversion: Conversion, types: TypeConverter) -> None:
        """Override this to add rules to `conversion.target` too."""
        conversion.add(self.patterns(), types)


class TypeConverterOp(_Descriptor):
    """Says how types change, or how values get from one to another: MLIR's `TypeConverterBuilderOpInterface`."""

    def type_converter(self) -> TypeConverter:
        raise NotImplementedError
