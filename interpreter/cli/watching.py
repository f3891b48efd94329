"""What looks on while a job runs. In a plain run that is only the progress line, and only on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from interpreter.cli.outputs import Output
from interpreter.core.engine import Engine, StepObserver
from interpreter.progress import Progress
from payload_ir import Diagnostic, Module
from payload_ir.rewriting.rewriter import Rewriter
from transform_ops.schema import TransformOp

if TYPE_CHECKING:
    from interpreter.check.history import Step
    from interpreter.check.report import CheckReport

_TICK_SECONDS = 0.2


class Watch(StepObserver):
    """One watches all parts of the input. `Reporting` fills in the methods that do nothing here."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._progress = Progress()
        self._started = monotonic()
        self._activity = ""
        self._step_count = 0

    def follow(self, module: Module, rewriter: Rewriter, observers: list[StepObserver]) -> None:
        """The module has been read."""
        if self._is_terminal:
            observers.append(self)

    def step_started(self, op: TransformOp, engine: Engine) -> None:
        self._step_count += 1
        self._activity = f"step {self._step_count:,}: {op.name} at {op.location}"

    @contextmanager
    def phase(self, activity: str) -> Iterator[None]:
        """A thread redraws the line, so that it also moves during one long step."""
        if not self._is_terminal:
            yield
            return
        from threading import Event, Thread

        self._activity, done = activity, Event()

        def tick() -> None:
            while not done.wait(_TICK_SECONDS):
                self._progress.show(f"{monotonic() - self._started:.0f} s, {self._activity}")

        ticker = Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
            self._progress.clear()

    @contextmanager
    def transforming(self, flag: str) -> Iterator[None]:
        """Around the pass of a flag or, where that is empty, the script."""
        with self.phase(f"--{flag}" if flag else "starting the script"):
            yield

    @contextmanager
    def examining(self) -> Iterator[None]:
        """Around `--check` and `--run`, which show their own progress."""
        yield

    def blamed(self, culprits: Sequence[Step | None]) -> None:
        """The check has found these steps, one for each of its findings."""

    def add_panel(self, html: str) -> None:
        """For the page of `--report`."""

    def stopped(self, diagnostics: Sequence[Diagnostic]) -> None:
        """Nothing more will happen to the module."""

    def finished(self, title: str, printed: Sequence[Diagnostic], check: CheckReport | None) -> None:
        """One part of the input is done."""

    def abandoned(self, errors: Sequence[Diagnostic]) -> None:
        """The command fails for a reason that belongs to no part, such as a file that can't be read or written."""

    def outputs(self) -> Iterator[Output]:
        """The files that record all the parts."""
        yield from ()
