"""Cleaning up in spite of Ctrl-C.

An interrupt can strike anywhere, also as a `finally` clause or an `__exit__` method starts. So a cleanup is written to
be run again from wherever it was cut short, and is run until it gets to its end.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")


def with_cleanup(work: Callable[[], _Result], cleanup: Callable[[], object]) -> _Result:
    """Like `try: work() finally: cleanup()`. An interrupt comes out as itself, whatever it caused on the way."""
    handled_outside = sys.exception()
    try:
        try:
            return work()
        finally:
            _run_to_the_end(cleanup)
    except BaseException as error:
        _run_to_the_end(cleanup)
        cause: BaseException | None = error
        while cause is not None and cause is not handled_outside and not isinstance(cause, KeyboardInterrupt):
            cause = cause.__cause__ or cause.__context__
        if cause is not error and cause is not handled_outside and cause is not None:
            raise KeyboardInterrupt from None
        raise


def _run_to_the_end(cleanup: Callable[[], object]) -> None:
    interrupt = None
    while True:
        try:
            cleanup()
            break
        except KeyboardInterrupt as again:
            interrupt = again
    if interrupt is not None:
        raise interrupt
