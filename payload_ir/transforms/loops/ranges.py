"""The range of a loop: what is known of it, and cutting it in two."""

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
    """All that the counter's type can hold."""
    count = 1 << counter_width(loop)
    return range(count) if loop.unsigned else range(-count // 2, count // 2)


def static_range(loop: scf.For) -> range | None:
    lower, upper = (constant_bound(limit, loop.unsigned) for limit in (loop.lower, loop.upper))
    step = checked_step(loop)
    return None if lower is None or upper is None or step is None else range(lower, upper, step)


def checked_step(loop: scf.For) -> int | None:
    step = constant_bound(loop.step, loop.unsigned)
    if step is not None and step <= 0:
        raise Refusal(f"its step is {step}, which is not positive", loop.location)
    return step


def counts_in_index(loop: scf.For) -> bool:
    """Whether affine ops, and what is proved of them, apply to its bounds."""
    return loop.lower.type is index and not loop.unsigned


def never_runs_backwards(loop: scf.For) -> bool:
    """A loop whose end lies before its start does not run, but formulas that subtract the two go wrong on it."""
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
