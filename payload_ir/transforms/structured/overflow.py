"""Drops the flags of a reduction that hold only for its own order of terms, such as `nsw` and `ninf`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from payload_ir.dialects import arith, linalg
from payload_ir.dialects.arith.arithmetic import Overflowing
from payload_ir.dialects.arith.flags import FastMath, Overflow
from payload_ir.ir.graph import Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import CountingLoop

_FINITE = {"ninf", "nnan"}


def drop_overflow_flags(rewriter: Rewriter, op: linalg.Structured) -> None:
    """For each transform that reorders or regroups a reduction: a new partial sum may overflow where no old one did.

    %term = muli %a, %b overflow<nsw>       ->    %term = muli %a, %b overflow<nsw>
    %sum = addi %old, %term overflow<nsw>         %sum = addi %old, %term

    A float sum loses `ninf` and `nnan` likewise, unless `reassoc` says that they hold in any order.
    """
    drop_flags_after(rewriter, op.init_arguments)


def drop_flags_after(rewriter: Rewriter, running: Iterable[Value]) -> None:
    """`drop_overflow_flags` for all that is computed from some running values, in inner loops too."""
    for value in reachable_from(running, _next_values):
        if isinstance(step := value.producer, Overflowing) and step.overflow.flags:
            rewriter.update(step, overflow=Overflow())
        elif isinstance(step, arith.AddF | arith.SubF | arith.MulF):
            flags = step.fastmath.flags
            if flags & _FINITE and "reassoc" not in flags:
                rewriter.update(step, fastmath=FastMath(flags - _FINITE))


def _next_values(value: Value) -> Iterator[Value]:
    for user, position in value.uses:
        if isinstance(user, CountingLoop) and position in user.init_positions:
            carried = user.init_positions.index(position)
            yield from (user.iter_args[carried], user.results[carried])
        else:
            yield from user.results
