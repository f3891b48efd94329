"""Makes each outermost parallel loop a function of a range of its iterations.

forall (i, j) in (n, m) { body }   ->   call @parallel(0, n * m, captured...)

func @parallel(first, end, captured...) { for k = first to end { i = k / m; j = k % m; body } }
"""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.dialects import arith, func, llvm, scf, vector
from payload_ir.dialects.builtin import Module
from payload_ir.ir.graph import Block, Operation, Region, Value, children_of, types_of
from payload_ir.ir.reachability import explore
from payload_ir.ir.types import FunctionType, index
from payload_ir.native.runtime.utilities import utility
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.functions import CallLike
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.building import index_arith
from payload_ir.transforms.building.arith import as_value, as_values
from payload_ir.transforms.building.control import replace_uses_in
from payload_ir.transforms.building.motion import captured_uses

_Loop = scf.Forall | scf.Parallel


def outline_parallel_loops(rewriter: Rewriter, module: Module) -> list[str]:
    """Gives the names of the new functions. A loop that reduces or prints stays, and so runs in order."""
    symbols = Symbols()
    loops = [loop for loop in _outermost_loops(module) if _can_share(loop, symbols)]
    names = [symbols.fresh_name(module, f"parallel.{number}") for number in range(len(loops))]
    for loop, name in zip(loops, names, strict=True):
        _outline(rewriter, loop, name, module)
    return names


def _outermost_loops(op: Operation) -> Iterator[_Loop]:
    for inner in children_of(op):
        yield from [inner] if isinstance(inner, _Loop) else _outermost_loops(inner)


def _can_share(loop: _Loop, symbols: Symbols) -> bool:
    def callees(op: Operation) -> Iterator[Operation]:
        return filter(None, (call.resolve(symbols) for call in op.walk(CallLike)))

    def may_print(op: Operation) -> bool:
        if isinstance(op, CallLike):
            callee = op.resolve(symbols)
            return callee is None or (callee.is_declaration and utility(callee.sym_name) is not None)
        return isinstance(op, vector.Print | llvm.Call)

    steps = (constant_int(bounds.step) for bounds in loop.bounds)
    if loop.results or not loop.bounds or any(step is not None and step <= 0 for step in steps):
        return False
    return not any(may_print(op) for part in explore(list[Operation]([loop]), callees) for op in part.walk())


def _outline(rewriter: Rewriter, loop: _Loop, name: str, module: Module) -> None:
    outside = rewriter.before(loop)
    total: Mixed = 1
    for count in _trip_counts(outside, loop):
        total = index_arith.multiply(outside, total, count)
    captured = list(dict.fromkeys(use.value for use in captured_uses(loop)))
    passed = [value for value in captured if not isinstance(value.producer, arith.Constant)]
    outside.insert(func.Call(callee=name, arguments=[*as_values(outside, [0, total]), *passed], result_types=[]))

    entry = Block([index, index, *types_of(passed)])
    type = FunctionType(types_of(entry.arguments), ())
    function = func.Func(sym_name=name, function_type=type, body=Region(entry), location=loop.location)
    rewriter.at_end(module.contents).insert(function)
    builder = rewriter.at_end(entry)
    inside: dict[Value, Value] = dict(zip(passed, entry.arguments[2:], strict=True))
    for constant in (value.producer for value in captured if isinstance(value.producer, arith.Constant)):
        builder.clone(constant, inside)
    builder.move(loop)
    builder.insert(func.Return())
    replace_uses_in(rewriter, function.body, inside)
    _run_range(rewriter, loop, *entry.arguments[:2])


def _trip_counts(builder: Builder, loop: _Loop) -> list[Mixed]:
    spans = [index_arith.subtract(builder, bounds.upper, bounds.lower) for bounds in loop.bounds]
    return [
        index_arith.ceil_divide(builder, index_arith.maximum(builder, span, 0), bounds.step)
        for span, bounds in zip(spans, loop.bounds, strict=True)
    ]


def _run_range(rewriter: Rewriter, loop: _Loop, first: Value, end: Value) -> None:
    """Goes row by row, so that the innermost dimension stays a plain loop that LLVM can vectorize."""
    builder = rewriter.before(loop)
    *outer_counts, width = (index_arith.maximum(builder, count, 1) for count in _trip_counts(builder, loop))
    rows = index_arith.divide(builder, first, width), index_arith.ceil_divide(builder, end, width)
    builder, row = _enter_loop(builder, *rows)
    positions, rest = list[Mixed](), row
    for count in reversed(outer_counts[1:]):
        positions.insert(0, index_arith.remainder(builder, rest, count))
        rest = index_arith.divide(builder, rest, count)
    positions[:0] = [rest] * bool(outer_counts)
    start = index_arith.multiply(builder, row, width)
    left = index_arith.maximum(builder, index_arith.subtract(builder, first, start), 0)
    right = index_arith.minimum(builder, index_arith.subtract(builder, end, start), width)
    builder, column = _enter_loop(builder, left, right)
    counters = [
        index_arith.add(builder, bounds.lower, index_arith.multiply(builder, position, bounds.step))
        for position, bounds in zip([*positions, column], loop.bounds, strict=True)
    ]
    builder.inline_body(loop.body.entry, as_values(builder, counters))
    rewriter.erase(loop)


def _enter_loop(builder: Builder, lower: Mixed, upper: Mixed) -> tuple[Builder, Mixed]:
    """Builds a loop, and gives a builder for its body and its counter."""
    loop = builder.insert(scf.For.of(as_value(builder, lower), as_value(builder, upper), as_value(builder, 1)))
    end = builder.rewriter.at_end(loop.body.entry).insert(scf.Yield())
    return builder.rewriter.before(end), loop.induction_variable
