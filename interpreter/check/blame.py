"""Finds the step that brought a fault in, by bisecting the payload's history."""

from __future__ import annotations

from typing import NamedTuple

from interpreter.check.history import History, Step
from payload_ir import DiagnosticError, Module, verify
from payload_ir.execution.equivalence.comparison import Baseline, Trial
from payload_ir.execution.equivalence.runners import definitions_in
from payload_ir.execution.machine.faults import Fault


class Blame(NamedTuple):
    step: Step | None
    """None if the payload was changed behind the rewriter's back."""
    fault: Fault
    """As it shows right after that step."""
    unclear: list[Step]
    """The steps just before it, after which the payload could not be run."""


class Bisector:
    """Use it while the history is travelling."""

    def __init__(self, history: History, module: Module) -> None:
        self._history, self._module = history, module
        self._verified: set[int] = set()
        self._suspects: list[int] = []
        """States around earlier culprits. One step often breaks many functions."""

    def blame(self, baseline: Baseline, trial: Trial, fault: Fault) -> Blame:
        states = self._history.states
        good, bad = -1, len(states) - 1
        candidates = list(range(bad))
        while candidates:
            probe = next((at for at in self._suspects if at in candidates), candidates[len(candidates) // 2])
            try:
                found = self._fault_in(probe, baseline, trial)
            except DiagnosticError:
                candidates.remove(probe)
                continue
            if found:
                bad, fault = probe, found
            else:
                good = probe
            candidates = [at for at in candidates if good < at < bad]
        self._suspects = [bad, bad - 1]
        unclear = [state.step for state in states[max(good, 0) + 1 : bad]]
        return Blame(states[bad].step if bad else None, fault, unclear)

    def _fault_in(self, position: int, baseline: Baseline, trial: Trial) -> Fault | None:
        """Raises DiagnosticError if that state is invalid, or can't be run."""
        state = self._history.states[position]
        self._history.visit(state)
        if position not in self._verified:
            verify(self._module)
            self._verified.add(position)
        return baseline.repeat(trial, definitions_in(self._module).get(baseline.name), state.deallocated)[1]
