"""The conversion patterns for scf ops."""

from __future__ import annotations

from payload_ir.rewriting.conversion import Conversion, ConversionPatterns, TypeConverter
from payload_ir.transforms.conversion.scf_to_cf import SCF_TO_CF
from payload_ir.transforms.conversion.scf_types import add_structural_conversions
from transform_ops.schema.patterns import ConversionPatternsOp


class ScfToControlFlow(ConversionPatternsOp, name="transform.apply_conversion_patterns.scf.scf_to_control_flow"):
    """The patterns of `convert-scf-to-cf`."""

    converter_class = None

    def patterns(self) -> ConversionPatterns:
        return SCF_TO_CF


class StructuralConversions(
    ConversionPatternsOp, name="transform.apply_conversion_patterns.scf.structural_conversions"
):
    """Keeps loops and conditionals, and converts the types of the values that they carry."""

    def add_to(self, conversion: Conversion, types: TypeConverter) -> None:
        add_structural_conversions(conversion, types)
