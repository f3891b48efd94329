"""The objective of time: a candidate that passes the check is compiled, and timed on a quiet machine."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from interpreter.tuning import machine_lock
from interpreter.tuning.bench import Bench, Judge, Transformed, rejecting, rejection
from interpreter.tuning.trials import Candidate, Status, Trial
from payload_ir.dialects import func
from payload_ir.execution.equivalence.correspondence import Correspondence
from payload_ir.execution.equivalence.runners import Runner
from payload_ir.execution.equivalence.weights import with_weights_filled
from payload_ir.native import Contender, TimeLimitReached, run_in_child, time_interleaved
from payload_ir.native.backend import require_llvm
from payload_ir.native.benchmarking import contender
from payload_ir.native.checking.running import CheckedKernel
from payload_ir.native.isolation import Limited
from payload_ir.native.preparation import find_definition
from payload_ir.schema.symbols import qualified_name

_SECONDS_IN_SEARCH, _SECONDS_FOR_LEADERS = 0.15, 0.5


def cpu_name() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"), re.MULTILINE)
    family = str(require_llvm().get_host_cpu_name())
    return f"{model[1]} ({family})" if model else family


class Stopwatch:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._cpu = bench, cpu_name()
        self.judge = Judge(bench, partial(CheckedKernel, waiting=lambda: None))

    def measure(self, candidate: Candidate) -> Trial:
        """Raises Rejection."""
        with self._bench.working():
            transformed = self._bench.transform(candidate)
            self.judge.check(transformed)
            compiled = self._compile(transformed)
        (seconds,) = self._time([compiled], _SECONDS_IN_SEARCH)
        return Trial(candidate, Status.OK, seconds, cpu=self._cpu)

    def time_in_turns(self, leaders: Sequence[Candidate]) -> list[Trial]:
        rivals = []
        for leader in leaders:
            with self._bench.working():
                rivals.append(self._compile(self._bench.transform(leader)))
        times = self._time(rivals, _SECONDS_FOR_LEADERS)
        return [Trial(knobs, Status.OK, seconds, cpu=self._cpu) for knobs, seconds in zip(leaders, times, strict=True)]

    def _compile(self, transformed: Transformed) -> Contender:
        problem, original, first = self._bench.problem, self._bench.original, self.judge.runs[0]
        inputs = list(first.inputs.arrays)
        with rejecting(Status.REFUSED):
            changed = with_weights_filled(find_definition(transformed.module, problem.function), problem.seed)
            if isinstance(changed, func.Func):
                correspondence = Correspondence(original, Runner(changed, self.judge.settings), None)
                blanks = correspondence.out_parameters(first.ending)
                inputs += [np.zeros(blank.shape, bool) for blank in blanks]  # which convert to any type
            return contender(changed.root, qualified_name(changed), inputs, problem.threads, original)

    def _time(self, rivals: Sequence[Contender], seconds_each: float) -> list[float]:
        """The quickest call of each, since other programs can only add to a time."""

        def take_turns(limited: Limited) -> list[float]:
            return [timing.best for timing in time_interleaved(rivals, seconds_each, limited)]

        with machine_lock.timing():
            outcome = run_in_child(take_turns, self.judge.settings.time_limit, location=self._bench.original.location)
        if error := outcome.error:
            status = Status.TOO_SLOW if isinstance(error, TimeLimitReached) else Status.CRASHED
            raise rejection(status, error.diagnostics[0])
        return outcome.result()
