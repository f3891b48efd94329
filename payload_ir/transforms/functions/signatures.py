"""Reorders and merges the arguments of a function, together with its calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from payload_ir.analysis.symbol_uses import symbol_users
from payload_ir.dialects import func
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import FunctionType
from payload_ir.rewriting.rewriter import Rewriter

_Item = TypeVar("_Item")


def permute_signature(
    rewriter: Rewriter, function: func.Func, arguments: Sequence[int], results: Sequence[int], *, adjust_calls: bool
) -> None:
    """Makes the argument that was at `arguments[i]` the i-th, and likewise for the results.

    func @f(%a: i32, %b: f32)    ->    func @f(%b: f32, %a: i32)
    call @f(%x, %y)                    call @f(%y, %x)
    """
    if all(list(order) == sorted(order) for order in (arguments, results)):
        return
    calls = _all_calls(function)
    if calls and not adjust_calls:
        refusal = Refusal(f"the calls of @{function.sym_name} would keep the old order", function.location)
        raise refusal.note("it is called here", calls[0].location).advise("add {adjust_func_calls}")
    _rearrange(rewriter, function, calls, arguments, inverse(arguments), results)


def deduplicate_arguments(rewriter: Rewriter, function: func.Func) -> None:
    """Merges the arguments for which the one call of a function passes the same value.

    func private @f(%a, %b, %c)    ->    func private @f(%a, %b)
    call @f(%x, %y, %x)                  call @f(%x, %y)
    """
    calls = _all_calls(function)
    if len(calls) != 1:
        raise Refusal(f"it has {len(calls)} calls, and needs exactly one", function.location)
    passed = calls[0].operands
    distinct = list(dict.fromkeys(passed))
    if len(distinct) == len(passed):
        raise Refusal("its call passes no value twice", calls[0].location)
    if function.is_public:
        refusal = Refusal("it is public, and a caller outside the module may pass different values", function.location)
        raise refusal.advise("make it private, for example with the pass 'symbol-privatize'")
    kept, new_positions = [*map(passed.index, distinct)], [*map(distinct.index, passed)]
    _rearrange(rewriter, function, calls, kept, new_positions, range(len(calls[0].results)))


def _all_calls(function: func.Func) -> list[func.Call]:
    """Refuses if something that cannot be adjusted depends on the signature."""
    if function.is_declaration:
        raise Refusal(f"@{function.sym_name} is only declared here, so its body cannot follow", function.location)
    calls = []
    for user in symbol_users(function.root)[function]:
        if isinstance(user, func.Call) and user.callee == function.sym_name:
            calls.append(user)
        elif user.dialect != "transform":  # a script names the function in order to change it
            refusal = Refusal(f"@{function.sym_name} is used other than by a direct call", function.location)
            raise refusal.note(f"by this '{user.name}'", user.location)
    return list(dict.fromkeys(calls))


def _rearrange(
    rewriter: Rewriter,
    function: func.Func,
    calls: Sequence[func.Call],
    arguments: Sequence[int],
    new_positions: Sequence[int],
    results: Sequence[int],
) -> None:
    """`arguments` and `results` list old positions in their new order. `new_positions` is for the old arguments."""
    old, entry = function.function_type, function.body.entry
    signature = FunctionType(_pick(old.inputs, arguments), _pick(old.results, results))
    old_arguments = entry.arguments
    new_arguments = [rewriter.add_argument(entry, type) for type in signature.inputs]
    for argument, position in zip(old_arguments, new_positions, strict=True):
        rewriter.replace_uses(argument, new_arguments[position])
    rewriter.erase_arguments(entry, range(len(old_arguments)))

    def attributes_of(op: func.Func | func.Call) -> dict[str, object]:
        return {
            "arg_attrs": op.arg_attrs and _pick(op.arg_attrs, arguments),
            "res_attrs": op.res_attrs and _pick(op.res_attrs, results),
        }

    rewriter.update(function, function_type=signature, **attributes_of(function))
    for exit in function.returns:
        rewriter.modify(exit, operands=_pick(exit.operands, results))
    for call in calls:
        new = rewriter.rebuild(
            call, signature.results, arguments=_pick(call.operands, arguments), **attributes_of(call)
        )
        rewriter.replace(call, _pick(new.results, inverse(results)))


def _pick(items: Sequence[_Item], positions: Sequence[int]) -> tuple[_Item, ...]:
    return tuple(items[position] for position in positions)
