"""What the loop transforms share: reading the range of an `scf.for`, and cutting a loop in two."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from payload_ir.analysis.indices.bounds import proves
from payload_ir.analysis.indices.trip_counts import constant_bound
from payload_ir.dialects import arith, scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.types import IndexType, IntegerType, index
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.interfaces import CountingLoop

_Loop = TypeVar("_Loop", bound=CountingLoop)


def counter_width(loop: scf.For) -> int:
    type = loop.lower.type
    assert isinstance(type, IntegerType | IndexType)
    return type.width


def counter_values(loop: scf.For) -> range:
    """The numbers that the type of the induction variable can hold."""
    count = 1 << counter_width(loop)
    return range(count) if loop.unsigned else range(-count // 2, count // 2)


def static_range(loop: scf.For) -> range | None:
    """The values of the induction variable, if the bounds and the step are constants."""
    lower, upper = (constant_bound(limit, loop.unsigned) for limit in (loop.lower, loop.upper))
    step = checked_step(loop)
    return None if lower is None or upper is None or step is None else range(lower, upper, step)


def checked_step(loop: scf.For) -> int | None:
    """The step, if it is a constant. Refuses one that is not positive."""
    step = constant_bound(loop.step, loop.unsigned)
    if step is not None and step <= 0:
        raise Refusal(f"its step is {step}, which is not positive", loop.location)
    return step


def counts_in_index(loop: scf.For) -> bool:
    """Whether its bounds are signed indices, which affine ops and value bounds require."""
    return loop.lower.type is index and not loop.unsigned


def never_runs_backwards(loop: scf.For) -> bool:
    """Whether `lower <= upper` is known. Otherwise the loop may be empty, with `upper - lower` negative."""
    if (known := static_range(loop)) is not None:
        return known.start <= known.stop
    return counts_in_index(loop) and proves(loop.lower, "<=", loop.upper)


def clamped_upper(builder: Builder, loop: scf.For) -> Value:
    """An upper bound with the same iterations that is never below the lower one."""
    if never_runs_backwards(loop):
        return loop.upper
    return builder.value((arith.MaxUI if loop.unsigned else arith.MaxSI)(lhs=loop.upper, rhs=loop.lower))


def split_off_rest(rewriter: Rewriter, loop: _Loop, end: Mapping[str, Any], start: Mapping[str, Any]) -> _Loop:
    """Gives the loop an earlier end, and puts after it a copy that takes over. Both are given as field changes."""
    rest = rewriter.after(loop).clone(loop)
    for early, final in zip(loop.results, rest.results, strict=True):
        rewriter.replace_uses(early, final)
    rewriter.update(rest, inits=loop.results, **start)
    rewriter.update(loop, **end)
    return rest
