"""Follows a tensor that a loop carries and updates part by part, as if it were a buffer."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.ir.graph import Use, Value
from payload_ir.ir.types import TensorType
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.subsets import Slice, SubsetExtraction, SubsetInsertion, SubsetOp
from payload_ir.schema.traits import is_pure


class SubsetAccess(NamedTuple):
    op: SubsetOp
    box: Slice
    is_in_inner_loop: bool
    """Whether it works on the tensor as an inner loop carries it."""

    @property
    def inserts(self) -> bool:
        return isinstance(self.op, SubsetInsertion)

    def is_invariant_in(self, loop: CountingLoop) -> bool:
        return not any(map(loop.contains, self.op.subset_operands))


class CarriedTensor(NamedTuple):
    versions: list[Value]
    """The values that it goes through in one iteration, from the iter_arg to what is yielded."""
    accesses: list[SubsetAccess]
    """The extractions from it and the insertions into it, in order."""


def follow_tensor(loop: CountingLoop, position: int) -> CarriedTensor | None:
    """None unless the insertions form one chain to the yield, and nothing else uses the tensor."""
    if not isinstance(loop.results[position].type, TensorType):
        return None
    found = CarriedTensor([], [])
    nest = [(loop, position)]
    version: Value = loop.iter_args[position]
    while nest:
        found.versions.append(version)
        onward: list[Use] = []
        for use in version.uses:
            if access := _as_access(use, SubsetExtraction, is_in_inner_loop=len(nest) > 1):
                found.accesses.append(access)
            else:
                onward.append(use)
        if len(onward) != 1:
            return None
        (use,), (innermost, at) = onward, nest[-1]
        if access := _as_access(use, SubsetInsertion, is_in_inner_loop=len(nest) > 1):
            found.accesses.append(access)
            version = use.op.results[0]
        elif isinstance(inner := use.op, CountingLoop):
            nest.append((inner, use.position - inner.init_positions.start))
            version = inner.iter_args[nest[-1][1]]
        elif use == (innermost.regions[0].entry.terminator, at):
            nest.pop()
            version = innermost.results[at]
        else:
            return None
    return found


def _as_access(use: Use, kind: type[SubsetOp], *, is_in_inner_loop: bool) -> SubsetAccess | None:
    """The op, if it is free to move and the use is that of its whole."""
    op = use.op
    if not isinstance(op, kind) or use != op.whole_use or len(op.results) != 1 or op.regions or not is_pure(op):
        return None
    return None if (box := op.subset) is None else SubsetAccess(op, box.folded(), is_in_inner_loop)
