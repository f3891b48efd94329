"""What happens to one allocation, and `optimize-allocation-liveness`."""

from __future__ import annotations

from functools import cached_property

from payload_ir.analysis.aliasing import Aliasing
from payload_ir.dialects import bufferization, memref
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.deallocation.contracts import Contracts


class Lifetime:
    """A buffer, all that it flows into, and their uses."""

    def __init__(self, buffer: Value, aliasing: Aliasing, contracts: Contracts) -> None:
        self._buffer = buffer
        self._aliasing = aliasing
        self._contracts = contracts
        self.aliases = aliasing.downstream(buffer)
        self.users = list(dict.fromkeys(user for alias in self.aliases for user in alias.users))

    @cached_property
    def frees(self) -> list[Operation]:
        """The ops that may free it."""
        return [op for op in self.users if any(buffer in self.aliases for buffer, _ in self._contracts.frees(op))]

    @property
    def sole_dealloc(self) -> memref.Dealloc | None:
        """The one op that frees it, if that frees nothing else."""
        match self.frees:
            case [memref.Dealloc() as op] if self._aliasing.must_alias(op.memref, self._buffer):
                return op
        return None

    @property
    def is_stored(self) -> bool:
        return any(stored in self.aliases for op in self.users for stored in self._contracts.stores(op, self._aliasing))

    @property
    def blocks(self) -> list[Block]:
        """Where the aliases are defined and used."""
        places = [*(alias.block for alias in self.aliases), *(user.block for user in self.users)]
        return list(dict.fromkeys(filter(None, places)))

    def leaves_by(self, terminator: Operation) -> bool:
        return any(operand in self.aliases for op in terminator.walk() for operand in op.operands)


@define_pass("optimize-allocation-liveness")
def optimize_allocation_liveness(rewriter: Rewriter, root: Operation) -> None:
    """Moves each deallocation up to just after the last use of its buffer, within their block."""
    contracts = Contracts()
    for function in root.walk(FunctionLike):
        aliasing = contracts.aliasing(function)
        for op in aliasing.flow.ops:
            if isinstance(op, memref.Alloc | memref.Realloc | bufferization.Clone):
                _shorten(rewriter, op, Lifetime(op.results[0], aliasing, contracts))


def _shorten(rewriter: Rewriter, op: Operation, life: Lifetime) -> None:
    dealloc, block = life.sole_dealloc, op.block
    if dealloc is None or block is None or dealloc.block is not block or life.is_stored:
        return
    last = op
    for user in life.users:
        if (peer := block.ancestor_of(user)) is None:
            return
        if peer is not dealloc and last.is_before(peer):
            last = peer
    if last.is_before(dealloc):
        rewriter.after(last).move(dealloc)
