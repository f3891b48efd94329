"""Runs compiled code in a child process, so that whatever it does becomes an exception in the parent."""

from __future__ import annotations

import faulthandler
import os
import pickle
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, Generic, NamedTuple, NoReturn, TypeVar

from payload_ir.ir.diagnostics import DiagnosticError, describe_bug
from payload_ir.ir.location import UNKNOWN, Location

_Result = TypeVar("_Result")

DEFAULT_TIME_LIMIT = 30.0
_LONGEST_TIMER = 1e8

Limited = Callable[[], AbstractContextManager[None]]
"""`with limited():` puts a part of the work under the time limit, which each such part has anew."""

_CAUSES = {
    signal.SIGSEGV: "an access to memory that is not its own, or a stack overflow",
    signal.SIGBUS: "an access to memory that is not its own",
    signal.SIGFPE: "an integer division by zero, or one that overflows",
    signal.SIGILL: "undefined behaviour",
    signal.SIGTRAP: "undefined behaviour",
    signal.SIGKILL: "a lack of memory",
}


class Crash(DiagnosticError):
    """The child process died."""


class InvalidAccess(Crash):
    """The child process died of touching memory that is not its own."""


class TimeLimitReached(DiagnosticError):
    """The child process was stopped."""


class Outcome(NamedTuple, Generic[_Result]):
    value: _Result | None
    error: DiagnosticError | None
    printed: str
    """All that went to standard output, up to the error if there is one."""

    def result(self) -> _Result:
        """The value, unless there is an error to raise."""
        if self.error:
            raise self.error
        return self.value  # type: ignore[return-value]


def run_in_child(
    work: Callable[[Limited], _Result],
    time_limit: float = DEFAULT_TIME_LIMIT,
    *,
    location: Location = UNKNOWN,
    waiting: Callable[[], None] | None = None,
) -> Outcome[_Result]:
    """Forks, so `work` may be any closure, and changes nothing here. What it returns must pickle.

    The error is a DiagnosticError that it raised, or a Crash or TimeLimitReached at `location`.
    `waiting` is called many times a second meanwhile.
    """
    with TemporaryFile() as answer, TemporaryFile() as output, TemporaryFile() as complaints:
        sys.stdout.flush()
        sys.stderr.flush()
        if not (child := os.fork()):
            _serve(partial(work, partial(_limited, time_limit)), answer, output, complaints, location)
        status = _wait(child, waiting)
        printed, said = (_contents(file).decode(errors="replace") for file in (output, complaints))
        if status or not (answered := _contents(answer)):
            return Outcome(None, _explain(status, said, time_limit, location), printed)
        sys.stderr.write(said)
        value, error = pickle.loads(answered)
        return Outcome(value, error, printed)


def _contents(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()


def _wait(child: int, waiting: Callable[[], None] | None) -> int:
    try:
        while waiting and not os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            waiting()
            time.sleep(0.005)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except BaseException:  # such as Ctrl-C
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        raise


def _serve(
    work: Callable[[], Any], answer: IO[bytes], output: IO[bytes], complaints: IO[bytes], location: Location
) -> NoReturn:
    status = 1
    try:
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in signal.SIGALRM, signal.SIGINT:  # Python's handlers would wait for compiled code to return
            signal.signal(number, signal.SIG_DFL)
        sys.stdout, sys.stderr = _redirected(1, output), _redirected(2, complaints)
        try:
            answer.write(pickle.dumps((work(), None)))
        except DiagnosticError as error:
            answer.write(pickle.dumps((None, error)))
        except Exception as bug:
            answer.write(pickle.dumps((None, DiagnosticError(f"internal error: {describe_bug(bug)}", location))))
        for stream in answer, sys.stdout, sys.stderr:
            stream.flush()
        status = 0
    finally:
        os._exit(status)


def _redirected(descriptor: int, file: IO[bytes]) -> Any:
    """Sends a standard stream to the file, line by line, so that little is lost in a crash."""
    os.dup2(file.fileno(), descriptor)
    return open(descriptor, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False)


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_REAL, min(seconds, _LONGEST_TIMER))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _explain(status: int, said: str, time_limit: float, location: Location) -> DiagnosticError:
    if status == -signal.SIGALRM:
        message = f"the compiled code did not finish within the time limit of {time_limit:g} s"
        return TimeLimitReached(message, location).advise("--time-limit raises it")
    last_words = said.strip().splitlines()[-1:]
    if failure := next((line for line in said.splitlines() if line.startswith("LLVM ERROR: ")), None):
        return Crash(f"LLVM cannot compile this for this CPU: {failure.removeprefix('LLVM ERROR: ')}", location)
    if status >= 0:
        return Crash(f"the compiled code ended the process with status {status}", location)
    number = signal.Signals(-status)
    cause = f", likely from {_CAUSES[number]}" if number in _CAUSES else "".join(f": {line}" for line in last_words)
    kind = InvalidAccess if number in (signal.SIGSEGV, signal.SIGBUS) else Crash
    return kind(f"the compiled code crashed with {number.name}{cause}", location).advise(
        "--run without --native runs it on the reference machine, which names the op at fault"
    )
