"""A worker's hold on the process that runs its candidates.

That process keeps its imports and the original's results from trial to trial. A candidate that crashes or hangs takes
it down, and not the worker, and a plugin leaves no trace in a worker that serves other searches.
"""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from interpreter.tuning import machine_lock
from interpreter.tuning.trials import Rejection, Status
from payload_ir import DiagnosticError


class _Process:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        folder = Path(mkdtemp(prefix="transform-opt-"))
        self._complaints = folder / "stderr"
        # numpy's own threads would spin while another candidate is timed.
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        with self._complaints.open("wb") as complaints:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "interpreter.tuning.serving", folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=complaints,
                env=environment,
                start_new_session=True,
            )
        self.stop = weakref.finalize(self, _stop, self._child, folder)

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def ask(self, request: str, argument: object) -> Any:
        assert self._child.stdin
        with suppress(BrokenPipeError):  # the missing answer tells why
            self._child.stdin.write(pickle.dumps((request, argument)))
            self._child.stdin.flush()
        return self.answer()

    def answer(self) -> Any:
        assert self._child.stdout
        try:
            answer = pickle.load(self._child.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _cause_of_death(self) -> Rejection:
        os.waitid(os.P_PID, self._child.pid, os.WEXITED | os.WNOWAIT)  # its number stays taken, for `stop`
        last_words = self._complaints.read_text(errors="replace").strip().splitlines()[-1:]
        self.stop()
        if (status := self._child.wait()) == -signal.SIGALRM:
            return Rejection(Status.TOO_SLOW, f"it was not built and checked within the timeout of {self._timeout:g} s")
        ending = f"died of {signal.Signals(-status).name}" if status < 0 else f"ended with status {status}"
        return Rejection(Status.CRASHED, ": ".join([f"its process {ending}", *last_words]))


def _stop(child: subprocess.Popen[bytes], folder: Path) -> None:
    """With all that it has started."""
    with suppress(OSError), child:
        if child.returncode is None:
            os.killpg(child.pid, signal.SIGKILL)
    shutil.rmtree(folder, ignore_errors=True)


class Runner:
    """Lives in a worker's memory. Its process goes with it, which Dask sees to when the client is gone."""

    def __init__(self, pickled_problem: bytes, timeout: float) -> None:
        self._problem, self._timeout = pickled_problem, timeout
        self._process: _Process | None = None
        self._is_closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Runner, (self._problem, self._timeout)

    def ask(self, request: str, argument: object) -> object:
        """Gives the Rejection or the DiagnosticError, if there is one. Dask would log it if it were raised."""
        try:
            return self._started().ask(request, argument)
        except (Rejection, DiagnosticError) as error:
            return error
        except (OSError, ValueError) as error:  # such as a pipe that `close` has closed
            return DiagnosticError(f"a worker cannot run candidates: {error}")

    def _started(self) -> _Process:
        if self._process and self._process.is_alive:
            return self._process
        try:
            with machine_lock.working():
                if self._is_closed:
                    raise DiagnosticError("the search has ended")
                self._process = process = _Process(self._timeout)
                process.answer()
            process.ask("prepare", self._problem)
        except Rejection as failure:
            raise DiagnosticError(f"cannot run the original function: {failure.reason}") from None
        return process

    def close(self) -> None:
        self._is_closed = True
        if self._process:
            self._process.stop()


def close_runners(keys: list[str], dask_worker: Any) -> None:
    """Dask calls this on each worker, beside the task that may be running there."""
    for key in keys:
        if key in dask_worker.data:
            dask_worker.data[key].close()
