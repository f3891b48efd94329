"""Finds where a nest of loops updates a tensor that it carries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.dialects import scf, tensor
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import Loop


class Carrier(NamedTuple):
    """Loops, outermost first, that pass a tensor inwards and replace one slice of it in each iteration."""

    loops: Sequence[Loop]
    inside: Value
    """The tensor as the innermost body sees it."""
    write: tensor.SliceInsertion

    @property
    def readers(self) -> list[Operation]:
        """The ops that see the elements."""
        return [op for op in self.inside.users if op is not self.write and not isinstance(op, tensor.Dim)]


def find_carrier(loop: Operation, carried: int) -> Carrier | None:
    """Follows one of a loop's carried values to the place where it is updated."""
    loops: list[Loop] = []
    while isinstance(loop, scf.For | scf.Forall):
        loops.append(loop)
        inside = loop.iter_args[carried]
        updates = loop.writes_into(inside) if isinstance(loop, scf.Forall) else [loop.yielded[carried].producer]
        if len(updates) != 1 or (update := updates[0]) is None:
            return None
        if isinstance(update, tensor.SliceInsertion):
            is_last = update.dest is inside and all(result.has_one_use for result in update.results)
            return Carrier(loops, inside, update) if is_last and update.source is not inside else None
        if not (isinstance(loop, scf.For) and isinstance(update, scf.For | scf.Forall)):
            return None
        result = loop.yielded[carried]
        if not (inside.has_one_use and result.has_one_use and update.inits[result.position] is inside):
            return None
        loop, carried = update, result.position
    return None
