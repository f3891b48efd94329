"""Folds of the builtin dialect."""

from __future__ import annotations

from payload_ir.dialects.builtin import UnrealizedConversionCast
from payload_ir.ir.graph import types_of
from payload_ir.transforms.canonicalization.tables import FOLDS, Folded


@FOLDS.of(UnrealizedConversionCast)
def _identity_or_round_trip(op: UnrealizedConversionCast) -> Folded:
    if types_of(op.inputs) == types_of(op.outputs):
        return op.inputs
    earlier = op.inputs[0].producer if op.inputs else None
    if isinstance(earlier, UnrealizedConversionCast) and earlier.results == op.operands:
        return earlier.inputs if types_of(earlier.inputs) == types_of(op.outputs) else None
    return None
