"""Whether the iterations of an `affine.for` are independent: MLIR's `isLoopMemoryParallel`, but aware of aliases."""

from __future__ import annotations

from itertools import product

from payload_ir.analysis.buffers import ModRef
from payload_ir.analysis.indices.affine_maps import composed
from payload_ir.analysis.indices.bounds import Facts, each_result, stated_range
from payload_ir.analysis.indices.footprints import views_are_disjoint
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.graph import Block, Value
from payload_ir.ir.types import index
from payload_ir.schema.traits import has_no_effects

ScalarAccess = affine.Load | affine.Store


def is_memory_parallel(loop: affine.For, memory: ModRef) -> bool:
    """Whether no iteration writes an element that another touches. False means only that no proof was found."""
    accesses = []
    for op in loop.body.walk():
        if isinstance(op, ScalarAccess):
            accesses.append(op)
        elif not isinstance(op, affine.For | affine.If) and not has_no_effects(op):
            return False
    return not any(
        affine.Store in (type(earlier), type(later)) and _may_meet(loop, earlier, later, memory)
        for earlier, later in product(accesses, repeat=2)
    )


def _may_meet(loop: affine.For, earlier: ScalarAccess, later: ScalarAccess, memory: ModRef) -> bool:
    """Whether one access can touch an element, and the other the same one in a later iteration."""
    if earlier.buffer is not later.buffer or loop.contains(earlier.buffer):
        return memory.may_alias(earlier.buffer, later.buffer) and not views_are_disjoint(earlier.buffer, later.buffer)

    def they_meet(facts: Facts) -> None:
        first, second = _Iteration(loop, facts), _Iteration(loop, facts)
        facts.at_most(first.value(loop.induction_variable), second.value(loop.induction_variable), loop.step)
        for ours, theirs in zip(first.results(earlier.subscripts), second.results(later.subscripts), strict=True):
            facts.equal(ours, theirs)
        facts.gather()

    low, high = stated_range(0, they_meet)
    return low <= high


class _Iteration:
    """Has an unknown of its own for each index that is defined in the loop, and states the bounds of the counters."""

    def __init__(self, loop: affine.For, facts: Facts) -> None:
        self._loop, self._facts = loop, facts
        self._unknowns: dict[Value, Value] = {}

    def value(self, value: Value) -> Value:
        if not self._loop.body.contains(value):
            return value
        if value not in self._unknowns:
            (self._unknowns[value],) = Block([index]).arguments
            if isinstance(owner := value.definer, affine.For) and value is owner.induction_variable:
                lowers, uppers = self.results(owner.lower), self.results(owner.upper)
                self._facts.counts(self._unknowns[value], lowers, uppers, owner.step)
        return self._unknowns[value]

    def results(self, bound: BoundMap) -> list[BoundMap]:
        map, operands = composed(bound)
        return each_result(BoundMap(map, tuple(self.value(operand) for operand in operands)))
