"""Steps that need the dialects of one target. They are read and printed, and a run that reaches one fails."""

from __future__ import annotations

from payload_ir.rewriting.conversion import ConversionPatterns
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import Op
from transform_ops.schema import Context, Definite, TransformOp
from transform_ops.schema.patterns import ConversionPatternsOp, PatternsOp


class ForAnotherTool(Op):
    def reached(self) -> Definite:
        """Definite, since a script that suppresses failures would otherwise seem to have taken the step."""
        return Definite(f"'{self.name}' is an op of MLIR 22 that transform-opt does not support", self.location).advise(
            "it may stay in a sequence that does not run here; run that one with mlir-opt, or add the op as a plugin"
        )


class Step(ForAnotherTool, TransformOp):
    def apply(self, context: Context) -> None:
        raise self.reached()


class Patterns(ForAnotherTool, PatternsOp):
    def patterns(self) -> PatternSet:
        raise self.reached()


class Conversions(ForAnotherTool, ConversionPatternsOp):
    def patterns(self) -> ConversionPatterns:
        raise self.reached()
