"""The three ways in which interleaved iterations can share a value that the outermost loop carries."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.dialects import affine
from payload_ir.dialects.arith.reductions import reduction_kind_of
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import TensorType
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.transforms.building.reductions import neutral_number
from payload_ir.transforms.loops.carried_tensors import CarriedTensor, follow_tensor
from payload_ir.transforms.loops.jamming.layout import Layout


class Relayed(NamedTuple):
    """Each copy has its next value ready before the following copy needs it."""

    part: int
    """The first part of the body that may use it."""


class Reduced(NamedTuple):
    """Each copy accumulates on its own, and the partial results are combined after the loop."""

    combiner: Operation
    neutral: float


Sharing = Relayed | Reduced | CarriedTensor
"""The copies take turns to update their own parts of a `CarriedTensor`."""


def how_to_share(layout: Layout, position: int) -> Sharing:
    loop = layout.outermost
    relayed, reduced = _relayed(layout, position), _reduced(loop, position)
    # Relaying keeps the rounding of a sum, but in an affine loop mlir-opt splits the sum.
    found = (reduced or relayed) if isinstance(loop, affine.For) else (relayed or reduced)
    if sharing := found or follow_tensor(loop, position):
        return sharing
    raise Refusal(
        f"each iteration needs iter_arg #{position} before the inner loops of the previous one have finished",
        loop.location,
    ).advise("only reductions, and tensors that are updated slice by slice, can pass through the inner loops")


def _relayed(layout: Layout, position: int) -> Relayed | None:
    loop = layout.outermost
    source, seen = loop.yielded[position], set[Value]()
    while source in loop.iter_args and source not in seen:
        seen.add(source)
        source = loop.yielded[loop.iter_args.index(source)]
    ready = 0
    if source.producer is not None and loop.contains(source):
        ready = layout.number_in(loop, source.producer) + (source.producer in layout.parts)
    is_in_time = all(layout.number_in(loop, user) >= ready for user in loop.iter_args[position].users)
    return Relayed(ready) if is_in_time else None


def _reduced(loop: CountingLoop, position: int) -> Reduced | None:
    type, combiners = loop.results[position].type, _combiners(loop, position)
    if not combiners or isinstance(type, TensorType):
        return None
    kinds = {(reduction_kind_of(combiner), repr(neutral_number(combiner))) for combiner in combiners}
    neutral = neutral_number(combiners[0])
    return Reduced(combiners[0], neutral) if len(kinds) == 1 and neutral is not None else None


def _combiners(loop: CountingLoop, position: int) -> list[Operation] | None:
    """The steps from an iter_arg to the yield, through inner loops, if nothing else sees the running value."""
    found: list[Operation] = []
    running: Value = loop.iter_args[position]
    while running.has_one_use and (use := running.uses[0]).op.parent is loop:
        user = use.op
        if use == (loop.regions[0].entry.terminator, position):
            return found
        if isinstance(user, CountingLoop) and use.position in user.init_positions:
            at = user.init_positions.index(use.position)
            if (inner := _combiners(user, at)) is None:
                break
            found += inner
            running = user.results[at]
        elif reduction_kind_of(user):
            found.append(user)
            running = user.results[0]
        else:
            break
    return None
