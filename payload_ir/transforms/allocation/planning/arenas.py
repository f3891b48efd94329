"""Where the bytes of an arena come from: the heap, the stack, a global or the caller."""

from __future__ import annotations

from payload_ir.analysis.buffers.arenas import ARENA_ALIGNMENT, ARENA_SIZE, arena_arguments
from payload_ir.analysis.buffers.calls import CallGraph
from payload_ir.analysis.control_flow.op_order import parallel_loop_around
from payload_ir.analysis.symbol_uses import symbols_used_by
from payload_ir.dialects import func, memref
from payload_ir.ir.attributes import UNIT, IntegerAttr
from payload_ir.ir.caching import cached_property
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, UnregisteredOp, Value
from payload_ir.ir.reachability import explore
from payload_ir.ir.types import FunctionType, MemRefType, i64
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import AllocationScope, ConstantLike
from payload_ir.schema.functions import CallLike, FunctionLike, attribute_dictionaries
from payload_ir.schema.interfaces import exits
from payload_ir.schema.symbols import SymbolTable
from payload_ir.transforms.allocation.byte_views import MOST_BYTES_ON_STACK, bytes_type
from payload_ir.transforms.allocation.planning.plan import ArenaPlan
from payload_ir.transforms.allocation.planning.stack import most_runs, pop_after_each_iteration


class Arenas:
    """Makes the arenas of one module."""

    def __init__(self, rewriter: Rewriter, calls: CallGraph, root: Operation, *, has_limit: bool) -> None:
        self._rewriter, self._calls, self._root = rewriter, calls, root
        self._harmless_pile = 0 if has_limit else MOST_BYTES_ON_STACK
        """The bytes that the earlier iterations of a loop may leave on the stack."""
        self._symbols = rewriter.analyses[CachedSymbols]

    def make(self, builder: Builder, plan: ArenaPlan) -> Value:
        """At the start of its scope, where the builder is."""
        type = bytes_type(plan.size, plan.memory_space)
        if plan.kind == "heap":
            arena = builder.value(memref.Alloc.of(type, alignment=plan.alignment))
            for end in exits(plan.scope.regions[0]):
                self._rewriter.before(end).insert(memref.Dealloc(memref=arena))
            return arena
        if plan.kind == "stack":
            if not any(isinstance(op, AllocationScope) for op in (plan.scope, *plan.scope.ancestors())):
                raise Refusal(f"'{plan.scope.name}' has no stack frame", plan.scope.location)
            if (runs := most_runs(plan.scope)) is None or (runs - 1) * plan.size > self._harmless_pile:
                pop_after_each_iteration(builder, plan.scope)
            return builder.value(memref.Alloca.of(type, alignment=plan.alignment))
        assert isinstance(plan.scope, FunctionLike)
        if plan.kind == "global":
            return builder.value(self._declare_global(plan.scope, type, plan.alignment).access())
        return self._add_argument(plan.scope, type, plan.alignment)

    @cached_property
    def _other_users(self) -> dict[Operation, list[Operation]]:
        """The ops that name each symbol and are neither calls nor constants. They might run a function in any way."""
        users: dict[Operation, list[Operation]] = {}
        for op in self._root.walk():
            for symbol in () if isinstance(op, CallLike | ConstantLike) else symbols_used_by(op, self._symbols):
                users.setdefault(symbol, []).append(op)
        return users

    def _declare_global(self, function: FunctionLike, type: MemRefType, alignment: int) -> memref.Global:
        self._refuse_reentry(function)
        if not isinstance(table := function.parent, SymbolTable):
            raise Refusal("no module around the function could hold a global", function.location)
        name = self._symbols.fresh_name(table, f"{function.sym_name}_arena")
        declaration = memref.Global(
            sym_name=name, sym_visibility="private", type=type, initial_value=UNIT, alignment=alignment
        )
        return self._rewriter.before(function).insert(declaration)

    def _refuse_reentry(self, function: FunctionLike) -> None:
        """Goes up all chains of calls that lead to the function."""

        def refusal(how: str, op: Operation) -> Refusal:
            message = f"@{function.sym_name} may be re-entered {how}, so its arena can't be a global"
            advice = "use the arena 'argument', 'stack' or 'heap'"
            return Refusal(message, function.location).note(f"see this '{op.name}'", op.location).advise(advice)

        def callers(callee: FunctionLike) -> list[FunctionLike]:
            return [caller for call in self._calls.callers(callee) if (caller := call.enclosing(FunctionLike))]

        for callee in explore([function], callers):
            for call in self._calls.callers(callee):
                if call.enclosing(FunctionLike) is function:
                    raise refusal("by recursion", call)
                if parallel_loop_around(call.block):
                    raise refusal("from a parallel loop", call)
                if unknown := call.enclosing(UnregisteredOp):
                    raise refusal(f"from the region of '{unknown.name}'", call)
            for user in self._other_users.get(callee, ()):
                raise refusal(f"through '{user.name}'", user)
            for constant in self._calls.taken_as_value(callee):
                for use in constant.results[0].uses:
                    if not isinstance(use.op, func.CallIndirect) or use.position:
                        raise refusal("through a pointer that is handed on", use.op)

    def _add_argument(self, function: FunctionLike, type: MemRefType, alignment: int) -> Value:
        odd_calls = [op for op in self._calls.callers(function) if not isinstance(op, func.Call)]
        for user in (*self._calls.taken_as_value(function), *odd_calls, *self._other_users.get(function, ())):
            message = f"@{function.sym_name} can't take an arena, as not all its uses are calls that can be updated"
            raise Refusal(message, function.location).note(f"see this '{user.name}'", user.location)
        rewriter, old = self._rewriter, function.function_type
        attributes = [function.argument_attributes(position) for position in range(len(old.inputs))]
        attributes.append({ARENA_ALIGNMENT: IntegerAttr(alignment, i64)})
        signature = FunctionType((*old.inputs, type), old.results)
        rewriter.update(function, function_type=signature, arg_attrs=attribute_dictionaries(attributes))
        arena = rewriter.add_argument(function.body.entry, type)
        arenas = (function.body.entry.arguments[position] for position in arena_arguments(function))
        total = sum(each.type_as(MemRefType).shape[0] for each in arenas)
        rewriter.set_attribute(function, ARENA_SIZE, IntegerAttr(total, i64))
        return arena

    def pass_to(self, function: FunctionLike, plan: ArenaPlan) -> None:
        """Gives each call the function's new argument, as a temporary that planning the caller can take in."""
        for call in self._calls.callers(function):
            allocation = memref.Alloc.of(bytes_type(plan.size, plan.memory_space), alignment=plan.alignment)
            arena = self._rewriter.before(call).value(allocation)
            self._rewriter.modify(call, operands=[*call.operands, arena])
            self._rewriter.after(call).insert(memref.Dealloc(memref=arena))
