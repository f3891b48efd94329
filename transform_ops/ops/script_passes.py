"""Passes over a script itself."""

from __future__ import annotations

from payload_ir.ir.attributes import UNIT
from payload_ir.ir.diagnostics import Diagnostic, Severity
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import attribute_dictionaries
from transform_ops.checks.liveness import stale_uses
from transform_ops.checks.structure import consuming_uses
from transform_ops.ops.sequences import CONSUMED, READONLY, NamedSequence
from transform_ops.schema import TransformOp


@define_pass("transform-dialect-check-uses")
def check_uses(rewriter: Rewriter, script: Operation) -> None:
    """Warns where a handle may be used after an op has consumed it."""
    for use, consumer in stale_uses(script, through_aliases=False):
        warning = Diagnostic(Severity.WARNING, f"operand #{use.position} may be used after free", use.op.location)
        warning.note("allocated here", use.value.location)
        outermost = [op for op in consumer.op.ancestors() if not op.contains(use.op)][-1:]
        blamed = outermost[0] if outermost else consumer.op
        rewriter.report(warning.note("freed here", blamed.location))


@define_pass("transform-infer-effects")
def infer_effects(rewriter: Rewriter, script: Operation) -> None:
    """Marks each argument of each named sequence as consumed or read-only."""
    sequences = [sequence for sequence in script.walk(NamedSequence) if not sequence.is_declaration]
    # Marking a callee can show that its callers consume.
    while [sequence for sequence in sequences if _annotate(rewriter, sequence)]:
        pass


@define_pass("test-transform-dialect-erase-schedule")
def erase_schedule(rewriter: Rewriter, root: Operation) -> None:
    """Erases the script from a file that also holds the payload, and keeps the modules around it."""
    script = [op for op in root.walk() if isinstance(op, TransformOp | NamedSequence) and op is not root]
    rewriter.erase_together(script)


def _annotate(rewriter: Rewriter, sequence: NamedSequence) -> bool:
    before, marked = sequence.arg_attrs, []
    for argument in sequence.body.entry.arguments:
        others = {
            k: v for k, v in sequence.argument_attributes(argument.position).items() if k not in (CONSUMED, READONLY)
        }
        marked.append(others | {CONSUMED if consuming_uses(argument) else READONLY: UNIT})
    rewriter.update(sequence, arg_attrs=attribute_dictionaries(marked))
    return sequence.arg_attrs != before
