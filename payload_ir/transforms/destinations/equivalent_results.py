"""Stops functions from returning their own arguments.

func private @f(%m) -> memref { return %m }          func private @f(%m) { return }
%r = call @f(%a)                               ->    call @f(%a)
use(%r)                                              use(%a)
"""

from __future__ import annotations

from payload_ir.dialects import func, memref
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.shapes import cast
from payload_ir.transforms.destinations.signatures import directly_called, drop_call_results, drop_results


@define_pass("drop-equivalent-buffer-results", anchor="builtin.module")
def drop_equivalent_results(rewriter: Rewriter, module: Operation) -> None:
    """Drops each result of a private function that is always one of its arguments."""
    for function, calls in directly_called(module).items():
        if function.is_public or not (returned := _returned_arguments(function)):
            continue
        drop_results(rewriter, function, list(returned))
        for call in calls:
            builder, replacements = rewriter.before(call), {}
            for position, (argument, *casts) in returned.items():
                value = call.arguments[argument.position]
                # Two casts in a row do not always make one valid cast.
                is_direct = not casts or memref.Cast.is_legal(value.type, casts[-1].type)
                for step in casts[-1:] if is_direct else casts:
                    value = cast(builder, value, step.type)
                replacements[position] = value
            drop_call_results(rewriter, call, replacements)


def _returned_arguments(function: func.Func) -> dict[int, list[Value]]:
    """For each result that is always one argument: that argument, and the casts that lead from it to the result."""
    found = {}
    for position, values in enumerate(zip(*(exit.operands for exit in function.returns), strict=True)):
        first, *others = map(_cast_chain, values)
        if first[0] in function.body.entry.arguments and all(chain[0] is first[0] for chain in others):
            found[position] = first
    return found


def _cast_chain(value: Value) -> list[Value]:
    chain = [value]
    while isinstance(op := chain[-1].producer, memref.Cast) and op.source not in chain:
        chain.append(op.source)
    return chain[::-1]
