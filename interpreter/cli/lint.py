"""`--lint`: the static checks and, given a payload, a trial run."""

from __future__ import annotations

from interpreter.core.engine import Engine, StepObserver
from interpreter.core.passes import InterpreterPasses
from payload_ir import Diagnostic, DiagnosticError, Module, Severity
from payload_ir.rewriting.rewriter import Rewriter
from transform_ops.lint import lint
from transform_ops.schema import Relation, TransformOp


class _EmptyMatches(StepObserver):
    def __init__(self) -> None:
        self.found_something: dict[TransformOp, bool] = {}

    def step_finished(self, op: TransformOp, engine: Engine, failure: DiagnosticError | None) -> None:
        if op.is_query and failure is None and any(relation is not Relation.SAME for _, relation, _ in op.relations()):
            self.found_something[op] = self.found_something.get(op, False) or any(engine[r] for r in op.results)


def lint_script(module: Module, interpreter: InterpreterPasses, rewriter: Rewriter) -> list[Diagnostic]:
    """The trial run changes `module`."""
    scripts = [interpreter.script or module, *interpreter.libraries]
    findings = [finding for script in scripts for finding in lint(script, interpreter.registry)]
    has_payload = any(op.dialect not in ("builtin", "transform", "pdl") for op in module.walk())
    if not has_payload or any(finding.severity is Severity.ERROR for finding in findings):
        return findings
    interpreter.observers.append(matches := _EmptyMatches())
    failures = []
    try:
        interpreter.interpret(rewriter, module)
    except DiagnosticError as error:
        failures = error.diagnostics
    fruitless = (op for op, found in matches.found_something.items() if not found)
    return [
        *findings,
        *(Diagnostic(Severity.WARNING, f"'{op.name}' finds nothing in this payload", op.location) for op in fruitless),
        *failures,
    ]
