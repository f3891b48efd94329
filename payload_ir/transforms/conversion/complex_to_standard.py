"""Rewrites complex arithmetic into arith and math ops on the two parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from payload_ir.analysis.evaluation.complex.formulas import WITH_FORMULA, ComplexRange, formula_of
from payload_ir.dialects import complex
from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.types import ComplexType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter


@define_pass("convert-complex-to-standard")
def convert_complex_to_standard(
    rewriter: Rewriter, root: Operation, *, complex_range: ComplexRange = "improved"
) -> None:
    """Leaves only the complex ops that make numbers and take them apart.

    complex.conj %z    ->    %re = complex.re %z
                             %im = complex.im %z
                             %negated = arith.negf %im
                             complex.create %re, %negated

    With a `complex_range` of `basic` or `none`, a division squares its divisor, which may overflow or vanish.
    """
    for op in root.walk():
        if isinstance(op, WITH_FORMULA) and not isinstance(op, complex.Create | complex.Re | complex.Im):
            builder = rewriter.before(op)
            parts = computed_parts(builder, op, complex_range, _parts_of)
            rewriter.replace(op, complex.Create.of(*parts) if len(parts) == 2 else parts)


def _parts_of(builder: Builder, number: Value) -> Sequence[Value]:
    if not isinstance(number.type, ComplexType):
        return [number]
    return [builder.value(kind(input=number)) for kind in (complex.Re, complex.Im)]


def computed_parts(
    builder: Builder, op: Operation, complex_range: ComplexRange, parts_of: Callable[[Builder, Value], Sequence[Value]]
) -> list[Value]:
    """Builds the op's formula, and gives the parts of its result."""

    def copy(step: Operation, *operands: Value) -> Value:
        return builder.value(type(step).create(operands, types_of(step.results), dict(step.attributes)))

    arguments = [part for operand in op.operands for part in parts_of(builder, operand)]
    return formula_of(op, complex_range).run(arguments, copy)
