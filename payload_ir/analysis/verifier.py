"""Checks that IR is well formed."""

from __future__ import annotations

from collections.abc import Hashable

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.equivalence import outline
from payload_ir.ir.graph import Block, Operation, UnregisteredOp, Value
from payload_ir.ir.runtime import in_bulk
from payload_ir.schema.conformity import check_block_counts, check_slots
from payload_ir.schema.op import Op
from payload_ir.schema.symbols import Symbols, SymbolUser
from payload_ir.schema.traits import IsolatedFromAbove, NoTerminator, Terminator

_NEEDS_NO_TERMINATOR = (NoTerminator, UnregisteredOp)
_MAY_TERMINATE = (Terminator, UnregisteredOp)

_MAX_REMEMBERED = 2_000
_conforming: set[Hashable] = set()
"""The outlines of ops that fit their slots. It outlives a run, since passes verify one small function at a time."""


def verify(root: Operation) -> None:
    """Raises a DiagnosticError for the first fault in `root` or inside it."""
    in_bulk(lambda: _Verifier().run(root))


class _Hooks:
    """The checks that a class and its bases define, the most general first."""

    def __init__(self, kind: type[Operation]) -> None:
        bases = [vars(base) for base in reversed(kind.__mro__) if base is not Op]
        self.before_regions = [base["verify"] for base in bases if "verify" in base]
        self.after_regions = [base["verify_regions"] for base in bases if "verify_regions" in base]
        self.uses_symbols = issubclass(kind, SymbolUser)


class _HooksByKind(dict[type[Operation], _Hooks]):
    def __missing__(self, kind: type[Operation]) -> _Hooks:
        return self.setdefault(kind, _Hooks(kind))


_HOOKS = _HooksByKind()


def _check_slots(op: Op) -> None:
    if (key := outline(op)) not in _conforming:
        check_slots(op)
        if len(_conforming) >= _MAX_REMEMBERED:
            _conforming.clear()
        if not any(attribute.is_large for attribute in op.attributes.values()):
            _conforming.add(key)
    if op.regions:
        check_block_counts(op)


def _unterminated(block: Block, parent: Operation) -> DiagnosticError:
    if block.last is None:
        return DiagnosticError("empty block: expect at least a terminator", parent.location)
    return DiagnosticError(f"block with no terminator, has '{block.last.name}'", block.last.location)


def _blocks_around(op: Operation) -> set[Block | None]:
    """Up to the nearest op that is isolated from above."""
    blocks = {op.block}
    while (parent := op.parent) is not None and parent.block is not None and not isinstance(parent, IsolatedFromAbove):
        blocks.add(parent.block)
        op = parent
    return blocks


class _Verifier:
    def __init__(self) -> None:
        self._dominance = Dominance()
        self._symbol_users: list[SymbolUser] = []

    def run(self, root: Operation) -> None:
        ops = root.walk()
        # A verifier may read the fields of the ops around it, so all slots are checked first.
        for position, op in enumerate(ops):
            try:
                if isinstance(op, Op):
                    _check_slots(op)
            except DiagnosticError:
                self._check_earlier(ops[:position])
                raise
        self._check_op(root)
        self._check_uses(ops[1:])
        symbols = Symbols()
        for user in self._symbol_users:
            user.verify_symbols(symbols)

    def _check_earlier(self, sound: list[Operation]) -> None:
        """Lets an earlier fault be reported first, among the plain ops that depend only on ops with sound slots."""
        known = {None, *sound}
        for op in sound:
            is_leaf = not any(region.blocks for region in op.regions)
            if is_leaf and not isinstance(op, Terminator) and all(v.producer in known for v in op.operands):
                self._check_op(op)

    def _check_op(self, op: Operation) -> None:
        hooks = _HOOKS[type(op)]
        for hook in hooks.before_regions:
            hook(op)
        for region in op.regions:
            if region.blocks and region.blocks[0].is_targeted:
                raise DiagnosticError("entry block of region may not have predecessors", op.location)
            may_be_open = len(region.blocks) == 1 and isinstance(op, _NEEDS_NO_TERMINATOR)
            for block in region.blocks:
                if not may_be_open and not isinstance(block.last, _MAY_TERMINATE):
                    raise _unterminated(block, op)
                self._check_block(block)
        for hook in hooks.after_regions:
            hook(op)
        if hooks.uses_symbols and isinstance(op, SymbolUser):
            self._symbol_users.append(op)

    def _check_block(self, block: Block) -> None:
        op = block.first
        while op is not None:
            for successor in op.successors:
                if op.next is not None:
                    raise op.error("has successors, so it must terminate its parent block")
                if successor.region is not block.region:
                    raise op.error("branches to a block of a different region")
            self._check_op(op)
            op = op.next

    def _check_uses(self, ops: list[Operation]) -> None:
        """`ops` are in the order of the text. Nearly every use is of a value that is defined further up, in a block
        that is still open, and needs no closer look."""
        passed: set[Operation] = set()
        block, around = None, set[Block | None]()
        for op in ops:
            if op.block is not block and op.operands:
                block, around = op.block, _blocks_around(op)
            for operand in op.operands:
                producer = operand.producer
                if producer is None:
                    is_plain = operand.block in around
                else:
                    is_plain = producer in passed and producer.block in around and not producer.regions
                if not is_plain:
                    self._check_use(op, operand)
            passed.add(op)

    def _check_use(self, op: Operation, operand: Value) -> None:
        assert op.block is not None
        self._check_isolation(op, operand)
        if not self._dominance.is_available(operand, op) and self._dominance.is_reachable(op.block):
            raise DiagnosticError(
                f"operand #{op.operands.index(operand)} does not dominate this use", op.location
            ).note("operand defined here", operand.location)

    def _check_isolation(self, op: Operation, operand: Value) -> None:
        home = operand.block and operand.block.parent
        ancestor = op.parent
        while ancestor is not None and ancestor is not home:
            if isinstance(ancestor, IsolatedFromAbove):
                raise op.error("using value defined outside the region").note(
                    "required by region isolation constraints", ancestor.location
                )
            ancestor = ancestor.parent
