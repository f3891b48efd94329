"""The rewriter, through which every change to a module goes, and builders, which insert ops through it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal, TypeVar

from payload_ir.ir.cloning import ValueMap, clone
from payload_ir.ir.diagnostics import Diagnostic
from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, Use, Value
from payload_ir.ir.interrupts import with_cleanup
from payload_ir.ir.location import UNKNOWN, Location
from payload_ir.ir.terms import Attribute, Type
from payload_ir.rewriting import events
from payload_ir.rewriting.analyses import AnalysisManager
from payload_ir.rewriting.events import Edit, Event
from payload_ir.rewriting.folding import FOLDER
from payload_ir.rewriting.journal import MANY_OPERANDS, Entry, OperandChanges
from payload_ir.rewriting.listeners import Listener
from payload_ir.rewriting.patterns import Attempt
from payload_ir.schema.op import Op

_Op = TypeVar("_Op", bound=Operation)
_Listener = TypeVar("_Listener", bound=Listener)
_Memo = TypeVar("_Memo")
_Edit = TypeVar("_Edit", bound=Edit)
_Result = TypeVar("_Result")


class Rewriter:
    """Changes IR, tells its listeners, and can undo.

    To give a new op the contents of an old one, insert the new op first and then move the contents in.
    """

    def __init__(self, report: Callable[[Diagnostic], None] = lambda _: None) -> None:
        self.report = report
        """Takes the remarks and warnings of a transform."""
        self.explain: Callable[[Diagnostic, Sequence[Operation]], None] | None = None
        """Where someone asks why ops such as copies are created: takes a remark, and the new ops that it explains."""
        self.log_attempt: Callable[[Attempt], None] | None = None
        """Where someone asks what patterns do: takes each try of one."""
        self.mismatch: str | None = None
        """The reason that a pattern last gave for not matching."""
        self.edit_count = 0
        """How many edits it has made, including those that were undone."""
        self.analyses = AnalysisManager()
        """What transforms have worked out about the IR, kept true by each edit and each rollback."""
        self._is_mid_edit = False
        self._listener: Listener | None = None
        self._journal: list[Entry] = []
        self._checkpoints = 0
        self._memos: dict[type, Any] = {}

    def memo(self, kind: type[_Memo]) -> _Memo:
        """The one object of its kind in which transforms leave for later ones what the IR cannot say."""
        if kind not in self._memos:
            self._memos[kind] = kind()
        memo: _Memo = self._memos[kind]
        return memo

    def no_match(self, reason: str) -> Literal[False]:
        """What a pattern returns where it does not apply: MLIR's `notifyMatchFailure`."""
        self.mismatch = reason
        return False

    # Listeners

    def attach(self, listener: Listener) -> None:
        """Puts a listener at the front of the chain."""
        listener.next, self._listener = self._listener, listener

    def detach(self, listener: Listener) -> None:
        if self._listener is listener:
            self._listener = listener.next
        link = self._listener
        while link is not None:
            if link.next is listener:
                link.next = listener.next
            link = link.next

    @contextmanager
    def listening(self, listener: _Listener) -> Iterator[_Listener]:
        self.attach(listener)
        try:
            yield listener
        finally:
            self.detach(listener)

    def announce(self, event: Event) -> None:
        if self._listener is not None:
            self._listener.notify(event)

    def _making(self, edit: _Edit) -> _Edit:
        """An edit goes into the journal before it is made, so that none is missing after an interrupt."""
        self.edit_count += 1
        self._is_mid_edit = True
        if self._checkpoints:
            self._journal.append(edit)
        return edit

    def _made(self, edit: Edit) -> None:
        if (
            type(edit) is events.OpModified
            and MANY_OPERANDS < len(edit.old_operands) == len(edit.op.operands)
            and self._checkpoints
        ):
            self._journal[-1] = OperandChanges(edit)
        if self.analyses.cached:
            self.analyses.follow(edit)
        self._is_mid_edit = False
        if self._listener is not None:
            self._listener.notify(edit)

    # Undo

    def checkpoint(self) -> int:
        """A mark to roll back to. Edits are remembered until every checkpoint is released."""
        self._checkpoints += 1
        return len(self._journal)

    def release_checkpoint(self) -> None:
        self._checkpoints -= 1
        if not self._checkpoints:
            self._journal.clear()

    def roll_back(self, checkpoint: int) -> None:
        """A listener that raises does not stop it."""
        failures = []
        while len(self._journal) > checkpoint:
            entry = self._journal[-1]
            if isinstance(entry, OperandChanges):
                entry = self._journal[-1] = entry.as_edit()
            if isinstance(entry, tuple):
                self._undo(entry)
            else:
                entry()
            del self._journal[-1]
            try:
                if isinstance(entry, tuple):
                    self.announce(events.Undone(entry))
            except Exception as failure:
                failures.append(failure)
        if failures:
            raise failures[0]

    def _undo(self, edit: Edit) -> None:
        if self._is_mid_edit:  # no analysis can follow an edit that was cut short
            self.analyses.cached.clear()
        self._is_mid_edit = True
        inverse = edit.inverse() if self.analyses.cached else None
        edit.undo()
        if inverse is not None:
            self.analyses.follow(inverse)
        self._is_mid_edit = False

    def on_roll_back(self, restore: Callable[[], object]) -> None:
        """Lets state that follows the IR, such as handles, be undone in step with it.

        Call this before changing that state. After an interrupt, `restore` may be called again.
        """
        if self._checkpoints:
            self._journal.append(restore)

    def transaction(self) -> AbstractContextManager[None]:
        """Undoes the edits made inside if an exception leaves."""
        return _Transaction(self)

    def atomically(self, work: Callable[[], _Result]) -> _Result:
        """A transaction for an entry point: after an interrupt at any moment, all of `work` stands or none of it."""
        mark, checkpoints, listener = len(self._journal), self._checkpoints, self._listener
        finished = False
        self.analyses.cached.clear()  # the caller may have edited the module since the last entry

        def run() -> _Result:
            nonlocal finished
            self._checkpoints += 1
            result = work()
            finished = True
            return result

        def settle() -> None:
            if not finished:
                self.analyses.cached.clear()
                self._listener = listener
                self.roll_back(mark)
            self._checkpoints = checkpoints
            if not checkpoints:
                self._journal.clear()

        return with_cleanup(run, settle)

    # Places. What a builder inserts takes the location of the op that named the place.

    def before(self, op: Operation) -> Builder:
        assert op.block is not None
        return Builder(self, op.block, op, op)

    def after(self, op: Operation) -> Builder:
        assert op.block is not None
        return Builder(self, op.block, op.next, op)

    def at_start(self, block: Block) -> Builder:
        return Builder(self, block, block.first, block.parent)

    def at_end(self, block: Block) -> Builder:
        return Builder(self, block, None, block.parent)

    def after_definition(self, value: Value) -> Builder:
        assert value.block is not None
        return self.at_start(value.block) if value.producer is None else self.after(value.producer)

    # Ops

    def erase(self, op: Operation) -> None:
        assert all(op.contains(user) for result in op.results for user in result.users), f"{op!r} is still used"
        self._erase(op)

    def erase_together(self, ops: Sequence[Operation]) -> None:
        """The ops may use each other's results, and lie inside each other."""
        for op in ops:
            if not op.erased:
                self._erase(op)
        assert not any(result.is_used for op in ops for result in op.results), "one of the ops is still used"

    def _erase(self, op: Operation) -> None:
        assert op.block is not None and not op.erased, f"{op!r} is not part of a module"
        edit = self._making(events.OpErased(op, op.block, op.next))
        op.block.unlink(op)
        op.set_erased(True)
        self._made(edit)

    def replace(self, op: Operation, replacement: Operation | Sequence[Value]) -> None:
        """Erases `op` in favour of other values, or of an op, which is inserted here if it is in no block yet."""
        by = replacement if isinstance(replacement, Operation) else None
        if by is not None and by.block is None:
            self.before(op).insert(by)
        values = replacement.results if isinstance(replacement, Operation) else replacement
        self.announce(events.ReplacingOp(op, values, by))
        for result, value in zip(op.results, values, strict=True):
            self.replace_uses(result, value)
        self.erase(op)

    def rebuild(self, op: _Op, result_types: Iterable[Type] | None = None, **changes: Any) -> _Op:
        """Inserts before `op` one like it, with other result types or fields, that takes over its regions.

        Replacing `op` is left to the caller, who knows how the results correspond.
        """
        new = op.like(result_types=result_types)
        if changes:
            assert isinstance(op, Op)
            operands, new.attributes = op.with_fields(**changes)
            new.relink(operands, new.successors)
        self.before(op).insert(new)
        for old_region, new_region in zip(op.regions, new.regions, strict=True):
            self.move_blocks(old_region, new_region)
        return new

    def modify(
        self,
        op: Operation,
        *,
        operands: Iterable[Value] | None = None,
        successors: Iterable[Block] | None = None,
        attributes: Mapping[str, Attribute] | None = None,
    ) -> None:
        """Replaces whole generic parts of an op."""
        edit = self._making(events.OpModified(op, op.operands, op.successors, op.attributes))
        op.relink(op.operands if operands is None else operands, op.successors if successors is None else successors)
        if attributes is not None:
            op.attributes = dict(attributes)
        self._made(edit)

    def update(self, op: Op, **changes: Any) -> None:
        """Sets operand and attribute fields by name."""
        operands, attributes = op.with_fields(**changes)
        self.modify(op, operands=operands, attributes=attributes)

    def set_operand(self, op: Operation, position: int, value: Value) -> None:
        self.modify(op, operands=(*op.operands[:position], value, *op.operands[position + 1 :]))

    def set_attribute(self, op: Operation, key: str, attribute: Attribute | None) -> None:
        """None removes it."""
        others = {other: value for other, value in op.attributes.items() if other != key}
        self.modify(op, attributes=others if attribute is None else {**others, key: attribute})

    # Values

    def replace_uses(self, old: Value, new: Value, where: Callable[[Use], bool] | None = None) -> None:
        if old is new:
            return
        if where is None:
            self.announce(events.ReplacingValue(old, new))
            for user in old.users:
                edit = self._making(events.OpModified(user, user.operands, user.successors, user.attributes))
                user.swap_operand(old, new)
                self._made(edit)
            return
        for user in old.users:
            operands = tuple(
                new if operand is old and where(Use(user, position)) else operand
                for position, operand in enumerate(user.operands)
            )
            if operands != user.operands:
                self.modify(user, operands=operands)

    def set_type(self, value: Value, type: Type) -> None:
        edit = self._making(events.TypeChanged(value, value.type))
        value.type = type
        self._made(edit)

    def add_argument(self, block: Block, type: Type, position: int | None = None) -> BlockArgument:
        arguments = list(block.arguments)
        arguments.insert(len(arguments) if position is None else position, added := BlockArgument(type, 0, block))
        self._set_arguments(block, arguments)
        return added

    def erase_arguments(self, block: Block, positions: Iterable[int]) -> None:
        doomed = {block.arguments[position] for position in positions}
        assert not any(argument.is_used for argument in doomed), "an argument is still used"
        self._set_arguments(block, [argument for argument in block.arguments if argument not in doomed])

    def _set_arguments(self, block: Block, arguments: Iterable[BlockArgument]) -> None:
        edit = self._making(events.ArgumentsChanged(block, block.arguments))
        block.set_arguments(arguments)
        self._made(edit)

    # Blocks

    def add_block(self, region: Region, argument_types: Iterable[Type] = (), index: int | None = None) -> Block:
        self.move_block(block := Block(argument_types), region, index)
        return block

    def move_block(self, block: Block, region: Region | None, index: int | None = None) -> None:
        """To the end of the region, unless `index` says where."""
        old_region = block.region
        if block.first is not None:
            assert region and region.op and region.op.root is block.first.root, _MOVE_INTO_MODULE
        edit = self._making(
            events.BlockMoved(block, old_region, 0 if old_region is None else old_region.blocks.index(block))
        )
        if old_region is not None:
            old_region.unlink(block)
        if region is not None:
            region.link(block, len(region.blocks) if index is None else index)
        self._made(edit)

    def move_blocks(self, source: Region, target: Region, index: int | None = None) -> None:
        for offset, block in enumerate(list(source.blocks)):
            self.move_block(block, target, None if index is None else index + offset)

    def erase_blocks(self, blocks: Iterable[Block]) -> None:
        """They go together, so they may use each other's values and branch to each other."""
        for block in list(blocks):
            for op in reversed(block.ops):
                self._erase(op)
            self.move_block(block, None)

    def split_block(self, first_moved: Operation) -> Block:
        """Moves an op and those after it into a new block, which follows theirs."""
        block = first_moved.block
        assert block is not None and block.region is not None
        tail = self.add_block(block.region, index=block.region.blocks.index(block) + 1)
        builder = self.at_end(tail)
        while (last := block.last) is not None and first_moved.block is block:
            builder.move(last)
            builder.anchor = last
        return tail


class _Transaction:
    """Not a generator, which an interrupt could leave suspended, to roll back whenever it is collected."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter

    def __enter__(self) -> None:
        self._checkpoint = self._rewriter.checkpoint()

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is not None:
                self._rewriter.roll_back(self._checkpoint)
        finally:
            self._rewriter.release_checkpoint()


_MOVE_INTO_MODULE = "ops move only within their module: insert the op that is to hold them first"


class Builder:
    """A place in a block, as MLIR's `OpBuilder` is. What it inserts goes there, in order."""

    def __init__(self, rewriter: Rewriter, block: Block, anchor: Operation | None, made_for: Operation | None) -> None:
        self.rewriter = rewriter
        self.block = block
        self.anchor = anchor
        """The op that insertions go before, which must stay in the block; None for the end."""
        self.made_for = made_for
        self.location: Location = made_for.location if made_for else UNKNOWN

    def insert(self, op: _Op) -> _Op:
        for member in op.walk() if op.regions else (op,):
            if member.location is UNKNOWN:
                member.location = self.location
        assert op.block is None, f"{op!r} is in a block already"
        edit = self.rewriter._making(events.OpInserted(op, self.made_for))
        self.block.link(op, self.anchor)
        self.rewriter._made(edit)
        return op

    def value(self, op: Operation) -> Value:
        """Inserts an op and gives its one result."""
        (result,) = self.insert(op).results
        return result

    def fold(self, op: Operation) -> Value:
        """Like `value`, but gives an existing value or a constant where the op folds to one: MLIR's `createOrFold`."""
        (result,) = self.fold_all(op)
        return result

    def fold_all(self, op: Operation) -> Sequence[Value]:
        """`fold` for an op with any number of results."""
        self.insert(op)
        while (values := FOLDER.replacements(self.rewriter, op)) is None:
            if not FOLDER.update(self.rewriter, op):
                return op.results
        self.rewriter.erase(op)
        return values

    def clone(self, op: _Op, values: ValueMap | None = None) -> _Op:
        copy = clone(op, values)
        self.rewriter.announce(events.Cloned(op, copy))
        return self.insert(copy)

    def move(self, op: Operation) -> None:
        assert op.block is not None and self.block.parent and self.block.parent.root is op.root, _MOVE_INTO_MODULE
        if op is self.anchor:
            self.anchor = op.next
            return
        edit = self.rewriter._making(events.OpMoved(op, op.block, op.next))
        op.block.unlink(op)
        self.block.link(op, self.anchor)
        self.rewriter._made(edit)

    def inline(self, block: Block, arguments: Sequence[Value] = ()) -> None:
        """Moves all ops of a block here, its terminator too, and erases the block."""
        for argument, value in zip(block.arguments, arguments, strict=True):
            self.rewriter.replace_uses(argument, value)
        for op in block.ops:
            self.move(op)
        self.rewriter.erase_blocks([block])

    def inline_body(self, block: Block, arguments: Sequence[Value] = ()) -> tuple[Value, ...]:
        """Like `inline`, but drops the terminator and gives its operands."""
        terminator = block.terminator
        self.inline(block, arguments)
        self.rewriter.erase(terminator)
        return terminator.operands
