"""Makes callers provide the buffers that functions return.

func private @f() -> memref { return %m }          func private @f(%out) { memref.copy %m, %out }
%r = call @f()                               ->    %r = memref.alloc()
                                                   call @f(%r)
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from payload_ir.analysis.buffers import FunctionSummaries, Lifetimes, accessed, stored_by
from payload_ir.analysis.buffers.accesses import loaded_from
from payload_ir.analysis.buffers.provenance import function_around
from payload_ir.dialects import func, memref
from payload_ir.dialects.memref.allocation import AllocLike
from payload_ir.ir.attributes import UNIT
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.reachability import blocks_after
from payload_ir.ir.types import DYNAMIC, FunctionType, MemRefType, StridedLayout
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import WRITE, GlobalBuffer, Op
from payload_ir.schema.functions import attribute_dictionaries
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.building.shapes import cast
from payload_ir.transforms.destinations.signatures import directly_called, drop_call_results, drop_results


@define_pass("buffer-results-to-out-params", anchor="builtin.module")
def results_to_out_parameters(
    rewriter: Rewriter,
    module: Operation,
    *,
    add_result_attr: bool = False,
    hoist_static_allocs: bool = False,
    hoist_dynamic_allocs: bool = False,
    modify_public_functions: bool = False,
) -> None:
    """Turns the buffer results of functions into further arguments, which the callers allocate."""
    with rewriter.transaction():
        functions = [
            (function, calls, types)
            for function, calls in directly_called(module).items()
            if (modify_public_functions or not function.is_public) and (types := _buffer_results(function))
        ]
        summaries = FunctionSummaries()
        for function, calls, types in functions:
            _check_unshared(function, calls, types, summaries)
        for function, calls, types in functions:
            hoisted = [at for at in types if (hoist_static_allocs if types[at].is_static else hoist_dynamic_allocs)]
            sizes = {at: _size_arguments(function, at) for at in hoisted}
            for position, parameter in _add_parameters(rewriter, function, types, add_result_attr).items():
                allocations = _replaceable_allocations(function, position) if position in hoisted else []
                _store_result(rewriter, function, position, parameter, allocations)
            drop_results(rewriter, function, list(types))
            for call in calls:
                buffers = {at: _allocate(rewriter.before(call), call, types[at], sizes.get(at)) for at in types}
                drop_call_results(rewriter, call, buffers, buffers.values())


def _buffer_results(function: func.Func) -> dict[int, MemRefType]:
    types = {at: type for at, type in enumerate(function.function_type.results) if isinstance(type, MemRefType)}
    for type in types.values():
        if type.layout is not None and type.strided is not StridedLayout((DYNAMIC,) * type.rank, DYNAMIC):
            raise Refusal(
                f"cannot create out param for result with unsupported layout: a caller cannot allocate a '{type}'",
                function.location,
            )
    return types


def _check_unshared(
    function: func.Func, calls: Sequence[func.Call], positions: Iterable[int], summaries: FunctionSummaries
) -> None:
    """A caller gets a copy, through which it could no longer reach a buffer that has another name too."""
    lifetimes, symbols = Lifetimes(function, summaries), Symbols()
    for position in positions:
        returned = summaries.of_function(function).results[position]
        behind = lifetimes.aliasing.upstream(*(exit.operands[position] for exit in function.returns))
        definitions = (symbols.resolve(function, name) for name in returned.globals)
        if returned.arguments:
            other = f"argument #{min(returned.arguments)}"
        elif any(
            _can_tell_apart(call, position, twin, summaries) for call in calls for twin in returned.earlier_results
        ):
            other = f"result #{min(returned.earlier_results)}"
        elif not all(isinstance(each, GlobalBuffer) and each.is_constant for each in definitions):
            other = "a global"
        elif any(each in lifetimes.stored or loaded_from(each) for each in behind):
            other = "a buffer that is kept in memory"
        else:
            continue
        raise Refusal(
            f"cannot create out param for result #{position}: it may alias {other}, and a copy would not",
            function.location,
        ).advise("return a copy, or run drop-equivalent-buffer-results first for a result that is an argument")


def _can_tell_apart(call: func.Call, one: int, other: int, summaries: FunctionSummaries) -> bool:
    """Whether the caller uses both results, and may change one of them or hand it to code that does."""
    twins = call.results[one], call.results[other]
    if not all(twin.is_used for twin in twins):
        return False
    for alias in summaries.aliasing(function_around(call)).downstream(*twins):
        for user in alias.users:
            is_followed = isinstance(user, Op) and user.effects() is not None and not isinstance(user, func.Return)
            if not is_followed or alias in (*accessed(user, WRITE), *stored_by(user)):
                return True
    return False


def _add_parameters(
    rewriter: Rewriter, function: func.Func, types: Mapping[int, MemRefType], marked: bool
) -> dict[int, Value]:
    signature, mark = function.function_type, {"bufferize.result": UNIT} if marked else {}
    attributes = [function.argument_attributes(position) for position in range(len(signature.inputs))]
    attributes += (function.result_attributes(position) | mark for position in types)
    rewriter.update(
        function,
        function_type=FunctionType((*signature.inputs, *types.values()), signature.results),
        arg_attrs=attribute_dictionaries(attributes),
    )
    return {position: rewriter.add_argument(function.body.entry, type) for position, type in types.items()}


def _replaceable_allocations(function: func.Func, position: int) -> list[AllocLike]:
    """The allocations of a result for which the parameter can stand in: no run makes two of them."""
    returned = {exit: exit.operands[position].producer for exit in function.returns}
    allocations = {exit: op for exit, op in returned.items() if isinstance(op, AllocLike)}
    if len(set(returned.values())) == 1:
        return [op for op in dict.fromkeys(allocations.values()) if op.block and not _repeats(op.block)]
    return [op for exit, op in allocations.items() if op.block is exit.block]


def _repeats(block: Block) -> bool:
    return block in blocks_after(block)


def _size_arguments(function: func.Func, position: int) -> list[int] | None:
    """Which arguments are the dynamic sizes of a result, if it is always the same ones."""
    producers = [exit.operands[position].producer for exit in function.returns]
    options = {tuple(op.dynamic_sizes) for op in producers if isinstance(op, AllocLike)}
    if len(options) != 1 or not all(isinstance(op, AllocLike) for op in producers):
        return None
    (sizes,) = options
    return [size.position for size in sizes] if set(sizes) <= set(function.body.entry.arguments) else None


def _store_result(
    rewriter: Rewriter, function: func.Func, position: int, parameter: Value, allocations: Sequence[AllocLike]
) -> None:
    for allocation in allocations:
        rewriter.replace(allocation, [parameter])
    for exit in function.returns:
        if (buffer := exit.operands[position]) is not parameter:
            rewriter.before(exit).insert(memref.Copy(source=buffer, target=parameter))


def _allocate(builder: Builder, call: func.Call, type: MemRefType, size_arguments: Sequence[int] | None) -> Value:
    if size_arguments is None and not type.is_static:
        raise Refusal("cannot create out param for dynamically shaped result", call.location).advise(
            "hoist-dynamic-allocs allows it where the callee allocates the result with sizes that are its arguments"
        )
    plain = MemRefType(type.shape, type.element, None, type.memory_space)
    sizes = [call.arguments[position] for position in size_arguments or ()]
    return cast(builder, builder.value(memref.Alloc.of(plain, sizes)), type)
