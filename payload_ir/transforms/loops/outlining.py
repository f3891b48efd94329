"""Moves an op into a function of its own."""

from __future__ import annotations

from payload_ir.analysis.buffers import AliasAnalysis
from payload_ir.dialects import arith, func, memref, scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Block, Operation, Region, Value, types_of
from payload_ir.ir.types import FunctionType, index
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import AllocationScope, Terminator
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.symbols import SymbolTable, symbol_name
from payload_ir.schema.traits import Wrapper
from payload_ir.transforms.building.control import replace_uses_in
from payload_ir.transforms.building.motion import captured_uses


def outline(rewriter: Rewriter, op: Operation, name: str) -> tuple[func.Func, func.Call]:
    """The function goes before the op's own, and gets a suffix if the name is taken.

    r = op(a, b)   ->   func @name(a, b) { return op(a, b) } ... r = scf.execute_region { call @name(a, b) }
    """
    host, table = op.enclosing(FunctionLike), op.enclosing(SymbolTable)
    if host is None or table is None or host.parent is not table:
        raise Refusal("it is not inside a function of its module", op.location)
    _check_movable(op, host)
    captured = list(dict.fromkeys(use.value for use in captured_uses(op)))
    body = Block(types_of(captured))
    function = func.Func(
        sym_name=rewriter.analyses[CachedSymbols].fresh_name(table, name),
        function_type=FunctionType(types_of(captured), types_of(op.results)),
        body=Region(body),
        location=op.location,
    )
    rewriter.before(host).insert(function)

    scope = rewriter.before(op).insert(scf.ExecuteRegion(body=Region(Block()), result_types=types_of(op.results)))
    builder = rewriter.at_end(scope.body.entry)
    call = builder.insert(func.Call(callee=function.sym_name, arguments=captured, result_types=types_of(op.results)))
    builder.insert(scf.Yield(values=call.results))
    for old, new in zip(op.results, scope.results, strict=True):
        rewriter.replace_uses(old, new)

    builder = rewriter.at_end(body)
    inside: dict[Value, Value] = dict(zip(captured, body.arguments, strict=True))
    for value in reversed(captured):
        if isinstance(value.producer, arith.Constant) and value.type is index:  # so that the bounds stay static
            inside[value] = builder.clone(value.producer).result
    builder.move(op)
    builder.insert(func.Return(values=op.results))
    replace_uses_in(rewriter, function.body, inside)
    return function, call


def _check_movable(op: Operation, host: FunctionLike) -> None:
    if len(op.regions) != 1:
        raise Refusal(f"it has {len(op.regions)} regions, and only an op with one can be outlined", op.location)
    if isinstance(op, Terminator) or isinstance(op.parent, Wrapper) or symbol_name(op) is not None:
        raise Refusal("it has a meaning only where it stands", op.location)
    for alloca in op.walk(memref.Alloca):
        scope = alloca.enclosing(AllocationScope)
        is_local = scope is not None and op.contains(scope)
        if (
            not is_local
            and op.results
            and not AliasAnalysis(host).downstream(alloca.result).keys().isdisjoint(op.results)
        ):
            raise Refusal("it gives a stack buffer, which would not outlive the new function", op.location).note(
                "allocated here", alloca.location
            )
