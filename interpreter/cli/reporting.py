"""`--report`, `--trace`, `--print-steps` and `--timing`. Only they import this, and with it the recorder."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from time import perf_counter

from interpreter.check.history import Step
from interpreter.check.report import CheckReport
from interpreter.cli.arguments import Arguments
from interpreter.cli.outputs import Output
from interpreter.cli.rendering import harmless, uses_colour
from interpreter.cli.watching import Watch
from interpreter.core.engine import StepObserver
from interpreter.records import DiagnosticRecord
from interpreter.report.page import render_page
from interpreter.report.recorder import Recorder
from interpreter.report.steps import StepLog
from interpreter.report.terminal import Styled, step_diffs, timing_table
from interpreter.report.trace import Run, Trace
from payload_ir import Diagnostic, Module
from payload_ir.rewriting.rewriter import Rewriter


class Reporting(Watch):
    def __init__(self, arguments: Arguments) -> None:
        super().__init__()
        self._arguments = arguments
        self._runs: list[Run] = []
        self._panels: list[str] = []
        self._start_part()

    def _start_part(self) -> None:
        arguments = self._arguments
        self._log = Recorder() if arguments.report or arguments.trace or arguments.print_steps else StepLog()
        self._seconds: dict[str, float] = defaultdict(float)

    def follow(self, module: Module, rewriter: Rewriter, observers: list[StepObserver]) -> None:
        super().follow(module, rewriter, observers)
        observers.append(self._log)
        with super().phase("recording the input"), self._log.off_the_clock():
            self._log.follow(module, rewriter)

    @contextmanager
    def phase(self, activity: str) -> Iterator[None]:
        with super().phase(activity), self._timed(activity):
            yield

    @contextmanager
    def transforming(self, flag: str) -> Iterator[None]:
        step = self._log.running_pass(flag) if flag else nullcontext()
        with super().phase(f"--{flag}" if flag else "starting the script"), step:
            yield

    @contextmanager
    def examining(self) -> Iterator[None]:
        with self._timed("running the payload"):
            yield

    @contextmanager
    def _timed(self, activity: str) -> Iterator[None]:
        started = perf_counter()
        try:
            yield
        finally:
            self._seconds[activity] += perf_counter() - started

    def blamed(self, culprits: Sequence[Step | None]) -> None:
        for finding, culprit in enumerate(culprits):
            if culprit and isinstance(self._log, Recorder):
                self._log.blame(finding, culprit)

    def add_panel(self, html: str) -> None:
        self._panels.append(html)

    def stopped(self, diagnostics: Sequence[Diagnostic]) -> None:
        self._log.close(diagnostics)

    def finished(self, title: str, printed: Sequence[Diagnostic], check: CheckReport | None) -> None:
        log = self._log
        if isinstance(log, Recorder):
            self._runs.append(log.run(title, printed, check))
            self._seconds["recording"] = log.overhead
        if self._arguments.print_steps:
            _print(step_diffs(self._runs[-1]))
        if self._arguments.timing:
            _print(timing_table(log.steps, self._seconds))
        self._start_part()

    def abandoned(self, errors: Sequence[Diagnostic]) -> None:
        self._runs = self._runs or [Recorder().run(self._arguments.input, [])]
        for run in self._runs:
            run.failed = True
            run.diagnostics += map(DiagnosticRecord.of, errors)

    def outputs(self) -> Iterator[Output]:
        trace = Trace(version=1, runs=self._runs)
        if self._arguments.trace:
            yield Output(self._arguments.trace, f"{trace.to_json()}\n")
        if self._arguments.report:
            yield Output(self._arguments.report, render_page(trace, self._panels))


def _print(lines: Iterable[Styled]) -> None:
    colour = uses_colour(sys.stderr)
    for text, style in lines:
        sys.stderr.write(f"\x1b[{style}m{harmless(text)}\x1b[0m\n" if colour and style else f"{harmless(text)}\n")
