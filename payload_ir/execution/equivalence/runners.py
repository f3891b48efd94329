"""Runs one version of a function: on the machine, which sees more faults, or compiled where that would be slow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from time import process_time
from typing import Any

from payload_ir.dialects import func, llvm
from payload_ir.execution.equivalence.referents import with_referents
from payload_ir.execution.equivalence.settings import CompiledRun, Function, Settings
from payload_ir.execution.machine.core import Watcher
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.outcome import Execution
from payload_ir.execution.machine.running import functions_in
from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import FunctionType
from payload_ir.schema.symbols import qualified_name

PATIENCE = 1.5
"""The seconds of CPU time after which a run on the machine gives way to compiled code."""

LAST_RESORT = 20.0
"""The seconds of CPU time that the machine gets for all runs of a version that can't be compiled."""


def definitions_in(root: Operation) -> dict[str, Function]:
    """The functions with a body, lowered or not."""
    return {**lowered_functions_in(root), **functions_in(root)}


def lowered_functions_in(root: Operation) -> dict[str, llvm.Func]:
    return {qualified_name(op): op for op in root.walk(llvm.Func) if not op.is_declaration}


class NotCompiled(ExecutionError):
    """Compiled code can't judge this function, though the machine might."""


class _TooSlow(Exception):
    pass


class Runner:
    """Once the function has run compiled, it always does. `type` tells what a lowered one takes and returns."""

    def __init__(
        self,
        function: Function,
        settings: Settings,
        type: FunctionType | None = None,
        *,
        is_original: bool = False,
        is_slow: bool = False,
    ) -> None:
        self.function, self._settings, self._is_original = function, settings, is_original
        self.type = function.function_type if isinstance(function, func.Func) else type or FunctionType((), ())
        self._is_slow = is_slow
        self._compiled: CompiledRun | None = None
        self._obstacle: Diagnostic | None = None
        """Why it can't be compiled."""
        self._seconds_left = LAST_RESORT

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def run(self, arguments: Sequence[Any], gap: int, watcher: Watcher | None = None) -> Execution:
        """Raises ExecutionError if neither way leads to an end."""
        function, settings = self.function, self._settings
        if isinstance(function, llvm.Func):
            return self._run_lowered(arguments, gap)
        if settings.compiler is None or settings.limits.steps > Limits.steps:  # whoever raises that bound will wait
            return settings.run(function, arguments, gap, watcher)
        if not self._is_slow:
            try:
                return self._on_machine(function, arguments, gap, watcher, PATIENCE)
            except _TooSlow:
                self._is_slow = True
            except ExecutionError as error:
                if not any(op.dialect == "llvm" for it in with_referents(function) for op in it.walk()):
                    raise
                if (run := self._run_compiled(arguments, gap)) is None:
                    raise error from None
                self._is_slow = True
                return run
        return self._run_compiled(arguments, gap) or self._as_last_resort(function, arguments, gap, watcher)

    def attempt(self, arguments: Sequence[Any], gap: int, watcher: Watcher | None, steps: int) -> Execution:
        """For inputs that may make it run for ever, which is no reason to compile it."""
        if self.is_compiled or isinstance(self.function, llvm.Func):
            return self.run(arguments, gap)
        limits = replace(self._settings.limits, steps=steps)
        return replace(self._settings, limits=limits).run(self.function, arguments, gap, watcher)

    def _on_machine(
        self, function: func.Func, arguments: Sequence[Any], gap: int, watcher: Watcher | None, seconds: float
    ) -> Execution:
        end = process_time() + seconds

        def tick(steps: int) -> None:
            if process_time() > end:
                raise _TooSlow
            if self._settings.tick:
                self._settings.tick(steps)

        return replace(self._settings, tick=tick).run(function, arguments, gap, watcher)

    def _run_compiled(self, arguments: Sequence[Any], gap: int) -> Execution | None:
        if (compiler := self._settings.compiler) is None or self._obstacle:
            return None
        try:
            self._compiled = self._compiled or compiler(self.function, self.type, self._settings, self._is_original)
            return self._compiled(arguments, gap)
        except DiagnosticError as error:
            if self._compiled and not isinstance(error, NotCompiled):
                raise
            self._compiled, self._obstacle = None, error.diagnostics[0]
            return None

    def _run_lowered(self, arguments: Sequence[Any], gap: int) -> Execution:
        if run := self._run_compiled(arguments, gap):
            return run
        raise self._giving_up("the machine does not run a function of the llvm dialect")

    def _as_last_resort(
        self, function: func.Func, arguments: Sequence[Any], gap: int, watcher: Watcher | None
    ) -> Execution:
        start = process_time()
        try:
            return self._on_machine(function, arguments, gap, watcher, self._seconds_left)
        except _TooSlow:
            error = self._giving_up(f"the machine needs more than {LAST_RESORT:g} s of CPU time")
            raise error.advise(f"with a --max-steps above {Limits.steps:,}, it takes as long as it needs") from None
        finally:
            self._seconds_left -= process_time() - start

    def _giving_up(self, reason: str) -> ExecutionError:
        because = f", and {self._obstacle.message}" if self._obstacle else ""
        return ExecutionError(reason + because, self.function.location)
