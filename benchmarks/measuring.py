"""The cost of a whole process, and of a run inside this one."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_MAXRSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
_ENOUGH_SECONDS = 10
"""A command is not repeated once its runs have taken this long."""


class Cost(NamedTuple):
    seconds: float
    """Of CPU time, user and system, over all threads."""
    megabytes: float
    """The peak resident set."""


def cheapest_run(command: Sequence[str], repeats: int, scratch: Path) -> Cost:
    """Noise only adds time, so the cheapest run is the nearest to the truth."""
    costs = [_run(command, scratch)]
    while len(costs) < repeats and sum(cost.seconds for cost in costs) < _ENOUGH_SECONDS:
        costs.append(_run(command, scratch))
    return min(costs)


def _run(command: Sequence[str], scratch: Path) -> Cost:
    # An installed package has its bytecode cached, so the runs may cache theirs whatever the caller's settings.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MAXRSS_PER_MEGABYTE)


def seconds_to_clone_and_apply(payload: str, script: str, rounds: int) -> float:
    """The mean CPU time of one step of a tuning loop, garbage collection included."""
    # Imported this late because a child's peak memory starts from that of its parent.
    from interpreter import apply
    from payload_ir import parse

    original, schedule = parse(payload), parse(script)
    apply(original.clone(), schedule)
    start = time.process_time()
    for _ in range(rounds):
        apply(original.clone(), schedule)
    return (time.process_time() - start) / rounds
