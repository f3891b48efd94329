"""Settings of the Python runtime that suit work on large, deeply nested IR."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Callable
from threading import RLock, get_ident
from typing import Any, ClassVar, TypeVar

from payload_ir.ir.interrupts import with_cleanup

_Result = TypeVar("_Result")

_RECURSION_LIMIT = 12_000
"""Code recurses only into nested regions and terms, whose depth the reader limits."""


LOADING = RLock()
"""Held while definitions are imported on demand, so that no thread sees a dialect or a table half filled."""

INTERNING = RLock()
"""Held while a type or an attribute is made, so that two threads never make equal ones."""


class bulk_work:  # used like a function
    """Allows deep recursion, and pauses the cycle collector, which would rescan the growing graph again and again.

    Both settings belong to the whole process. The last thread to leave puts the recursion limit back. The collector
    resumes when the first one leaves, or it would never run in a server that is always busy.
    """

    _lock: ClassVar = RLock()
    _holders: ClassVar[dict[int, bulk_work]] = {}
    """The outermost one of each thread."""
    _old_limit: ClassVar[int | None] = None
    _has_paused: ClassVar[bool] = False

    def __enter__(self) -> None:
        if get_ident() in self._holders:
            return
        with self._lock:
            self._holders[get_ident()] = self
            if bulk_work._old_limit is None:
                bulk_work._old_limit = sys.getrecursionlimit()
                bulk_work._has_paused = gc.isenabled()
                sys.setrecursionlimit(max(bulk_work._old_limit, _RECURSION_LIMIT))
                gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._holders.get(get_ident(), self) is not self:
            return
        with self._lock:
            self._holders.pop(get_ident(), None)
            if bulk_work._has_paused:
                gc.enable()
                bulk_work._has_paused = False
            if bulk_work._old_limit is not None and not self._holders:
                sys.setrecursionlimit(bulk_work._old_limit)
                bulk_work._old_limit = None


def in_bulk(work: Callable[[], _Result]) -> _Result:
    """`bulk_work` for the entry points of a long-lived process: no interrupt keeps the settings from being put back."""
    settings = bulk_work()
    free_locks = [lock for lock in (LOADING, INTERNING, bulk_work._lock) if not _is_held(lock)]

    def run() -> _Result:
        settings.__enter__()
        return work()

    def put_back() -> None:
        settings.__exit__()
        for lock in free_locks:
            while _is_held(lock):  # under a debugger, an interrupt can skip the end of a `with` statement
                lock.release()

    return with_cleanup(run, put_back)


def _is_held(lock: Any) -> bool:
    """By this thread."""
    return bool(lock._is_owned())


def skip_teardown() -> None:
    """For a process that is about to end, where freeing a large graph object by object would be time wasted."""
    gc.freeze()
    gc.unfreeze()  # all objects now count as old, so no collection is due
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)
