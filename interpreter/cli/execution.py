"""`--check` and `--run`. Only they import this, and with it numpy and pydantic."""

from __future__ import annotations

import sys
from dataclasses import replace

from interpreter.check.checker import Checker
from interpreter.check.report import CheckReport
from interpreter.cli.arguments import Arguments
from interpreter.cli.arrays import print_run, read_arrays
from interpreter.cli.watching import Watch
from interpreter.core.engine import StepObserver
from interpreter.progress import Progress
from payload_ir import Module, Severity
from payload_ir.dialects import func
from payload_ir.execution.equivalence.comparison import Settings
from payload_ir.execution.equivalence.inputs import InputGenerator
from payload_ir.execution.machine.cells import Array
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.outcome import Execution
from payload_ir.execution.machine.running import find_function, functions_in, run_function
from payload_ir.rewriting.rewriter import Rewriter


class Examination:
    """Make it before the module is transformed. What it finds goes to the rewriter's `report`."""

    def __init__(self, arguments: Arguments, module: Module, rewriter: Rewriter, observers: list[StepObserver]) -> None:
        self._arguments, self._module, self._report = arguments, module, rewriter.report
        self._limits = Limits.of(arguments.max_steps, arguments.max_memory)
        self._progress = Progress()
        self._given = None if arguments.inputs is None else read_arrays(arguments.inputs)
        self._original = module.clone() if arguments.run and self._given is None else module
        self._checker: Checker | None = None
        if arguments.check:
            settings = Settings(arguments.check_trials, arguments.seed or 0, arguments.check_tolerance, self._limits)
            settings = replace(settings, time_limit=arguments.time_limit or settings.time_limit)
            self._checker = Checker(module, rewriter, settings, self._progress, strict=arguments.check_strict)
            observers.append(self._checker.history)

    def check(self, watch: Watch) -> CheckReport | None:
        if self._checker is None:
            return None
        with self._progress:
            report = self._checker.run()
        for diagnostic in self._checker.diagnostics:
            self._report(diagnostic)
        watch.blamed(self._checker.culprits)
        return report

    def run(self, name: str) -> str:
        """What the function prints, and then each result."""
        with self._progress:
            execution = self._execute(name.removeprefix("@"), find_function(self._module, name))
        for fault in execution.faults:
            self._report(fault.as_diagnostic())
        for leak in execution.leaks:
            self._report(leak.as_diagnostic(Severity.WARNING))
        sys.stderr.write(execution.printed_to_stderr)
        return print_run(execution.printed, execution.results)

    def _execute(self, name: str, function: func.Func) -> Execution:
        def run(arrays: list[Array]) -> Execution:
            return run_function(
                function, arrays, self._limits, tick=lambda steps: self._progress.show(f"@{name}: {steps:,} steps")
            )

        if self._given is not None:
            return run(self._given)
        # Inputs come from the function as it was, so that a seed means the same whatever the script.
        original = functions_in(self._original).get(name, function)
        if len(original.function_type.inputs) != len(function.function_type.inputs):
            original = function
        generator = InputGenerator(original, self._arguments.seed or 0, self._limits.memory)
        first = None
        for inputs in generator.candidates(0):
            execution = run(inputs.arrays)
            if execution.finished or run_function(original, inputs.arrays, self._limits).finished:
                return execution
            first = first or execution
        assert first is not None
        return first
