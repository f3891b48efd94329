"""Keeps all searches on a machine from working while one of them times a candidate.

It is a readers-writer lock on two files, so the system releases it when a process dies. Whoever waits to time holds
the gate, through which all must pass, and so is not overtaken for ever. It is not reentrant.
"""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

_STEM = "/tmp/transform-opt-timing"  # not TMPDIR, in which the workers of one machine may differ


def working() -> AbstractContextManager[None]:
    """Shares the machine with other work."""
    return _entered(fcntl.LOCK_SH)


def timing() -> AbstractContextManager[None]:
    """Has the machine to itself."""
    return _entered(fcntl.LOCK_EX)


@contextmanager
def _entered(mode: int) -> Iterator[None]:
    with ExitStack() as held:
        with _locked(f"{_STEM}.gate", fcntl.LOCK_EX):
            held.enter_context(_locked(f"{_STEM}.lock", mode))
        yield


@contextmanager
def _locked(path: str, mode: int) -> Iterator[None]:
    # Linux refuses O_CREAT on another user's file in /tmp.
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | (0 if os.path.exists(path) else os.O_CREAT), 0o444)
    try:
        with suppress(PermissionError):
            os.fchmod(descriptor, 0o444)  # whatever the umask, since other users take part
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)
