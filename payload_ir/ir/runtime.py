"""Settings of the Python runtime that suit work on large, deeply nested IR."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_RECURSION_LIMIT = 12_000
"""Code recurses only into nested regions and terms, whose depth the reader limits."""


@contextmanager
def bulk_work() -> Iterator[None]:
    """Allows deep recursion, and pauses the cycle collector, which would rescan the growing graph again and again."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def skip_teardown() -> None:
    """For a process that is about to end, where freeing a large graph object by object would be time wasted."""
    gc.freeze()
    gc.unfreeze()  # all objects now count as old, so no collection is due
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)
