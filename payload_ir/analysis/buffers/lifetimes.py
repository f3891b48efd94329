"""Which buffers of a function are freed, stored in memory, or passed out of a region."""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.analysis.buffers.accesses import buffers_among, is_buffer, only_frees
from payload_ir.analysis.buffers.aliasing import AliasAnalysis
from payload_ir.analysis.buffers.dma import used_by_waits
from payload_ir.analysis.buffers.summaries import FunctionSummaries
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import explore, reachable_from
from payload_ir.ir.types import AnyTensorType
from payload_ir.schema import AsyncStart, Cast, SharesMemory, Terminator
from payload_ir.schema.interfaces import exits


class Lifetimes:
    """What becomes of the buffers of one function. Most answers are worked out backwards, for all buffers at once."""

    def __init__(self, function: Operation, summaries: FunctionSummaries) -> None:
        self.aliasing = aliasing = summaries.aliasing(function)
        self._frees: dict[Value, list[Operation]] = {}
        for op in aliasing.flow.ops:
            for buffer, _ in summaries.frees(op):
                self._frees.setdefault(buffer, []).append(op)
        self.freed = aliasing.upstream(*self._frees)
        """The buffers that something may free."""
        self.stored = aliasing.upstream(*(b for op in aliasing.flow.ops for b in summaries.stores(op, aliasing)))
        """The buffers that may escape into memory."""
        self._implied = implied_uses(aliasing)
        self._leaving: dict[Operation, dict[Value, None]] = {}

    def can_run(self, op: Operation) -> bool:
        return op.block in self.aliasing.flow.blocks

    def sole_dealloc(self, buffer: Value) -> Operation | None:
        """The one op that frees the buffer, if that frees nothing else."""
        frees = self.own_deallocs(buffer) or []
        return frees[0] if len(frees) == 1 else None

    def own_deallocs(self, buffer: Value) -> list[Operation] | None:
        """The ops that still free the buffer, if they do nothing else and free no other."""
        frees: list[Operation] = []
        for alias in explore([buffer], lambda each: filter(self.freed.__contains__, self.aliasing.derived(each))):
            if not self.aliasing.must_alias(alias, buffer):
                return None
            frees += (op for op in self._frees.get(alias, ()) if not op.erased)
        return frees if all(map(only_frees, frees)) else None

    def aliases(self, buffer: Value) -> Iterator[Value]:
        return explore([buffer], self.aliasing.derived)

    def users(self, buffer: Value) -> list[Operation]:
        """The ops that use an alias of it, and those that use it without naming one."""
        aliases = dict.fromkeys(self.aliases(buffer))
        others = (op for op, used in self._implied.items() if not aliases.keys().isdisjoint(used))
        return [*(user for alias in aliases for user in alias.users), *others]

    def leaves(self, buffer: Value, parent: Operation) -> bool:
        """Whether a buffer that is allocated inside an op may be passed on at the end of one of its regions."""
        if parent not in self._leaving:
            ends = (op for region in parent.regions for last in exits(region) for op in last.walk())
            self._leaving[parent] = reachable_from(
                (operand for op in ends for operand in op.operands),
                lambda each: self.aliasing.sources(each) if parent.contains(each) else (),
            )
        return buffer in self._leaving[parent]

    def leaves_only_at_exit(self, buffer: Value, loop: Operation) -> bool:
        """Whether a buffer from a loop's first region is passed on, but never comes round to that region again."""
        if not loop.regions[0].contains(buffer) or not self.leaves(buffer, loop):
            return False
        inside = reachable_from([buffer], lambda each: filter(loop.contains, self.aliasing.derived(each)))
        unfollowed = (each for each in inside if not is_buffer(each))
        if any(isinstance(user, Terminator) for each in unfollowed for user in each.users):
            return False
        return not any(argument in inside for argument in loop.regions[0].entry.arguments)


def implied_uses(aliasing: AliasAnalysis) -> dict[Operation, list[Value]]:
    """The buffers that ops use without naming an alias: in a DMA, or through a reference that was passed on."""
    used = used_by_waits(aliasing)
    for op, buffers in aliasing.references.used.items():
        used.setdefault(op, []).extend(buffers)
    return used


def hidden_uses(function: Operation) -> dict[Operation, list[Value]]:
    """The buffers that ops use without having them as operands: in a DMA, or through an address or a cast."""
    ops = function.walk()
    takers = [op for op in ops if isinstance(op, Cast | SharesMemory) and _takes_address(op)]
    if not takers and not any(isinstance(op, AsyncStart) for op in ops):
        return {}
    aliasing, dominance = AliasAnalysis(function), Dominance()
    used = implied_uses(aliasing)
    for taker in takers:
        for user in (user for alias in aliasing.downstream(*taker.results) for user in alias.users):
            in_scope = (buffer for buffer in buffers_among(taker.operands) if dominance.is_available(buffer, user))
            used.setdefault(user, []).extend(in_scope)
    return used


def _takes_address(op: Operation) -> bool:
    arrays = [result for result in op.results if is_buffer(result) or isinstance(result.type, AnyTensorType)]
    return len(buffers_among(op.operands)) > len(arrays)
