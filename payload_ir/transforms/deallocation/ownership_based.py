"""MLIR's ownership-based deallocation: a flag beside every buffer, and a `bufferization.dealloc` in every block."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.analysis.buffers import (
    accessed,
    buffers_among,
    is_buffer,
)
from payload_ir.analysis.buffers.lifetimes import hidden_uses
from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.analysis.control_flow.junctions import Junction, Sender, Slot, ValueFlow
from payload_ir.analysis.control_flow.liveness import Liveness
from payload_ir.dialects import arith, bufferization, cf, func, memref, scf
from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.types import FunctionType, MemRefType, StridedLayout, UnrankedMemRefType, i1
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import ALLOCATE, ALLOCATE_ON_STACK, Branch, Loop, RegionBranch, ReturnLike, SelectLike
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.mixed import constant_int, folded
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.building.arith import bool_constant, number_constant
from payload_ir.transforms.deallocation.arenas import needing_no_owner
from payload_ir.transforms.deallocation.flag_preparation import prepare_for_flags
from payload_ir.transforms.deallocation.guards import both, either, negation
from payload_ir.transforms.deallocation.rewiring import NewSlot, add_results, add_slots, replace_stand_ins

_Owned = Value | None
"""Whether a block has to free a buffer; None where no single value says so."""


def ownership_based_deallocation(
    rewriter: Rewriter, root: Operation, *, private_function_dynamic_ownership: bool = False
) -> None:
    """Passes an ownership flag with every buffer, and ends each block with a `bufferization.dealloc`.

    %a = alloc                   %a = alloc
    cf.br ^next(%a)      ->      %owned = bufferization.dealloc (%a) if (%true) retain (%a)
                                 cf.br ^next(%a, %owned)
    """
    functions = [function for function in root.walk(FunctionLike) if not function.is_declaration]
    with rewriter.transaction():
        prepare_for_flags(rewriter, functions)
        flagged = _returning_flags(root, functions) if private_function_dynamic_ownership else set()
        symbols = rewriter.analyses[CachedSymbols]
        for function in functions:
            _Insertion(rewriter, function, flagged, symbols).run()


OWNERSHIP_BASED = define_pass("ownership-based-buffer-deallocation")(ownership_based_deallocation)


def _returning_flags(root: Operation, functions: Sequence[FunctionLike]) -> set[FunctionLike]:
    """A signature can change only where this run sees every call."""
    symbols = Symbols()
    as_values = {symbols.resolve(op, op.value) for op in root.walk(func.Constant)}
    private = (function for function in functions if function.sym_visibility == "private")
    return {function for function in private if function is not root and function not in as_values}


class _Insertion:
    """The work on one function."""

    def __init__(
        self, rewriter: Rewriter, function: FunctionLike, flagged: set[FunctionLike], symbols: Symbols
    ) -> None:
        self.rewriter = rewriter
        self.function = function
        self.flagged = flagged
        self.symbols = symbols
        self.flow = ValueFlow(function)
        self.planned = needing_no_owner(function)
        self.liveness = Liveness(lambda value: value if is_buffer(value) else None, implied=hidden_uses(function))
        self.new_slots = {s: NewSlot.of(s.junction, i1) for s in self.flow.slots if is_buffer(s.receivers[0])}
        self.sent_by: dict[Operation, list[tuple[Slot, Sender]]] = {}
        for slot in self.new_slots:
            for sender in slot.junction.senders:
                self.sent_by.setdefault(sender.op, []).append((slot, sender))
        self.owned_after_definition: dict[Value, _Owned] = {}
        """The ownership of each buffer at the end of its block. It stays the same in later blocks that use it."""
        self.call_flags: dict[Operation, list[Value]] = {}

    def run(self) -> None:
        self.liveness.live_in(self.function.body.entry)  # before any edit
        for block in self.flow.blocks:
            if block.last is not None:
                _BlockInsertion(self, block).run()
        additions: dict[Junction, list[NewSlot]] = {}
        for slot, new in self.new_slots.items():
            additions.setdefault(slot.junction, []).append(new)
            for unreachable in (sender for sender in slot.junction.senders if sender not in new.sent):
                new.sent[unreachable] = bool_constant(self.rewriter.before(unreachable.op), False)
        if self.function in self.flagged:
            self._widen_signature()
        add_slots(self.rewriter, additions)
        self._widen_calls()

    def sorted(self, buffers: Iterable[Value]) -> list[Value]:
        """In MLIR's order: arguments by position, then results."""
        return sorted(
            buffers, key=lambda b: (1, 0, self.flow.rank[b]) if b.producer else (0, b.position, self.flow.rank[b])
        )

    def flag_of_receiver(self, buffer: Value) -> Value | None:
        slot = self.flow.slot_of.get(buffer)
        return slot and self.new_slots[slot].stand_ins[slot.receivers.index(buffer)]

    def gives_flags(self, op: Operation) -> bool:
        return isinstance(op, CallLike) and op.resolve(self.symbols) in self.flagged

    def _widen_signature(self) -> None:
        old = self.function.function_type
        flags = (i1,) * len([type for type in old.results if is_buffer(Value(type))])
        attributes = self.function.res_attrs and [*self.function.res_attrs, *[DictionaryAttr()] * len(flags)]
        wider = FunctionType(old.inputs, old.results + flags)
        self.rewriter.update(self.function, function_type=wider, res_attrs=attributes)
        for op in self.function.returns:
            if op.block not in self.flow.blocks:
                false = bool_constant(self.rewriter.before(op), False)
                self.rewriter.modify(op, operands=[*op.operands, *[false] * len(flags)])

    def _widen_calls(self) -> None:
        real: dict[Value, Value] = {}
        for call in filter(self.gives_flags, self.function.walk(CallLike)):
            flags = add_results(self.rewriter, call, [i1] * len(buffers_among(call.results)))
            real.update(zip(self.call_flags.get(call, ()), flags, strict=False))
        replace_stand_ins(self.rewriter, real)


class _BlockInsertion:
    def __init__(self, work: _Insertion, block: Block) -> None:
        self._work = work
        self._rewriter = work.rewriter
        self._block = block
        self._owned: dict[Value, _Owned] = {}
        self._to_free: list[Value] = []

    def run(self) -> None:
        work, block = self._work, self._block
        *body, terminator = block.ops
        start = self._rewriter.at_start(block)
        for buffer in work.sorted(work.liveness.live_in(block)):
            if buffer.block is not None and buffer.block.region is block.region:
                self._take(buffer, work.owned_after_definition[buffer])
            elif isinstance(block.parent, RegionBranch | Loop):
                self._owned[buffer] = bool_constant(start, False)
        for argument in buffers_among(block.arguments):
            flag = work.flag_of_receiver(argument)
            if flag is None and not block.is_entry:
                raise Refusal("an unknown terminator leads to this block argument", argument.location)
            self._take(argument, flag or bool_constant(start, False))
        for op in body:
            self._visit(op)
        self._leave(terminator)
        work.owned_after_definition |= {value: own for value, own in self._owned.items() if value.block is block}

    def _ownership(self, buffer: Value) -> _Owned:
        if buffer not in self._owned:
            self._owned[buffer] = self._false()
        return self._owned[buffer]

    def _false(self) -> Value:
        """It goes into the function's first block, as the region of an op like `vector.mask` takes no constant."""
        return bool_constant(self._rewriter.at_start(self._work.function.body.entry), False)

    def _take(self, buffer: Value, owned: _Owned) -> None:
        if buffer in self._work.planned:
            self._owned[buffer] = self._false()
        else:
            self._owned[buffer] = owned
            self._to_free.append(buffer)

    def _constant(self, truth: bool, before: Operation) -> Value:
        return bool_constant(self._rewriter.before(before), truth)

    def _visit(self, op: Operation) -> None:
        if isinstance(op, memref.Dealloc) and MANUAL in op.attributes:
            self._assert_not_owned(op)
        if op.regions and isinstance(op, RegionBranch | Loop):  # the block stays the owner of what it passes in
            false = self._constant(False, op)
            for slot, sender in self._work.sent_by.get(op, ()):
                self._work.new_slots[slot].sent[sender] = false
        for buffer in buffers_among(op.results):
            if flag := self._work.flag_of_receiver(buffer):
                self._take(buffer, flag)
            elif self._work.gives_flags(op):
                self._work.call_flags.setdefault(op, []).append(flag := Value(i1))
                self._take(buffer, flag)
            elif MANUAL in op.attributes or buffer in accessed(op, ALLOCATE_ON_STACK):
                self._owned[buffer] = self._constant(False, op)
            elif isinstance(op, CallLike) or buffer in accessed(op, ALLOCATE):
                self._take(buffer, self._constant(True, op))
            elif sources := buffers_among(op.operands):
                self._owned[buffer] = self._common_ownership(sources)
            else:
                self._owned[buffer] = bool_constant(self._rewriter.after(op), False)

    def _common_ownership(self, buffers: Sequence[Value]) -> _Owned:
        first, *others = map(self._ownership, buffers)
        return first if first and all(other and folded(other) == folded(first) for other in others) else None

    def _assert_not_owned(self, op: memref.Dealloc) -> None:
        builder = self._rewriter.before(op)
        if owned := self._known_ownership(builder, op.memref):
            message = "expected that the block does not have ownership"
            borrowed = builder.value(arith.XOrI(lhs=owned, rhs=self._constant(True, op)))
            builder.insert(cf.Assert(condition=borrowed, message=message))

    def _known_ownership(self, builder: Builder, buffer: Value) -> _Owned:
        owned = self._ownership(buffer)
        if owned is None and isinstance(select := buffer.producer, SelectLike):
            yes, no = map(self._ownership, (select.true_value, select.false_value))
            if yes and no:
                return builder.value(arith.Select(condition=select.condition, true_value=yes, false_value=no))
        return owned

    # The end of the block

    def _leave(self, terminator: Operation) -> None:
        work, builder = self._work, self._rewriter.before(terminator)
        if isinstance(terminator, Branch):
            self._branch(builder, terminator)
        elif isinstance(terminator, ReturnLike) and terminator.parent is work.function:
            self._return(builder, terminator)
        elif terminator in work.sent_by:
            self._dealloc(builder, buffers_among(terminator.operands))
            self._send(terminator, None)
        elif terminator.successors and (self._to_free or work.liveness.uses(terminator)):
            raise Refusal(f"'{terminator.name}' does not say what it passes to its successors", terminator.location)
        else:
            self._exit_opaque(builder, terminator)

    def _exit_opaque(self, builder: Builder, terminator: Operation) -> None:
        self._to_free = [buffer for buffer in self._to_free if (own := self._owned[buffer]) and folded(own) != 0]
        if self._to_free and any(
            buffer.block and buffer.block.region is self._block.region
            for buffer in self._work.liveness.uses(terminator)
        ):
            raise Refusal(
                f"a buffer leaves its block through '{terminator.name}', which can't pass ownership on",
                terminator.location,
            )
        self._dealloc(builder, [])

    def _return(self, builder: Builder, op: Operation) -> None:
        if self._work.function in self._work.flagged:
            flags = self._dealloc(builder, buffers_among(op.operands))
            self._rewriter.modify(op, operands=[*op.operands, *(flags[each] for each in buffers_among(op.operands))])
        else:
            results = [self._surely_owned(builder, value) if is_buffer(value) else value for value in op.operands]
            self._rewriter.modify(op, operands=results)
            self._dealloc(builder, buffers_among(results))

    def _surely_owned(self, builder: Builder, buffer: Value) -> Value:
        """The buffer where the block owns it, and a copy where not: a caller frees all that it gets."""
        owned = self._known_ownership(builder, buffer)
        if owned is not None and constant_int(owned):
            return buffer
        copy = bufferization.Clone.of(buffer)
        if owned is None:
            result = builder.value(copy)
        else:
            arms = [Block(ops=[scf.Yield(values=[buffer])]), Block(ops=[copy, scf.Yield(values=copy.results)])]
            result = builder.value(scf.If.create([owned], [buffer.type], regions=map(Region, arms)))
        self._take(result, bool_constant(builder, True))
        return result

    def _branch(self, builder: Builder, op: Branch) -> None:
        entries = self._entries(builder)
        outcomes: list[dict[Value, Value]] = []
        for edge, target in enumerate(op.successors):
            conditions = [owned for _, owned in entries]
            if len(op.successors) > 1:
                conditions = [both(builder, owned, _is_taken(builder, op, edge)) for owned in conditions]
            retained = [*buffers_among(op.passed(edge)), *self._work.sorted(self._work.liveness.live_in(target))]
            outcomes.append(self._insert(builder, [base for base, _ in entries], conditions, retained))
            self._send(op, edge)
        for buffer in dict.fromkeys(buffer for outcome in reversed(outcomes) for buffer in outcome):
            flag, *others = [outcome[buffer] for outcome in outcomes if buffer in outcome]
            for other in others:
                if isinstance(op, cf.CondBr):
                    flag = builder.value(arith.Select(condition=op.condition, true_value=flag, false_value=other))
                else:
                    flag = either(builder, flag, other)
            self._owned[buffer] = flag

    def _send(self, op: Operation, edge: int | None) -> None:
        for slot, sender in self._work.sent_by.get(op, ()):
            if sender.edge == edge and (flag := self._owned[slot.passed_by(sender)]):
                self._work.new_slots[slot].sent[sender] = flag

    def _dealloc(self, builder: Builder, retained: list[Value]) -> dict[Value, Value]:
        if not (entries := self._entries(builder)) and not retained:
            return {}
        return self._insert(builder, [base for base, _ in entries], [owned for _, owned in entries], retained)

    def _entries(self, builder: Builder) -> list[tuple[Value, Value]]:
        return [(_base_of(builder, buffer), owned) for buffer in self._to_free if (owned := self._owned[buffer])]

    def _insert(
        self, builder: Builder, bases: list[Value], conditions: list[Value], retained: list[Value]
    ) -> dict[Value, Value]:
        op = builder.insert(bufferization.Dealloc(memrefs=bases, conditions=conditions, retained=retained))
        flags: dict[Value, Value] = dict(zip(retained, op.results, strict=True))
        self._owned |= flags
        return flags


def _base_of(builder: Builder, buffer: Value) -> Value:
    if isinstance(type := buffer.type, UnrankedMemRefType):
        scalar = MemRefType((), type.element, StridedLayout(()), type.memory_space)
        buffer = builder.value(memref.ReinterpretCast.of(buffer, 0, [], [], scalar))
    elif buffer.type_as(MemRefType).strided is None:
        return buffer
    return builder.insert(memref.ExtractStridedMetadata(source=buffer)).base_buffer


def _is_taken(builder: Builder, op: Branch, edge: int) -> Value:
    if isinstance(op, cf.CondBr):
        return negation(builder, op.condition) if edge else op.condition
    if not isinstance(op, cf.Switch):
        raise Refusal(f"'{op.name}' does not say which successor it takes", op.location)
    numbers = [number for number, _ in op.cases]
    tests = (
        [*(("ne", n) for n in numbers[: edge - 1]), ("eq", numbers[edge - 1])] if edge else [("ne", n) for n in numbers]
    )
    taken = bool_constant(builder, True)
    for predicate, number in tests:
        case = number_constant(builder, number, op.flag.type)
        taken = both(builder, taken, builder.value(arith.CmpI(predicate=predicate, lhs=op.flag, rhs=case)))
    return taken
