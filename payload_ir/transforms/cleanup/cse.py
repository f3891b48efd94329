"""Common subexpression elimination."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping

from payload_ir.analysis.control_flow.dominance import DominatorTree, is_graph
from payload_ir.ir.equivalence import signature
from payload_ir.ir.graph import Block, Operation, Region, UnregisteredOp, Value, types_of
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import READ, WRITE, Commutative, IsolatedFromAbove, Terminator
from payload_ir.schema.traits import Wrapper, all_effects, is_dead

_Known = dict[Hashable, Operation]
"""The ops that dominate the current one, by what they compute. A scope is left by popping the newest entries."""


def eliminate_common_subexpressions(rewriter: Rewriter, root: Operation) -> bool:
    """Replaces each op by an equal one that has already run, and erases unused ops.

    An op that reads memory is replaced only within its block, and only if nothing may have written in between.

    %a = addi %x, %y           %a = addi %x, %y
    %b = addi %y, %x    ->     use(%a, %a)
    use(%a, %b)
    """
    eliminator = _Eliminator(rewriter)
    for region in root.regions:
        eliminator.visit_region(region, {})
    return eliminator.changed


CSE = define_pass("cse")(eliminate_common_subexpressions)


class _Eliminator:
    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.changed = False

    def visit_region(self, region: Region, known: _Known) -> None:
        if not region.blocks:
            return
        dominated = DominatorTree(region).children if len(region.blocks) > 1 else {}
        outer_size = len(known)
        pending = [(region.entry, outer_size)]
        while pending:
            block, size = pending.pop()
            _truncate(known, size)
            self._visit_block(block, known, is_graph(region))
            pending += ((child, len(known)) for child in reversed(dominated.get(block, ())))
        _truncate(known, outer_size)

    def _visit_block(self, block: Block, known: _Known, in_graph: bool) -> None:
        memory_state: Block | Operation = block  # or the last op in it that may write
        for op in block.ops:
            for region in op.regions:
                self.visit_region(region, {} if isinstance(op, IsolatedFromAbove | UnregisteredOp | Wrapper) else known)
            if is_dead(op):
                self.rewriter.erase(op)
                self.changed = True
                continue
            effects = all_effects(op)
            if effects is None or any(effect.access & WRITE for effect in effects):
                memory_state = op
            elif all(effect.access == READ for effect in effects) and _is_comparable(op):
                earlier = known.setdefault((_computation(op), memory_state if effects else None), op)
                if earlier is not op:
                    self._replace(op, earlier, in_graph)

    def _replace(self, op: Operation, earlier: Operation, in_graph: bool) -> None:
        assert op.block is not None
        users = (op.block.ancestor_of(user) for result in op.results for user in result.users)
        if in_graph and any(user is not None and user.is_before(op) for user in users):
            return  # such a user is already known by its present operands
        self.rewriter.replace(op, earlier.results)
        self.changed = True


def _truncate(known: _Known, size: int) -> None:
    while len(known) > size:
        known.popitem()


def _is_comparable(op: Operation) -> bool:
    return bool(op.results) and not isinstance(op, Terminator) and all(len(r.blocks) <= 1 for r in op.regions)


def _computation(op: Operation) -> Hashable:
    """Equal for ops that compute the same from the same values."""
    if not op.regions:
        return signature(op), _operands(op, {})
    return signature(op), _operands(op, {}), contents(op)


def contents(op: Operation) -> Hashable:
    """Equal for ops whose regions do the same with the same outside values: MLIR's `isRegionEquivalentTo`."""
    ops = op.walk()
    blocks = [block for member in ops for region in member.regions for block in region.blocks]
    defined: list[Block | Value] = [*blocks, *(argument for block in blocks for argument in block.arguments)]
    defined += (result for member in ops[1:] for result in member.results)
    numbers = {item: number for number, item in enumerate(defined)}
    layout = [(types_of(block.arguments), len(block.ops)) for block in blocks]
    nesting = [len(region.blocks) for member in ops for region in member.regions]
    parts = [(signature(m), _operands(m, numbers), *(numbers[block] for block in m.successors)) for m in ops[1:]]
    return *layout, *nesting, *parts


def _operands(op: Operation, numbers: Mapping[Block | Value, int]) -> Hashable:
    operands = tuple([numbers.get(operand, operand) for operand in op.operands])
    return frozenset(Counter(operands).items()) if isinstance(op, Commutative) else operands
