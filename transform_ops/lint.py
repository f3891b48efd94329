"""What can be said against a script that verifies, without running it."""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.ir.diagnostics import Diagnostic, Severity
from payload_ir.ir.graph import Operation
from payload_ir.schema.registry import Registry
from transform_ops.checks.liveness import StaleUse, stale_uses
from transform_ops.checks.spelling import misspellings
from transform_ops.ops.sequences import Yield, needless_consumption
from transform_ops.portability import rejections
from transform_ops.schema import TransformOp


def lint(script: Operation, registry: Registry) -> list[Diagnostic]:
    """All that can be said against a script without a payload, in the order of its lines."""
    findings = [
        *map(_report_stale, stale_uses(script, through_aliases=True)),
        *needless_consumption(script),
        *misspellings(script, registry, strict=True),
        *_unused_results(script),
        *rejections(script, registry),
    ]
    return sorted(findings, key=lambda finding: place.line if (place := finding.location.position) else 0)


def _report_stale(stale: StaleUse) -> Diagnostic:
    use, consumer = stale
    if isinstance(use.op, Yield):
        finding = Diagnostic(
            Severity.WARNING, f"operand #{use.position} is yielded after it was invalidated", use.op.location
        )
    else:
        finding = Diagnostic(
            Severity.ERROR, f"operand #{use.position} is used after it was invalidated", use.op.location
        )
    finding.note("handle defined here", use.value.location)
    reach = "it" if consumer.value is use.value else "a handle to the same ops, or to ops around them,"
    finding.note(f"this op consumes {reach} as its operand #{consumer.position}", consumer.op.location)
    return finding.advise("use a result of the consuming op, or match again after it")


def _unused_results(script: Operation) -> Iterator[Diagnostic]:
    for op in script.walk(TransformOp):
        if op.is_query and op.results and not any(result.is_used for result in op.results):
            yield Diagnostic(Severity.WARNING, f"the result of '{op.name}' is never used", op.location)
