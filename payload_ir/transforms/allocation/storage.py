"""Moves buffers from the heap to the stack, and from the stack to globals."""

from __future__ import annotations

from payload_ir.analysis.buffers import CachedSummaries
from payload_ir.analysis.buffers.unread import users_if_unread, views_of
from payload_ir.dialects import memref
from payload_ir.ir.data_layout import buffer_bytes
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import AllocationScope, Loop, Terminator
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.symbols import SymbolTable


def heap_to_stack_patterns(size_limit: int | None = None) -> PatternSet:
    """For buffers of a static shape and fewer than `size_limit` bytes that are freed in their own block.

    %b = memref.alloc()    ->    %b = memref.alloca()
    memref.dealloc %b
    """
    patterns = PatternSet()

    @patterns.of(memref.Alloc)
    def allocate_on_stack(op: memref.Alloc, rewriter: Rewriter) -> bool:
        if not op.type.is_static:
            return rewriter.no_match("its shape is dynamic")
        if size_limit and ((size := buffer_bytes(op.type)) is None or size >= size_limit):
            return rewriter.no_match(f"it is not known to take fewer than {size_limit} bytes")
        frees = [user for user in op.result.users if isinstance(user, memref.Dealloc)]
        if len(frees) != 1 or frees[0].block is not op.block:
            return rewriter.no_match("it is not freed exactly once, in its own block")
        if op.enclosing(AllocationScope) is None:
            return rewriter.no_match("no op around it has a stack frame")
        rewriter.erase(frees[0])
        rewriter.replace(op, memref.Alloca(symbols=op.symbols, alignment=op.alignment, result_types=[op.type]))
        return True

    return patterns


def stack_to_global(rewriter: Rewriter, alloca: memref.Alloca) -> tuple[memref.GetGlobal, memref.Global]:
    """Declares a global in the nearest module, and uses that in place of a stack buffer.

    %b = memref.alloca()    ->    memref.global "private" @alloca
                                  %b = memref.get_global @alloca
    """
    table, symbols = alloca.enclosing(SymbolTable), rewriter.analyses[CachedSymbols]
    if table is None:
        raise Refusal("no module around the buffer could hold a global", alloca.location)
    if alloca.operands:
        raise Refusal("a global needs a static shape and layout", alloca.location)
    if users_if_unread(alloca.result) is None and (reason := _why_several_may_live(rewriter, alloca)):
        raise Refusal(f"one global cannot stand for several buffers that live at once: {reason}", alloca.location)
    name, members = symbols.fresh_name(table, "alloca"), table.regions[0].entry
    builder = rewriter.before(members.last) if isinstance(members.last, Terminator) else rewriter.at_end(members)
    declaration = memref.Global(
        sym_name=name, sym_visibility="private", type=alloca.type, alignment=alloca.alignment, location=alloca.location
    )
    builder.insert(declaration)
    rewriter.replace(alloca, reference := memref.GetGlobal(symbol=name, result_types=[alloca.type]))
    return reference, declaration


def _why_several_may_live(rewriter: Rewriter, alloca: memref.Alloca) -> str | None:
    # A global in another memory space is how the memory that each group of GPU threads has to itself is declared.
    if alloca.type.memory_space is None and any(isinstance(op, Loop) and op.is_parallel for op in alloca.ancestors()):
        return "each iteration of a parallel loop has its own"
    if any(isinstance(user, Terminator) for view in views_of(alloca.result) for user in view.users):
        return "it is handed on, perhaps to the next iteration"
    function = alloca.enclosing(FunctionLike)
    if function is not None and _may_call_itself(rewriter, function):
        return f"@{function.sym_name} may call itself"
    return None


def _may_call_itself(rewriter: Rewriter, function: FunctionLike) -> bool:
    symbols, graph = rewriter.analyses[CachedSymbols], rewriter.analyses[CachedSummaries].call_graph(function)

    def callees(caller: Operation | None) -> list[Operation | None]:
        return [call.resolve(symbols) for call in graph.calls_in(caller)] if caller else []

    reached = reachable_from(callees(function), callees)
    return function in reached or None in reached
