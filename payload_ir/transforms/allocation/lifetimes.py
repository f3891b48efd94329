"""What happens to allocations, and `optimize-allocation-liveness`."""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.dialects import bufferization, memref
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import explore, reachable_from
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.interfaces import exits
from payload_ir.transforms.deallocation.contracts import Contracts


class Lifetimes:
    """What becomes of the buffers of one function. Most answers are worked out backwards, for all buffers at once."""

    def __init__(self, function: Operation, contracts: Contracts) -> None:
        self.aliasing = aliasing = contracts.aliasing(function)
        self._frees: dict[Value, list[Operation]] = {}
        for op in aliasing.flow.ops:
            for buffer, _ in contracts.frees(op):
                self._frees.setdefault(buffer, []).append(op)
        self.freed = aliasing.upstream(*self._frees)
        """The buffers that something may free."""
        self.stored = aliasing.upstream(*(b for op in aliasing.flow.ops for b in contracts.stores(op, aliasing)))
        """The buffers that may escape into memory."""
        self._leaving: dict[Operation, dict[Value, None]] = {}

    def can_run(self, op: Operation) -> bool:
        return op.block in self.aliasing.flow.blocks

    def sole_dealloc(self, buffer: Value) -> memref.Dealloc | None:
        """The one op that frees the buffer, if that frees nothing else."""
        frees: list[Operation] = []
        for alias in explore([buffer], lambda each: filter(self.freed.__contains__, self.aliasing.derived(each))):
            if not self.aliasing.must_alias(alias, buffer):
                return None
            frees += self._frees.get(alias, ())
        return frees[0] if len(frees) == 1 and isinstance(frees[0], memref.Dealloc) else None

    def aliases(self, buffer: Value) -> Iterator[Value]:
        return explore([buffer], self.aliasing.derived)

    def leaves(self, buffer: Value, parent: Operation) -> bool:
        """Whether a buffer that is allocated inside an op may be passed on at the end of one of its regions."""
        if parent not in self._leaving:
            ends = (op for region in parent.regions for last in exits(region) for op in last.walk())
            self._leaving[parent] = reachable_from(
                (operand for op in ends for operand in op.operands),
                lambda each: self.aliasing.sources(each) if parent.contains(each) else (),
            )
        return buffer in self._leaving[parent]


@define_pass("optimize-allocation-liveness")
def optimize_allocation_liveness(rewriter: Rewriter, root: Operation) -> None:
    """Moves each deallocation up to just after the last use of its buffer, within their block."""
    contracts = Contracts()
    for function in root.walk(FunctionLike):
        lifetimes = Lifetimes(function, contracts)
        for op in lifetimes.aliasing.flow.ops:
            if isinstance(op, memref.Alloc | memref.Realloc | bufferization.Clone):
                _shorten(rewriter, op, lifetimes)


def _shorten(rewriter: Rewriter, op: Operation, lifetimes: Lifetimes) -> None:
    (buffer,) = op.results
    dealloc, block = lifetimes.sole_dealloc(buffer), op.block
    if dealloc is None or block is None or dealloc.block is not block or buffer in lifetimes.stored:
        return
    last = op
    for user in (user for alias in lifetimes.aliases(buffer) for user in alias.users):
        if (peer := block.ancestor_of(user)) is None:
            return
        if peer is not dealloc and last.is_before(peer):
            last = peer
    if last.is_before(dealloc):
        rewriter.after(last).move(dealloc)
