"""How much IR one transform may create. A short script can ask for more ops than fit in memory."""

from __future__ import annotations

from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation

MAX_NEW_OPS = 1_000_000


def check_new_ops(op: Operation, count: int, action: str) -> None:
    """Refuses, before anything is built, to expand `op` into too many ops. `action` reads like "unrolling it"."""
    if count > MAX_NEW_OPS:
        raise Refusal(f"{action} would create about {count:,} ops; the limit is {MAX_NEW_OPS:,}", op.location).advise(
            "work on smaller pieces: tile first, or choose smaller sizes"
        )
