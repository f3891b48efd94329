"""What functions do with the buffers that cross their boundaries, read from their bodies."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from payload_ir.analysis.buffers.accesses import freed_by, is_buffer, shifts_address, stored_by
from payload_ir.analysis.buffers.aliasing import NOWHERE, AliasAnalysis, Definition, Origin
from payload_ir.analysis.buffers.calls import CallGraph
from payload_ir.analysis.buffers.dma import waits_for
from payload_ir.analysis.buffers.frees import always_frees_argument, frees_only_new, never_runs
from payload_ir.analysis.buffers.sharing import sharing_pairs
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import post_order
from payload_ir.ir.types import AnyMemRefType, AnyTensorType
from payload_ir.schema import AsyncStart, ConditionalFree, GlobalAccess, ReturnLike
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.mixed import constant_int

MANUAL = "bufferization.manual_deallocation"
"""The attribute of allocations and deallocations that the program manages itself."""


@dataclass(frozen=True)
class Returned:
    """The allocations that one result of a function may be part of."""

    new: bool = False
    arguments: frozenset[int] = frozenset()
    globals: frozenset[str] = frozenset()
    earlier_results: frozenset[int] = frozenset()
    untraceable: bool = False
    """Whether it may be memory that the caller has no value or name for, such as a buffer loaded from another."""
    shifted: bool = False
    """Whether its address may not be that of the argument, global or earlier result that it is part of."""

    def __or__(self, other: Returned) -> Returned:
        return Returned(*map(or_, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class FunctionSummary:
    """What a caller needs to know of a function. Arguments are given by position."""

    results: tuple[Returned, ...]
    always_frees: frozenset[int] = frozenset()
    may_free: frozenset[int] = frozenset()
    stores: frozenset[int] = frozenset()
    """The arguments that it may put into memory."""
    globals: frozenset[str] = frozenset()
    """Those that it uses, itself or through the functions that it exchanges buffers with."""

    def __or__(self, other: FunctionSummary) -> FunctionSummary:
        """The summary of a call that goes to either function."""
        return FunctionSummary(
            tuple(map(or_, self.results, other.results)),
            self.always_frees & other.always_frees,
            self.may_free | other.may_free,
            self.stores | other.stores,
            self.globals | other.globals,
        )


class FunctionSummaries:
    """One summary for each function, made on first use. Every analysis that follows calls asks here.

    A function without a body is assumed to keep and free nothing, and to return new, distinct buffers.
    """

    def __init__(self) -> None:
        self._known: dict[FunctionLike, FunctionSummary] = {}
        self._graphs: dict[Operation, CallGraph] = {}

    def call_graph(self, inside: Operation) -> CallGraph:
        """That of the whole module around an op."""
        if (root := inside.root) not in self._graphs:
            self._graphs[root] = CallGraph(root)
        return self._graphs[root]

    def aliasing(self, function: Operation) -> AliasAnalysis:
        """An analysis that sees through calls."""
        return AliasAnalysis(function, self._definition)

    def of_function(self, function: FunctionLike) -> FunctionSummary:
        """It must have a body."""
        self._learn([function])
        return self._known[function]

    def of_call(self, call: CallLike) -> FunctionSummary:
        callees = self.call_graph(call).callees(call)
        self._learn(callee for callee in callees if callee not in self._known)
        summaries = [self._known[callee] for callee in callees]
        if not summaries or call.callee_reference is None:
            summaries.append(FunctionSummary((Returned(new=True),) * len(call.results)))
        return reduce(or_, summaries)

    def frees(self, op: Operation) -> list[tuple[Value, bool]]:
        """Each buffer that an op may free, and whether it surely does."""
        if isinstance(op, ConditionalFree):
            return [(buffer, False) for buffer, condition in op.entries if constant_int(condition) != 0]
        if not _passes_buffers(op):
            return [(buffer, True) for buffer in freed_by(op)]
        assert isinstance(op, CallLike)
        summary = self.of_call(op)
        return [(op.passed[position], position in summary.always_frees) for position in sorted(summary.may_free)]

    def stores(self, op: Operation, aliasing: AliasAnalysis) -> list[Value]:
        """The buffers and addresses that an op may put into memory, or pass to where their last use is not known."""
        return [*aliasing.references.escaping.get(op, ()), *self._put_away(op, aliasing)]

    def _put_away(self, op: Operation, aliasing: AliasAnalysis) -> list[Value]:
        if isinstance(op, AsyncStart):
            return [] if waits_for(op, aliasing) else list(op.transferred)
        if _passes_buffers(op):
            assert isinstance(op, CallLike)
            return [op.passed[position] for position in sorted(self.of_call(op).stores)]
        followed = [operand for operand in op.operands if operand in aliasing.definitions]
        if followed and isinstance(op, ReturnLike) and isinstance(function := op.parent, FunctionLike):
            addresses = [it for it in followed if not isinstance(it.type, AnyMemRefType | AnyTensorType)]
            new = [it for it in addresses if Origin.HEAP in aliasing.origins(it)]
            return new if new and self.is_referenced(function) else []
        return [stored for stored in stored_by(op) if stored in followed] if len(followed) > 1 else []

    def is_referenced(self, function: FunctionLike) -> bool:
        return self.call_graph(function).is_referenced(function)

    def forget(self, function: FunctionLike) -> None:
        self._known.pop(function, None)

    def callees_first(self, functions: Iterable[FunctionLike]) -> list[FunctionLike]:
        """These functions and those that they exchange buffers with, callees first. Summarized ones are skipped."""

        def unread(among: Iterable[FunctionLike]) -> list[FunctionLike]:
            return [function for function in among if function not in self._known]

        return post_order(unread(functions), lambda caller: unread(self._called_by(caller)))

    def _called_by(self, function: FunctionLike) -> list[FunctionLike]:
        graph = self.call_graph(function)
        return [callee for call in function.walk(CallLike) if _passes_buffers(call) for callee in graph.callees(call)]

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
        if op is not None and MANUAL in op.attributes and is_buffer(buffer):
            return Definition(Origin.UNKNOWN)
        if not isinstance(op, CallLike) or not _passes_buffers(op):
            return None
        returned = self.of_call(op).results[buffer.position]
        origin = Origin.HEAP if returned.new else NOWHERE
        origin |= Origin.UNKNOWN if returned.globals or returned.untraceable else NOWHERE
        arguments = [op.passed[position] for position in sorted(returned.arguments)]
        if not is_buffer(buffer):
            return Definition(Origin.UNKNOWN, arguments) if arguments else None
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
            if not frees_only_new(op, buffer, aliasing) and not never_runs(op, aliasing)
        ]
        freed = aliasing.upstream(*(buffer for _, buffer, _ in frees))
        always = [buffer for op, buffer, surely in frees if surely and always_frees_argument(op, buffer, aliasing)]
        returns = [op.operands for op in function.returns if op.block in aliasing.flow.blocks]
        results, all_twins = [], _twins(returns, aliasing)
        for position, type in enumerate(function.function_type.results):
            behind = aliasing.upstream(*(it[position] for it in returns if it[position] in aliasing.definitions))
            returned = reduce(or_, (self._contribution(buffer, aliasing) for buffer in behind), Returned())
            if not isinstance(type, AnyMemRefType):  # an address or a tensor keeps an argument alive, and no more
                results.append(Returned(arguments=returned.arguments))
                continue
            if returned.untraceable:  # it may have been cast back from a reference that was passed on
                used = aliasing.references.used
                referred = aliasing.upstream(*(it for end in function.returns for it in used.get(end, ())))
                returned |= Returned(arguments=frozenset(it.position for it in arguments if it in referred))
            is_shared = any(Origin.HEAP in aliasing.origins(buffer) for buffer in behind if buffer in stored)
            twins = frozenset(all_twins.get(position, ()))
            shared = aliasing.upstream(*(values[each] for values in returns for each in (*twins, position) if twins))
            is_shifted = any(buffer.producer and shifts_address(buffer.producer) for buffer in shared)
            doubts = Returned(untraceable=is_shared, shifted=is_shifted)
            results.append(replace(returned, earlier_results=twins) | doubts)
        return FunctionSummary(
            tuple(results),
            frozenset(aliasing.base(buffer).position for buffer in always),
            frozenset(argument.position for argument in arguments if argument in freed),
            frozenset(argument.position for argument in arguments if argument in stored),
            frozenset(name for op in ops for name in self._globals_used_by(op)),
        )

    def _globals_used_by(self, op: Operation) -> Iterable[str]:
        if isinstance(op, GlobalAccess):
            return [op.global_name]
        return self.of_call(op).globals if isinstance(op, CallLike) and _passes_buffers(op) else ()

    def _contribution(self, buffer: Value, aliasing: AliasAnalysis) -> Returned:
        """What a result may be, given that this buffer flows into it."""
        op, origin = buffer.producer, aliasing.definitions[buffer].origin
        if isinstance(op, CallLike) and is_buffer(buffer):
            return replace(self.of_call(op).results[buffer.position], arguments=frozenset())
        if isinstance(op, GlobalAccess):
            return Returned(globals=frozenset([op.global_name]))
        return Returned(
            new=origin is Origin.HEAP,
            arguments=frozenset([buffer.position] if origin is Origin.ARGUMENT else []),
            untraceable=origin in (Origin.STACK, Origin.UNKNOWN),
            shifted=op is not None and shifts_address(op) and aliasing.origins(buffer) is not Origin.HEAP,
        )


def _passes_buffers(op: Operation) -> bool:
    return isinstance(op, CallLike) and any(map(is_buffer, (*op.operands, *op.results)))


def _twins(returns: Sequence[Sequence[Value]], aliasing: AliasAnalysis) -> dict[int, set[int]]:
    """For each result, the earlier ones that may be part of the same new allocation."""
    twins: dict[int, set[int]] = {}
    for values in returns:
        for earlier, later in sharing_pairs(aliasing, values):
            twins.setdefault(later, set()).add(earlier)
    return twins
