"""What functions do with the buffers that cross their boundaries, read from their bodies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from payload_ir.analysis.buffers.aliasing import (
    NOWHERE,
    Aliasing,
    Definition,
    Origin,
    buffers_among,
    freed_by,
    is_buffer,
    stored_by,
)
from payload_ir.analysis.buffers.ownership_flags import is_never_true
from payload_ir.dialects import bufferization, func, memref, scf
from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.reachability import explore
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.mixed import constant_int
from payload_ir.schema.symbols import Symbols

MANUAL = "bufferization.manual_deallocation"
"""The attribute of allocations and deallocations that the program manages itself."""


@dataclass(frozen=True)
class Returned:
    """All that one result of a function may be part of."""

    new: bool = False
    arguments: frozenset[int] = frozenset()
    globals: frozenset[str] = frozenset()
    earlier_results: frozenset[int] = frozenset()
    untraceable: bool = False
    """Memory that a caller has no name for."""
    shifted: bool = False
    """Whether its address may not be that of the argument, global or earlier result that it is part of."""

    def __or__(self, other: Returned) -> Returned:
        return Returned(*map(or_, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class FunctionSummary:
    """The sets hold the positions of arguments."""

    results: tuple[Returned, ...]
    always_frees: frozenset[int] = frozenset()
    may_free: frozenset[int] = frozenset()
    stores: frozenset[int] = frozenset()

    def __or__(self, other: FunctionSummary) -> FunctionSummary:
        """The summary of a call that goes to either function."""
        return FunctionSummary(
            tuple(map(or_, self.results, other.results)),
            self.always_frees & other.always_frees,
            self.may_free | other.may_free,
            self.stores | other.stores,
        )


def shifts_address(op: Operation) -> bool:
    """Other views keep the address of the allocation, and change only the offset."""
    return isinstance(op, memref.View | memref.MemorySpaceCast)


def frees_only_new(op: Operation, buffer: Value, aliasing: Aliasing) -> bool:
    """Whether the op is meant for buffers that the function owns. Freeing a call's result says that it is new."""

    def sources(value: Value) -> Iterable[Value]:
        is_new = isinstance(value.producer, CallLike) and Origin.HEAP in aliasing.definitions[value].origin
        return () if is_new else aliasing.sources(value)

    if Origin.HEAP not in (origins := aliasing.origins(buffer)):
        return False
    if origins is Origin.HEAP or _is_guarded(op):
        return True
    defined = (aliasing.definitions[value].origin for value in explore([buffer], sources))
    return all(not origin or Origin.HEAP in origin for origin in defined)


def _is_guarded(op: Operation) -> bool:
    """Whether a condition decides on the op, as where a flag says that a buffer is owned."""
    if isinstance(op, bufferization.Dealloc) or (isinstance(op, memref.Dealloc) and isinstance(op.parent, scf.If)):
        return True
    assert op.block is not None
    is_alone = op.previous is None and op.next is op.block.last
    sources = op.block.predecessors
    return is_alone and (isinstance(op.parent, scf.If) or (len(sources) == 1 and len(sources[0].successors) > 1))


def _never_runs(op: Operation, aliasing: Aliasing) -> bool:
    """MLIR's passes leave such deallocations of arguments, under a flag that canonicalization can't see through."""
    guard = op.parent
    is_in_then = isinstance(guard, scf.If) and op.block is guard.regions[0].entry
    return guard is not None and is_in_then and is_never_true(guard.operands[0], aliasing.flow)


def always_frees_argument(op: Operation, buffer: Value, aliasing: Aliasing) -> bool:
    """For an op that frees the buffer whenever it runs."""
    body = aliasing.flow.scope.regions[0]
    if op.block is None or op.block.region is not body or aliasing.base(buffer) not in body.entry.arguments:
        return False
    around = explore([body.entry], lambda block: () if block is op.block else block.successors)
    return all(block is op.block or block.successors for block in around)


class FunctionSummaries:
    """A function without a body is taken to keep and free nothing, and to return new, distinct buffers."""

    def __init__(self) -> None:
        self._symbols = Symbols()
        self._known: dict[FunctionLike, FunctionSummary] = {}
        self._references: dict[Operation, dict[FunctionLike, bool]] = {}

    def aliasing(self, function: Operation) -> Aliasing:
        """An analysis that sees through calls."""
        return Aliasing(function, self._definition)

    def of_call(self, call: CallLike) -> FunctionSummary:
        callees = self._callees(call)
        self._learn(callee for callee in callees if callee not in self._known)
        summaries = [self._known[callee] for callee in callees]
        if not summaries or call.callee_reference is None:
            summaries.append(FunctionSummary((Returned(new=True),) * len(call.results)))
        return reduce(or_, summaries)

    def frees(self, op: Operation) -> list[tuple[Value, bool]]:
        """Each buffer that an op may free, and whether it surely does."""
        if isinstance(op, bufferization.Dealloc):
            return [(buffer, False) for buffer, condition in op.entries if constant_int(condition) != 0]
        if not _passes_buffers(op):
            return [(buffer, True) for buffer in freed_by(op)]
        assert isinstance(op, CallLike)
        summary = self.of_call(op)
        return [(op.passed[position], position in summary.always_frees) for position in sorted(summary.may_free)]

    def stores(self, op: Operation, aliasing: Aliasing) -> list[Value]:
        """The buffers, and the addresses of buffers, that an op may put into memory."""
        if _passes_buffers(op):
            assert isinstance(op, CallLike)
            return [op.passed[position] for position in sorted(self.of_call(op).stores)]
        if op.name in ("memref.store", "affine.store"):
            return [stored for stored in op.operands[:1] if stored in aliasing.definitions]
        return stored_by(op) if len(buffers_among(op.operands)) > 1 else []

    def is_referenced(self, function: FunctionLike) -> bool:
        return function in self._referenced_in(function.root)

    def forget(self, function: FunctionLike) -> None:
        self._known.pop(function, None)

    def callees_first(self, functions: Iterable[FunctionLike]) -> list[FunctionLike]:
        """These and the functions that they exchange buffers with, leaving out what lies behind known ones."""
        order: list[FunctionLike] = []
        seen: set[FunctionLike] = set()
        path: list[tuple[FunctionLike | None, Iterator[FunctionLike]]] = [(None, iter(functions))]
        while path:
            caller, callees = path[-1]
            callee = next((each for each in callees if each not in seen and each not in self._known), None)
            if callee is not None:
                seen.add(callee)
                path.append((callee, iter(self._called_by(callee))))
            else:
                path.pop()
                order += [caller] if caller else []
        return order

    def _called_by(self, function: FunctionLike) -> list[FunctionLike]:
        return [callee for call in function.walk(CallLike) if _passes_buffers(call) for callee in self._callees(call)]

    def _callees(self, call: CallLike) -> list[FunctionLike]:
        """Those with a body. An indirect call may go to any function of its type that is used as a value."""
        if call.callee_reference is not None:
            found = [callee] if (callee := call.resolve(self._symbols)) else []
        else:
            signature = types_of(call.passed), types_of(call.results)
            as_values = (each for each, as_value in self._referenced_in(call.root).items() if as_value)
            found = [each for each in as_values if (each.function_type.inputs, each.function_type.results) == signature]
        return [callee for callee in found if not callee.is_declaration]

    def _referenced_in(self, root: Operation) -> dict[FunctionLike, bool]:
        """Each function that something refers to, and whether it is used as a value."""
        if root not in self._references:
            found = self._references[root] = {}
            for op in root.walk():
                if isinstance(op, CallLike) and (callee := op.resolve(self._symbols)):
                    found.setdefault(callee, False)
                elif isinstance(op, func.Constant):
                    function = self._symbols.resolve(op, op.value)
                    if isinstance(function, FunctionLike):
                        found[function] = True
        return self._references[root]

    def _learn(self, functions: Iterable[FunctionLike]) -> None:
        """Starts from summaries that promise everything, and weakens them until they hold, as recursion needs."""
        order = self.callees_first(functions)
        for function in order:
            self._known[function] = FunctionSummary((Returned(),) * len(function.function_type.results))
        position = {function: index for index, function in enumerate(order)}
        recursive = any(position.get(callee, -1) >= position[f] for f in order for callee in self._called_by(f))
        changed = True
        while changed:
            changed = False
            for function in order:
                summary = self._read(function)
                changed |= recursive and summary != self._known[function]
                self._known[function] = summary

    def _definition(self, buffer: Value) -> Definition | None:
        op = buffer.producer
        if op is not None and MANUAL in op.attributes:
            return Definition(Origin.UNKNOWN)
        if not isinstance(op, CallLike):
            return None
        returned = self.of_call(op).results[buffer.position]
        origin = Origin.HEAP if returned.new else NOWHERE
        origin |= Origin.UNKNOWN if returned.globals or returned.untraceable else NOWHERE
        arguments = [op.passed[position] for position in sorted(returned.arguments)]
        return Definition(
            origin, [*arguments, *(op.results[position] for position in sorted(returned.earlier_results))]
        )

    def _read(self, function: FunctionLike) -> FunctionSummary:
        aliasing = self.aliasing(function)
        ops, arguments = aliasing.flow.ops, function.body.entry.arguments
        stored = aliasing.upstream(*(buffer for op in ops for buffer in self.stores(op, aliasing)))
        frees = [
            (op, buffer, surely)
            for op in ops
            for buffer, surely in self.frees(op)
            if not frees_only_new(op, buffer, aliasing) and not _never_runs(op, aliasing)
        ]
        freed = aliasing.upstream(*(buffer for _, buffer, _ in frees))
        always = [buffer for op, buffer, surely in frees if surely and always_frees_argument(op, buffer, aliasing)]
        returns = [op.operands for op in function.returns if op.block in aliasing.flow.blocks]
        results = []
        for position in range(len(function.function_type.results)):
            behind = aliasing.upstream(*buffers_among(values[position] for values in returns))
            returned = reduce(or_, (self._contribution(buffer, aliasing) for buffer in behind), Returned())
            is_shared = any(Origin.HEAP in aliasing.origins(buffer) for buffer in behind if buffer in stored)
            twins = _twins(returns, position, aliasing)
            shared = aliasing.upstream(*(values[each] for values in returns for each in (*twins, position) if twins))
            is_shifted = any(buffer.producer and shifts_address(buffer.producer) for buffer in shared)
            doubts = Returned(untraceable=is_shared, shifted=is_shifted)
            results.append(replace(returned, earlier_results=twins) | doubts)
        return FunctionSummary(
            tuple(results),
            frozenset(aliasing.base(buffer).position for buffer in always),
            frozenset(argument.position for argument in arguments if argument in freed),
            frozenset(argument.position for argument in arguments if argument in stored),
        )

    def _contribution(self, buffer: Value, aliasing: Aliasing) -> Returned:
        """What it says of a result that this buffer flows into it."""
        op, origin = buffer.producer, aliasing.definitions[buffer].origin
        if isinstance(op, CallLike) and is_buffer(buffer):
            return replace(self.of_call(op).results[buffer.position], arguments=frozenset())
        if isinstance(op, memref.GetGlobal):
            return Returned(globals=frozenset([op.symbol]))
        return Returned(
            new=origin is Origin.HEAP,
            arguments=frozenset([buffer.position] if origin is Origin.ARGUMENT else []),
            untraceable=origin in (Origin.STACK, Origin.UNKNOWN),
            shifted=op is not None and shifts_address(op) and aliasing.origins(buffer) is not Origin.HEAP,
        )


def _passes_buffers(op: Operation) -> bool:
    return isinstance(op, CallLike) and any(map(is_buffer, (*op.operands, *op.results)))


def _twins(returns: Sequence[Sequence[Value]], position: int, aliasing: Aliasing) -> frozenset[int]:
    """The earlier results that may be the same new buffer."""
    return frozenset(
        earlier
        for values in returns
        for earlier in range(position)
        if is_buffer(values[earlier]) and is_buffer(values[position])
        if aliasing.may_share_heap(values[earlier], values[position])
    )
