"""Writes the choices of a search into its script, so that it needs neither `--knob` nor this interpreter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from interpreter.core.engine import Engine, StepObserver
from interpreter.core.scripts import Script
from payload_ir import Diagnostic, DiagnosticError, Module, Operation, Severity, verify
from payload_ir.ir.cloning import clone
from payload_ir.ir.terms import Attribute
from payload_ir.rewriting import Rewriter
from payload_ir.schema.registry import Registry
from payload_ir.schema.symbols import Symbols
from transform_ops.ops.params import ParamConstant
from transform_ops.ops.sequences import NamedSequence
from transform_ops.ops.smt.constraints import ConstrainParams
from transform_ops.ops.tune import Choice, select_knobs
from transform_ops.portability import give_required_types
from transform_ops.schema import TransformOp
from transform_ops.schema.context import Knobs


class _ConstraintLog(StepObserver):
    def __init__(self) -> None:
        self.results: dict[int, set[tuple[Attribute, ...] | None]] = defaultdict(set)
        """By the position of each constraint among all, what it has given. None stands for a failure."""
        self.constraints: list[ConstrainParams] = []

    def step_finished(self, op: TransformOp, engine: Engine, failure: DiagnosticError | None) -> None:
        if isinstance(op, ConstrainParams) and op in self.constraints:
            given = None if failure else tuple(engine[result][0] for result in op.computed)
            self.results[self.constraints.index(op)].add(given)


def selected_script(
    payload: Module,
    script: Module | None,
    libraries: Sequence[Module],
    entry_point: str | None,
    knobs: Knobs,
    registry: Registry,
    report: Callable[[Diagnostic], None],
) -> tuple[Module, Module]:
    """Gives the script with its choices selected, and a copy of the payload that it has transformed."""
    selected, transformed, log = (script or payload).clone(), payload.clone(), _ConstraintLog()
    for library in libraries:
        if any(isinstance(op, Choice | ConstrainParams) for op in library.walk()):
            _link(library, selected, report)
    select_knobs(selected, knobs)
    running = selected
    if script is None:  # it may transform itself
        running = transformed = selected.clone()
    log.constraints = running.walk(ConstrainParams)
    engine = Engine(transformed, Script(running, libraries), Rewriter(lambda _: None), registry, [log])
    engine.run(entry_point, knobs=knobs)
    verify(transformed)
    for position, constraint in enumerate(selected.walk(ConstrainParams)):
        _settle(constraint, log.results[position], report)
    give_required_types(selected)
    return selected, transformed


def _link(library: Module, script: Module, report: Callable[[Diagnostic], None]) -> None:
    """Copies the library's sequences. They become private, so the library may still be loaded beside the script."""
    rewriter = Rewriter()
    homes = [sequence.parent for sequence in script.walk(NamedSequence)]
    home = next(filter(None, homes), script)
    own = dict(Symbols().members(home))
    for sequence in library.walk(NamedSequence):
        other = own.get(sequence.sym_name)
        if other and sequence.is_declaration:
            continue
        if other and not (isinstance(other, NamedSequence) and other.is_declaration):
            message = f"the tuned script keeps its own @{sequence.sym_name}, and has no place for this one"
            report(Diagnostic(Severity.WARNING, message, sequence.location).advise("rename one of them"))
            continue
        own[sequence.sym_name] = copy = clone(sequence)
        if not copy.is_declaration:
            rewriter.update(copy, sym_visibility="private")
        rewriter.at_end(home.regions[0].entry).insert(copy)
        if other:
            rewriter.erase(other)


def _settle(
    constraint: ConstrainParams, given: set[tuple[Attribute, ...] | None], report: Callable[[Diagnostic], None]
) -> None:
    """mlir-opt cannot run a constraint, so one that has held makes way for its results.

    %half = smt.constrain_params(%size) {...}    ->    %half = param.constant 16
    """
    if len(given) == 1 and (results := next(iter(given))) is not None:
        rewriter = Rewriter()
        pairs = zip(results, constraint.results, strict=True)
        constants: list[Operation] = [ParamConstant.create([], [it.type], {"value": value}) for value, it in pairs]
        rewriter.replace(constraint, [rewriter.before(constraint).value(constant) for constant in constants])
    elif given:
        why = "it fails, and the script goes on" if None in given else "its results differ from run to run"
        message = f"this constraint stays in the tuned script, so mlir-opt cannot run that: {why}"
        report(Diagnostic(Severity.WARNING, message, constraint.location))
