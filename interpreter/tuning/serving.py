"""The process in which a worker's candidates run. It answers pickled requests on its standard streams."""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

from interpreter.tuning import machine_lock
from interpreter.tuning.bench import Bench
from interpreter.tuning.memory_meter import MemoryMeter
from interpreter.tuning.trials import Candidate, Objective, Rejection, Status, Trial
from payload_ir import DiagnosticError
from payload_ir.ir.diagnostics import describe_bug
from payload_ir.ir.runtime import bulk_work


class Server:
    """Each public method is a request. `prepare` comes first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def prepare(self, pickled_problem: bytes) -> None:
        with machine_lock.working():
            self._bench = bench = Bench(pickle.loads(pickled_problem), self._folder)
        with bench.registry.activated():
            if bench.problem.objective is Objective.TIME:
                from interpreter.tuning.stopwatch import Stopwatch

                self._stopwatch = Stopwatch(bench)
                self._meter: Stopwatch | MemoryMeter = self._stopwatch
            else:
                self._meter = MemoryMeter(bench)

    def measure(self, candidate: Candidate) -> Trial:
        with self._bench.registry.activated():
            return self._meter.measure(candidate)

    def time_in_turns(self, leaders: Sequence[Candidate]) -> list[Trial]:
        with self._bench.registry.activated():
            return self._stopwatch.time_in_turns(leaders)

    def vet(self, winner: Candidate) -> None:
        with self._bench.registry.activated():
            self._meter.judge.vet(winner)

    def answer(self, request: str, argument: object) -> object:
        """An exception is an answer too."""
        try:
            with bulk_work():
                return getattr(self, request)(argument)
        except (Rejection, DiagnosticError) as error:
            return error
        except Exception as bug:
            return Rejection(Status.CRASHED, f"internal error: {describe_bug(bug)}")


def _listen(requests: SimpleQueue[Any], descriptor: int, folder: Path) -> None:
    """Also during a trial, so that this process and its children never outlive the worker."""
    try:
        with open(descriptor, "rb") as stream:
            while True:
                requests.put(pickle.load(stream))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)


def serve(folder: Path) -> None:
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(requests, os.dup(0), folder), daemon=True).start()
    with open(os.dup(1), "wb") as answers:
        os.register_at_fork(after_in_child=answers.close)  # or a child that hangs would hide this process's death
        for descriptor in 0, 1:  # a script may print
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        server, answer = Server(folder), None
        while True:
            answers.write(pickle.dumps(answer))  # the first says that this process has started
            answers.flush()
            answer = server.answer(*requests.get())


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
