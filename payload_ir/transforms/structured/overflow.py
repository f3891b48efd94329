"""The promises of a reduction that hold only for its own order of terms."""

from __future__ import annotations

from payload_ir.dialects import arith, linalg
from payload_ir.dialects.arith.arithmetic import Overflowing
from payload_ir.dialects.arith.flags import FastMath, Overflow
from payload_ir.ir.graph import Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.rewriter import Rewriter

_FINITE = {"ninf", "nnan"}


def drop_overflow_flags(rewriter: Rewriter, op: linalg.Structured) -> None:
    """For each transform that reorders or regroups a reduction: a new partial sum may overflow where no old one did.

    %term = muli %a, %b overflow<nsw>       ->    %term = muli %a, %b overflow<nsw>
    %sum = addi %old, %term overflow<nsw>         %sum = addi %old, %term

    A float sum loses `ninf` and `nnan` likewise, unless `reassoc` says that they hold in any order.
    """
    olds: list[Value] = [*op.init_arguments]
    running = reachable_from(olds, lambda value: [each for user in value.users for each in user.results])
    for value in running:
        if isinstance(step := value.producer, Overflowing) and step.overflow.flags:
            rewriter.update(step, overflow=Overflow())
        elif isinstance(step, arith.AddF | arith.SubF | arith.MulF):
            flags = step.fastmath.flags
            if flags & _FINITE and "reassoc" not in flags:
                rewriter.update(step, fastmath=FastMath(flags - _FINITE))
