"""Hands requests to Dask's workers.

Each worker gets one at a time, which is pinned to it. So a worker that dies takes just that one along, and Dask does
not try it on the next worker, which it might kill too.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, NamedTuple
from uuid import uuid4

import dask
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.protocol.pickle import dumps

from interpreter.tuning.problem import Problem
from interpreter.tuning.runner import Runner, close_runners
from interpreter.tuning.trials import Rejection, Status
from payload_ir import DiagnosticError

_LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.5
_CONNECT_SECONDS = 15
_SECONDS_WITHOUT_WORKERS = 60

_QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.tick.limit": "1h",
    "distributed.admin.system-monitor.interval": "1h",
}
"""Dask's own monitoring would run while candidates are timed."""


def connect(scheduler: str | None, workers: int, cleanup: ExitStack) -> Client:
    """The workers of a local cluster are threads, since all they do is wait for their runners' processes."""
    logger = logging.getLogger("distributed")
    cleanup.callback(logger.setLevel, logger.level)
    logger.setLevel(logging.CRITICAL)
    if scheduler is None:
        cleanup.enter_context(dask.config.set(_QUIET))
        local = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",  # Dask listens here even without a dashboard
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
        scheduler = cleanup.enter_context(local).scheduler_address
    try:
        client: Client = cleanup.enter_context(Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise DiagnosticError(f"cannot reach a Dask scheduler at '{scheduler}': {error}") from None
    return client


class WorkerDied(Rejection):
    """The candidate may not be to blame."""


class _Request(NamedTuple):
    ticket: int
    future: Future[Any]


class Workers:
    """They may join and leave at any time."""

    def __init__(self, client: Client, problem: Problem, cleanup: ExitStack) -> None:
        self._client, self._problem, self._timeout = client, dumps(problem), problem.timeout
        self._addresses: list[str] = []
        self._runners: dict[str, Future[Any]] = {}
        self._requests: dict[str, _Request] = {}
        self._wake_ups: SimpleQueue[object] = SimpleQueue()
        self._last_count = self._last_seen = monotonic()
        cleanup.callback(self._close)
        self._count()

    def __len__(self) -> int:
        return len(self._addresses)

    @property
    def has_idle(self) -> bool:
        return any(address not in self._requests for address in self._addresses)

    @property
    def are_all_idle(self) -> bool:
        return self.has_idle and not self._requests

    def submit(self, ticket: int, request: str, argument: object) -> None:
        """To an idle worker. `answers` gives the ticket back."""
        address = next(address for address in self._addresses if address not in self._requests)
        if address not in self._runners:
            self._runners[address] = self._pinned(address, Runner, self._problem, self._timeout)
        future = self._pinned(address, Runner.ask, self._runners[address], request, argument)
        future.add_done_callback(self._wake_ups.put)
        self._requests[address] = _Request(ticket, future)

    def _pinned(self, address: str, function: Callable[..., object], *arguments: object) -> Future[Any]:
        key = f"transform-opt-{uuid4().hex}"
        future: Future[Any] = self._client.submit(function, *arguments, key=key, workers=[address])
        return future

    def answers(self) -> Iterator[tuple[int, Any]]:
        """Those that come within a moment. One may be a Rejection. Raises DiagnosticError if the search can't go on."""
        with suppress(Empty):
            self._wake_ups.get(timeout=_POLL_SECONDS)
        if monotonic() - self._last_count >= _POLL_SECONDS:
            self._count()
        for address, (ticket, future) in list(self._requests.items()):
            if future.done() or address not in self._addresses:
                del self._requests[address]
                yield ticket, self._answer(address, future)

    def _answer(self, address: str, future: Future[Any]) -> object:
        try:
            answer = future.result(timeout=_CONNECT_SECONDS if address in self._addresses else 0)
        except (CancelledError, KilledWorker, TimeoutError):
            self._count()  # which fails if it is the scheduler that is gone
            self._runners.pop(address, None)
            return WorkerDied(Status.CRASHED, "its worker died")
        except Exception as error:
            raise DiagnosticError(f"the worker at {address} cannot run candidates: {error!r}").advise(
                'each worker needs this version of "transform-opt[tune]"'
            ) from None
        if isinstance(answer, DiagnosticError):
            raise answer
        return answer

    def _count(self) -> None:
        try:
            self._addresses = sorted(self._client.nthreads())
        except Exception as error:  # its kind depends on how far the client has shut itself down
            raise DiagnosticError(f"the connection to the Dask scheduler is lost: {error}") from None
        self._runners = {address: it for address, it in self._runners.items() if address in self._addresses}
        self._last_count = monotonic()
        if self._addresses:
            self._last_seen = self._last_count
        elif self._last_count - self._last_seen > _SECONDS_WITHOUT_WORKERS:
            raise DiagnosticError(f"the Dask scheduler has had no worker for {_SECONDS_WITHOUT_WORKERS} s").advise(
                "start one with: dask worker ADDRESS"
            )

    def _close(self) -> None:
        if self._runners and self._client.status == "running":
            keys = [runner.key for runner in self._runners.values()]
            with suppress(OSError):
                self._client.run(close_runners, keys, workers=list(self._runners), on_error="ignore")
