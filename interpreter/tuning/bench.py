"""Applies the script under a candidate's choices, and has the result checked as `--check` does."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from interpreter.check.history import History
from interpreter.core.engine import Engine
from interpreter.core.scripts import Script
from interpreter.records import as_text
from interpreter.tuning import machine_lock
from interpreter.tuning.problem import Problem
from interpreter.tuning.trials import Candidate, Rejection, Status
from payload_ir import Diagnostic, DiagnosticError, Module, parse, verify
from payload_ir.execution.equivalence.comparison import Baseline, Verdict
from payload_ir.execution.equivalence.runners import definitions_in
from payload_ir.execution.equivalence.settings import Compiler, Settings
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.running import find_function, functions_in
from payload_ir.plugins import registry_with
from payload_ir.rewriting import Rewriter
from payload_ir.schema.symbols import qualified_name

_LONGEST_TIMER = 1e8


def rejection(status: Status, diagnostic: Diagnostic) -> Rejection:
    return Rejection(status, as_text(diagnostic.message), as_text(str(diagnostic.location.position or "")))


@contextmanager
def rejecting(status: Status) -> Iterator[None]:
    """An error inside is the candidate's."""
    try:
        yield
    except DiagnosticError as error:
        raise rejection(status, error.diagnostics[0]) from None


class Transformed(NamedTuple):
    module: Module
    deallocated: frozenset[str]
    """The functions in which leaks count."""


class Bench:
    """A problem, unpacked in the process that works on it."""

    def __init__(self, problem: Problem, folder: Path) -> None:
        self.problem = problem
        plugins = [plugin.unpack(folder / str(number)) for number, plugin in enumerate(problem.plugins)]
        self.registry = registry_with(plugins)
        read = partial(parse, allow_unregistered=True, plugins=plugins)
        self.payload = read(problem.payload.text)
        self._script = read(problem.script.text) if problem.script else None
        self._libraries = [read(library.text) for library in problem.libraries]
        self.original = find_function(self.payload, problem.function)

    @contextmanager
    def working(self) -> Iterator[None]:
        """The process ends by SIGALRM if this takes too long. Waiting for the machine does not count."""
        with machine_lock.working():
            signal.setitimer(signal.ITIMER_REAL, min(self.problem.timeout, _LONGEST_TIMER))
            try:
                yield
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)

    def transform(self, candidate: Candidate) -> Transformed:
        module, rewriter = self.payload.clone(), Rewriter(lambda _: None)
        history = History(rewriter)
        with rejecting(Status.REFUSED):
            engine = Engine(module, Script(self._script or module, self._libraries), rewriter, self.registry, [history])
            engine.run(self.problem.entry_point, knobs={**self.problem.fixed_knobs, **candidate})
            verify(module)
        return Transformed(module, history.states[-1].deallocated)


class Judge:
    """Runs the original once for all candidates. Raises DiagnosticError if it can't."""

    def __init__(self, bench: Bench, compiler: Compiler | None) -> None:
        self._bench, problem = bench, bench.problem
        limits = Limits.of(problem.max_steps, problem.max_memory)
        time_limit = problem.time_limit or Settings.time_limit
        self.settings = Settings(seed=problem.seed, limits=limits, compiler=compiler, time_limit=time_limit)
        self._baseline = Baseline(qualified_name(bench.original), bench.original, self.settings)
        with bench.working():
            self.runs = list(self._baseline.trials(problem.inputs))
        """Those of the original. The first is on the inputs on which candidates are measured."""

    def check(self, candidate: Transformed) -> Verdict:
        """The function that is tuned must pass, or this raises Rejection."""
        changed = definitions_in(candidate.module).get(self._baseline.name)
        verdict = _without_fault(self._baseline.judge(changed, candidate.deallocated, self.runs))
        if obstacle := verdict.obstacle:
            is_bound = any("--max-steps" in advice or "--time-limit" in advice for advice in obstacle.help)
            raise rejection(Status.TOO_SLOW if is_bound else Status.UNCHECKED, obstacle)
        return verdict

    def vet(self, winner: Candidate) -> None:
        """Looks for faults in the whole payload, since a choice may bear on other functions too. Raises Rejection.

        Each starts on the machine, which sees more than the compiled code to which `check` may have turned.
        """
        functions = functions_in(self._bench.payload)
        if self.settings.compiler is None:
            del functions[self._baseline.name]
        if not functions:
            return
        with self._bench.working():
            module, deallocated = self._bench.transform(winner)
        changed = definitions_in(module)
        for name, function in functions.items():
            with self._bench.working():
                _without_fault(Baseline(name, function, self.settings).judge(changed.get(name), deallocated))


def _without_fault(verdict: Verdict) -> Verdict:
    if verdict.fault:
        diagnostic = verdict.fault.as_diagnostic()
        diagnostic.message = f"in @{verdict.name}, {diagnostic.message}"
        raise rejection(Status.WRONG, diagnostic)
    return verdict
