"""Warnings for option and op names that a script would otherwise get wrong in silence."""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.ir.diagnostics import Diagnostic, Severity, did_you_mean
from payload_ir.ir.graph import Operation
from payload_ir.schema.registry import Registry
from transform_ops.schema import TransformOp
from transform_ops.schema.patterns import ConversionPatternsOp, PatternsOp, TypeConverterOp


def misspellings(script: Operation, registry: Registry, *, strict: bool = False) -> Iterator[Diagnostic]:
    """Near misses of real names. With `strict`, also the unknown ones that are near nothing."""
    for op in script.walk():
        if not isinstance(op, TransformOp | PatternsOp | ConversionPatternsOp | TypeConverterOp):
            continue
        for key in op.discardable_attributes:
            advice = did_you_mean(key, op.definition.property_keys)
            if advice or (strict and "." not in key):
                yield Diagnostic(Severity.WARNING, f"'{op.name}' has no option '{key}'", op.location).advise(advice)
        for name in op.payload_op_names() if isinstance(op, TransformOp) else ():
            dialect = name.partition(".")[0]
            if dialect != "test" and registry.find("op", name) is None:
                advice = did_you_mean(name, registry.names("op"))
                if advice or (strict and registry.has_dialect(dialect)):
                    yield Diagnostic(Severity.WARNING, f"no op is named '{name}'", op.location).advise(advice)
