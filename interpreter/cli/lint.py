"""`--lint`: the static checks and, given a payload, a trial run."""

from __future__ import annotations

from interpreter.core.engine import Engine, StepObserver
from interpreter.core.passes import InterpreterPasses
from interpreter.core.scripts import Script
from interpreter.tuning.space import Space
from interpreter.tuning.trials import print_candidate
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


def _make_open_choices(module: Module, interpreter: InterpreterPasses) -> list[Diagnostic]:
    """A script that is meant to be tuned is tried with its first candidate that meets the constraints."""
    try:
        script = Script(interpreter.script or module, interpreter.libraries)
        space = Space(script, interpreter.entry_point, interpreter.knobs)
        candidate = next(space.candidates(only_feasible=True), None) or next(space.candidates(only_feasible=False))
    except DiagnosticError:  # there is nothing to choose, or the trial run says what is wrong
        return []
    interpreter.knobs = {**interpreter.knobs, **candidate}
    return [Diagnostic(Severity.REMARK, f"the script was tried with {print_candidate(candidate)}")]


def lint_script(module: Module, interpreter: InterpreterPasses, rewriter: Rewriter) -> list[Diagnostic]:
    """The trial run changes `module`."""
    scripts = [interpreter.script or module, *interpreter.libraries]
    findings = [finding for script in scripts for finding in lint(script, interpreter.registry)]
    has_payload = any(op.dialect not in ("builtin", "transform", "pdl") for op in module.walk())
    if not has_payload or any(finding.severity is Severity.ERROR for finding in findings):
        return findings
    findings += _make_open_choices(module, interpreter)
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
