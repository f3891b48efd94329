"""Checks that IR is well formed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from payload_ir.analysis.dominance import Dominance
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Block, Operation, UnregisteredOp, Value, types_of
from payload_ir.ir.runtime import bulk_work
from payload_ir.schema.conformity import check_block_counts, check_slots
from payload_ir.schema.op import Op
from payload_ir.schema.symbols import Symbols, SymbolUser
from payload_ir.schema.traits import IsolatedFromAbove, NoTerminator, Terminator


def verify(root: Operation) -> None:
    """Raises a DiagnosticError for the first fault in `root` or inside it."""
    with bulk_work():
        _Verifier().run(root)


@cache
def _hooks(kind: type, method: str) -> list[Callable[[Op], None]]:
    """The versions of a method that a class and its bases define, the most general first."""
    return [vars(base)[method] for base in reversed(kind.__mro__) if base is not Op and method in vars(base)]


class _Verifier:
    def __init__(self) -> None:
        self._dominance = Dominance()
        self._conforming: set[object] = set()
        self._symbol_users: list[SymbolUser] = []

    def run(self, root: Operation) -> None:
        ops = root.walk()
        # A verifier may read the fields of the ops around it, so all slots are checked first.
        for position, op in enumerate(ops):
            try:
                if isinstance(op, Op):
                    self._check_slots(op)
            except DiagnosticError:
                self._check_earlier(ops[:position])
                raise
        self._check_op(root)
        for op in ops[1:]:
            self._check_operands(op)
        symbols = Symbols()
        for user in self._symbol_users:
            user.verify_symbols(symbols)

    def _check_earlier(self, sound: list[Operation]) -> None:
        """Lets an earlier fault be reported first, among the plain ops that depend only on ops with sound slots."""
        known = {None, *sound}
        for op in sound:
            if not op.regions and not isinstance(op, Terminator) and all(v.producer in known for v in op.operands):
                self._check_op(op)

    def _check_slots(self, op: Op) -> None:
        shape = (type(op), types_of(op.operands), types_of(op.results), len(op.regions), len(op.successors))
        key = (shape, *op.attributes.items())
        if key not in self._conforming:
            check_slots(op)
            self._conforming.add(key)
        if op.regions:
            check_block_counts(op)

    def _check_op(self, op: Operation) -> None:
        kind: type = type(op)
        if isinstance(op, Op):
            for hook in _hooks(kind, "verify"):
                hook(op)
        for region in op.regions:
            if region.blocks and region.entry.incoming:
                raise DiagnosticError("entry block of region may not have predecessors", op.location)
            for block in region.blocks:
                self._check_block(block, op)
        if isinstance(op, Op):
            for hook in _hooks(kind, "verify_regions"):
                hook(op)
            if isinstance(op, SymbolUser):
                self._symbol_users.append(op)

    def _check_block(self, block: Block, parent: Operation) -> None:
        assert block.region is not None
        may_be_open = len(block.region.blocks) == 1 and isinstance(parent, NoTerminator | UnregisteredOp)
        if block.last is None and not may_be_open:
            raise DiagnosticError("empty block: expect at least a terminator", parent.location)
        if block.last and not may_be_open and not isinstance(block.last, Terminator | UnregisteredOp):
            raise DiagnosticError(f"block with no terminator, has '{block.last.name}'", block.last.location)
        for op in block.ops:
            if op.successors and op.next is not None:
                raise op.error("has successors, so it must terminate its parent block")
            if any(successor.region is not block.region for successor in op.successors):
                raise op.error("branches to a block of a different region")
            self._check_op(op)

    def _check_operands(self, op: Operation) -> None:
        for position, operand in enumerate(op.operands):
            producer, home = operand.producer, operand.block
            if home is op.block and (producer is None or producer.is_before(op)):
                continue
            self._check_isolation(op, operand)
            assert op.block is not None
            if not self._dominance.is_available(operand, op) and self._dominance.is_reachable(op.block):
                raise DiagnosticError(f"operand #{position} does not dominate this use", op.location).note(
                    "operand defined here", operand.location
                )

    def _check_isolation(self, op: Operation, operand: Value) -> None:
        home = operand.block and operand.block.parent
        ancestor = op.parent
        while ancestor is not None and ancestor is not home:
            if isinstance(ancestor, IsolatedFromAbove):
                raise op.error("using value defined outside the region").note(
                    "required by region isolation constraints", ancestor.location
                )
            ancestor = ancestor.parent
