"""Aliasing and function summaries that are kept from one transform to the next."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from payload_ir.analysis.buffers.accesses import holds_buffers, is_buffer
from payload_ir.analysis.buffers.aliasing import AliasAnalysis, Definition
from payload_ir.analysis.buffers.summaries import FunctionSummaries
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.graph import Operation, Value, block_arguments
from payload_ir.ir.reachability import explore
from payload_ir.rewriting.analyses import CachedAnalysis, edited_ops
from payload_ir.rewriting.events import (
    ArgumentsChanged,
    BlockMoved,
    Edit,
    OpErased,
    OpInserted,
    OpModified,
    OpMoved,
    TypeChanged,
)
from payload_ir.schema import ConstantLike, GlobalAccess, Terminator
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.symbols import Symbol, SymbolTable, SymbolUser

_REACHING_OUT = CallLike, GlobalAccess, Symbol


class CachedAliasing(CachedAnalysis):
    """An `AliasAnalysis` for each function. Its `flow` is not kept up to date, so ask it only what may alias."""

    def __init__(self) -> None:
        self._functions: dict[Operation, _GrowingAliasAnalysis] = {}
        self.unlinked: set[Hashable] = set()
        """The questions that `Provenance` has put to callers, and to which the answer was no."""

    def of(self, function: Operation) -> AliasAnalysis:
        if function not in self._functions:
            self._functions[function] = _GrowingAliasAnalysis(function)
        return self._functions[function]

    def follow(self, edit: Edit) -> None:
        if not self._functions:
            return
        around = [[each for each in (op, *op.ancestors()) if each in self._functions] for op in edited_ops(edit)]
        is_move_within = len(around) == 2 and around[0] == around[1]
        scopes = dict.fromkeys(scope for each in around for scope in each)
        outdated = [scope for scope in scopes if not self._functions[scope].survives(edit, is_move_within)]
        for scope in outdated:
            del self._functions[scope]
        if outdated or not all(around) or (self.unlinked and not is_move_within and not _is_local(edit)):
            self.unlinked.clear()


def _is_local(edit: Edit) -> bool:
    """Whether an edit that leaves a function's aliasing alone can't link buffers through calls or memory either."""
    if isinstance(edit, (TypeChanged, ArgumentsChanged, BlockMoved)):
        return True
    return not any(isinstance(op, _REACHING_OUT) or any(map(holds_buffers, op.operands)) for op in edit.op.walk())


class _GrowingAliasAnalysis(AliasAnalysis):
    """Takes in new allocations and views, which is what tiling, promotion and their like add.

    It gives up on an edit that changes where a buffer comes from, or that touches a place where buffers meet.
    What it knows of erased values stays, as nothing that is left derives from them.
    """

    def __init__(self, scope: Operation) -> None:
        super().__init__(scope)
        is_all_followed = len(self.flow.ops) == len(scope.walk()) - 1
        self._depends_on_places = not is_all_followed or any(
            value.producer and value.producer.regions and is_buffer(value) and value not in self.flow.slot_of
            for value in self.definitions
        )
        """With unreachable code, or an unknown op with regions that gives a buffer, it matters where each op is."""

    def survives(self, edit: Edit, is_move_within: bool) -> bool:
        if self._depends_on_places:
            return False
        match edit:
            case OpInserted(op):
                return all(self._take_in(each, is_new=True) for each in op.walk())
            case OpErased(op):
                return all(map(self._joins_nothing, op.walk()))
            case OpMoved(op):
                return is_move_within and self._joins_nothing(op)
            case OpModified(op, old_operands, old_successors) if _passes_on(op):
                return op.successors == old_successors and not self._follows_any((*old_operands, *op.operands))
            case OpModified(op):
                return not isinstance(op, GlobalAccess) and self._take_in(op)
            case ArgumentsChanged(block, old_arguments):
                return not self._follows_any((*old_arguments, *block.arguments))
            case BlockMoved(block, old_region):
                is_alone = not (old_region and old_region.blocks) and not (block.region and block.region.blocks[1:])
                is_inert = block.last is None or (is_move_within and self._joins_nothing(block.last))
                return is_alone and is_inert and not self._follows_any(block.arguments)
        return False

    def _follows_any(self, values: Iterable[Value]) -> bool:
        return any(value in self.definitions or is_buffer(value) for value in values)

    def _joins_nothing(self, op: Operation) -> bool:
        if op.successors or (_passes_on(op) and self._follows_any(op.operands)):
            return False
        if op.regions and self._follows_any((*op.results, *block_arguments(op))):
            return False
        return all(len(self.sources(result)) < 2 for result in op.results)

    def _take_in(self, op: Operation, *, is_new: bool = False) -> bool:
        """Only the results of a new op can be added, since those of another may have users."""
        if not self._joins_nothing(op):
            return False
        for result in op.results:
            definition = self._definition_of(result)
            if result in self.definitions or definition is None:
                if definition != self.definitions.get(result):
                    return False
            elif not (is_new and self._add(result, definition)):
                return False
        return True

    def _add(self, value: Value, definition: Definition) -> bool:
        sources = definition.sources
        if len(sources) > 1 or any(source not in self.definitions for source in sources):
            return False
        self.definitions[value], self._derived[value], self._families[value] = definition, [], value
        self._start(value)
        for source in sources:
            self._derived[source].append(value)
            self._families[value] = self._families[source]
            self._absorb(value, source)
        self._find_base(value)
        return True


def _passes_on(op: Operation) -> bool:
    return isinstance(op, Terminator) or bool(op.successors)


class CachedSummaries(FunctionSummaries, CachedAnalysis):
    """Forgets each function that was edited, and those that call it, the next time that it is handed out."""

    def __init__(self) -> None:
        super().__init__()
        self._dependents: dict[Operation, set[Operation]] = {}
        self._edited: set[Operation] = set()
        self._calls_changed = self._functions_changed = False

    def follow(self, edit: Edit) -> None:
        if not self._graphs:
            return
        self._edited.update(around := edited_ops(edit))
        match edit:
            case OpInserted(op) | OpErased(op) | OpMoved(op):
                for member in op.walk() if op.regions else (op,):
                    self._note(member)
            case OpModified(op, _, _, old_attributes):
                is_indirect = isinstance(op, CallLike) and op.callee_reference is None
                if is_indirect or any(op.attributes.get(key) is not old_attributes.get(key) for key in _naming(op)):
                    self._note(op)
            case BlockMoved(block, old_region):
                gains_body = block.region is not None and len(block.region.blocks) == 1
                loses_body = old_region is not None and not old_region.blocks
                self._functions_changed |= any(
                    isinstance(op, SymbolTable) or (isinstance(op, FunctionLike) and (gains_body or loses_body))
                    for op in around
                )
            case TypeChanged():
                self._calls_changed = True  # it may decide what an indirect call reaches

    def _note(self, op: Operation) -> None:
        if isinstance(op, CallLike):
            self._calls_changed = True
        elif isinstance(op, (FunctionLike, SymbolTable)) or _may_name_function(op):
            self._functions_changed = True

    def catch_up(self) -> None:
        if self._functions_changed:
            self._known, self._graphs, self._dependents = {}, {}, {}
        elif self._calls_changed:
            for graph in self._graphs.values():
                graph.forget_calls()
        if self._known:
            self.forget_with_callers(each for op in self._edited for each in (op, *op.ancestors()))
        self._edited.clear()
        self._calls_changed = self._functions_changed = False

    def forget_with_callers(self, functions: Iterable[Operation]) -> None:
        for function in explore(functions, lambda callee: self._dependents.pop(callee, ())):
            if isinstance(function, FunctionLike):
                self.forget(function)

    def _called_by(self, function: FunctionLike) -> list[FunctionLike]:
        callees = super()._called_by(function)
        for callee in callees:
            self._dependents.setdefault(callee, set()).add(function)
        return callees


def _may_name_function(op: Operation) -> bool:
    return isinstance(op, ConstantLike) and isinstance(op.constant, SymbolRefAttr)


def _naming(op: Operation) -> Iterable[str]:
    """The attributes that may decide which function a call reaches."""
    if isinstance(op, FunctionLike | SymbolTable):
        return "sym_name", "function_type"
    return op.attributes if isinstance(op, (SymbolUser, ConstantLike)) else ()
