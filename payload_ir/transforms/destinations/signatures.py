"""Changes to a function's results that all its callers must follow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from payload_ir.dialects import func
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import FunctionType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import attribute_dictionaries
from payload_ir.schema.symbols import Symbols


def directly_called(module: Operation) -> dict[func.Func, list[func.Call]]:
    """The functions that a module defines, with their calls. One that is passed around as a value is left out."""
    symbols, calls = Symbols(), defaultdict[Operation | None, list[func.Call]](list)
    for call in module.walk(func.Call):
        calls[call.resolve(symbols)].append(call)
    passed_around = {symbols.resolve(constant, constant.value) for constant in module.walk(func.Constant)}
    functions = (op for op in module.regions[0].entry.ops if isinstance(op, func.Func))
    return {op: calls[op] for op in functions if not op.is_declaration and op not in passed_around}


def drop_results(rewriter: Rewriter, function: func.Func, positions: Sequence[int]) -> None:
    inputs, results = function.function_type.inputs, function.function_type.results
    kept = without_dims(map(function.result_attributes, range(len(results))), positions)
    signature = FunctionType(inputs, without_dims(results, positions))
    rewriter.update(function, function_type=signature, res_attrs=attribute_dictionaries(kept))
    for exit in function.returns:
        rewriter.modify(exit, operands=without_dims(exit.operands, positions))


def drop_call_results(
    rewriter: Rewriter, call: func.Call, replacements: Mapping[int, Value], more_arguments: Collection[Value] = ()
) -> None:
    """Replaces the results at some positions by other values."""
    dropped = list(replacements)
    new = rewriter.rebuild(
        call,
        without_dims(call.result_types, dropped),
        arguments=[*call.arguments, *more_arguments],
        arg_attrs=call.arg_attrs and [*call.arg_attrs, *[DictionaryAttr.of({})] * len(more_arguments)],
        res_attrs=call.res_attrs and (without_dims(call.res_attrs, dropped) or None),
    )
    kept = iter(new.results)
    rewriter.replace(call, [replacements.get(result.position) or next(kept) for result in call.results])
