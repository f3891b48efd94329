"""Converts the types that scf ops carry, and keeps the ops: MLIR's structural type conversions."""

from __future__ import annotations

from itertools import islice

from payload_ir.dialects import scf
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.conversion import Conversion, ConversionBuilder, ConversionPatterns, TypeConverter

_STRUCTURAL = ConversionPatterns()

_CARRIERS = scf.For, scf.While, scf.If, scf.IndexSwitch


def add_structural_conversions(conversion: Conversion, types: TypeConverter) -> None:
    """Adds the patterns, and the rule that these ops are legal once their types are.

    scf.for ... iter_args(%c = %z) -> complex<f32>    ->    scf.for ... iter_args(%re = %a, %im = %b) -> (f32, f32)
    """

    def are_converted(values: tuple[Value, ...]) -> bool:
        return all(types.convert(value.type) is value.type for value in values)

    target = conversion.add(_STRUCTURAL, types).target
    target.legal_if(lambda op: are_converted(op.results), scf.For, scf.If, scf.IndexSwitch)
    target.legal_if(types.is_legal, scf.While, scf.Condition)
    target.legal_if(lambda op: not isinstance(op.parent, _CARRIERS) or are_converted(op.operands), scf.Yield)


def _flat_operands(op: Operation, builder: ConversionBuilder) -> list[Value]:
    return [value for operand in op.operands for value in builder.expanded(operand)]


@_STRUCTURAL.of(*_CARRIERS)
def _carrier(op: Operation, builder: ConversionBuilder) -> bool:
    operands = op.operands if isinstance(op, scf.If | scf.IndexSwitch) else _flat_operands(op, builder)
    groups = [builder.expanded_type(result.type) for result in op.results]
    new = builder.insert(op.like(operands=operands, result_types=[type for group in groups for type in group]))
    for source, target in zip(op.regions, new.regions, strict=True):
        builder.rewriter.move_blocks(source, target)
        for block in target.blocks:
            builder.convert_signature(block)
    results = iter(new.results)
    return builder.replace([list(islice(results, len(group))) for group in groups] if op.results else new)


@_STRUCTURAL.of(scf.Yield, scf.Condition)
def _terminator(op: Operation, builder: ConversionBuilder) -> bool:
    builder.rewriter.modify(op, operands=_flat_operands(op, builder))
    return True
