"""Function boundaries: the order in which to take functions, and what callers learn of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from payload_ir.analysis.control_flow.graphs import call_graph
from payload_ir.dialects import func, memref
from payload_ir.ir.attributes import ArrayAttr, IntegerAttr, StringAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import AnyTensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import attribute_dictionaries
from payload_ir.transforms.bufferization.alias_sets import AliasSet
from payload_ir.transforms.bufferization.analysis import OneShotAnalysis
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.state import Summary
from payload_ir.transforms.bufferization.tensors import tensors

ACCESS, WRITABLE, LAYOUT = "bufferization.access", "bufferization.writable", "bufferization.buffer_layout"
_ACCESSES = {"none": (False, False), "read": (True, False), "write": (False, True), "read-write": (True, True)}


def tensor_positions(types: Sequence[Type]) -> list[int]:
    return [position for position, type in enumerate(types) if isinstance(type, AnyTensorType)]


def _passes_tensors(call: Operation) -> bool:
    return bool(tensors([*call.operands, *call.results]))


def callees_first(module: Operation) -> list[tuple[list[func.Func], bool]]:
    """The functions of a module in groups that call each other, each with whether it is recursive."""
    functions = [op for op in module.regions[0].entry.ops if isinstance(op, func.Func)]
    if not any(_passes_tensors(call) for function in functions for call in function.walk(func.Call)):
        return [([function], False) for function in functions]

    import networkx

    rank: dict[Operation, int] = {function: position for position, function in enumerate(functions)}
    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from(rank.values())
    for caller, callee, edge in call_graph(module).edges(data=True):
        if caller in rank and callee in rank and _passes_tensors(edge["calls"][0]):
            graph.add_edge(rank[callee], rank[caller])
    groups = networkx.condensation(graph)
    members = {group: sorted(groups.nodes[group]["members"]) for group in groups}
    order = (members[group] for group in networkx.lexicographical_topological_sort(groups, key=members.__getitem__))
    return [([functions[i] for i in group], len(group) > 1 or graph.has_edge(group[0], group[0])) for group in order]


def assumed_summary(function: func.Func, returns_read_only: bool = False) -> Summary:
    """The summary of a function that is not analyzed: it may do all that its attributes do not rule out."""
    arguments, results = map(tensor_positions, (function.function_type.inputs, function.function_type.results))
    accesses = {position: _declared_access(function, position) or (True, True) for position in arguments}
    return Summary(
        *_read_and_written(accesses),
        aliasing_results=dict.fromkeys(arguments, results),
        equivalent_argument={},
        shared_results=list(combinations(results, 2)),
        read_only_results=frozenset(results if returns_read_only else ()),
    )


def holds_read_only_tensor(function: func.Func, flow: TensorFlow) -> bool:
    """Whether an op in the function gives a tensor that must not be written, such as a constant."""
    results = tensors(result for op in function.walk() for result in op.results)
    return not all(map(flow.is_writable, results))


def summarize(function: func.Func, analysis: OneShotAnalysis) -> Summary:
    arguments = tensors(function.body.entry.arguments)
    returned = {
        i: [op.operands[i] for op in function.returns] for i in tensor_positions(function.function_type.results)
    }
    accesses = {
        argument.position: _declared_access(function, argument.position)
        or (analysis.flow.is_read(argument), analysis.is_written(argument))
        for argument in arguments
    }

    results_in: defaultdict[AliasSet, dict[int, None]] = defaultdict(dict)
    for i, values in returned.items():
        for value in values:
            results_in[analysis.alias_set(value)][i] = None
    arguments_in: defaultdict[AliasSet, list[Value]] = defaultdict(list)
    for argument in arguments:
        arguments_in[analysis.alias_set(argument)].append(argument)

    def is_read_only(aliases: AliasSet) -> bool:
        """Arguments do not count, since each caller knows whether what it passes is writable."""
        return any(
            not analysis.flow.is_writable(each) and each not in arguments_in[aliases] for each in aliases.members
        )

    return Summary(
        *_read_and_written(accesses),
        aliasing_results={argument.position: list(results_in[analysis.alias_set(argument)]) for argument in arguments},
        equivalent_argument={
            i: argument.position
            for i, values in returned.items()
            if values
            for argument in arguments_in[analysis.alias_set(values[0])]
            if all(analysis.are_equivalent(argument, value) for value in values)
        },
        shared_results=sorted({pair for results in results_in.values() for pair in combinations(results, 2)}),
        read_only_results=frozenset(
            i for aliases, results in results_in.items() if is_read_only(aliases) for i in results
        ),
    )


def _declared_access(function: func.Func, position: int) -> tuple[bool, bool] | None:
    declared = function.argument_attributes(position).get(ACCESS)
    if declared is None:
        return None
    if not isinstance(declared, StringAttr) or declared.value not in _ACCESSES:
        raise refuse(function, f"has an invalid value for '{ACCESS}'; expected one of {', '.join(_ACCESSES)}")
    return _ACCESSES[declared.value]


def _read_and_written(accesses: dict[int, tuple[bool, bool]]) -> tuple[frozenset[int], frozenset[int]]:
    read = frozenset(position for position, (reads, _) in accesses.items() if reads)
    return read, frozenset(position for position, (_, writes) in accesses.items() if writes)


def annotate_summary(rewriter: Rewriter, function: func.Func, summary: Summary) -> None:
    words = {access: word for word, access in _ACCESSES.items()}
    inputs, results = function.function_type.inputs, function.function_type.results
    attributes = [function.argument_attributes(position) for position in range(len(inputs))]
    for position in tensor_positions(inputs):
        attributes[position][ACCESS] = StringAttr(words[position in summary.read, position in summary.written])
    rewriter.update(function, arg_attrs=attribute_dictionaries(attributes))
    if summary.equivalent_argument:
        numbers = (summary.equivalent_argument.get(position, -1) for position in range(len(results)))
        equivalents = ArrayAttr(tuple(map(IntegerAttr, numbers)))
        for op in function.returns:
            rewriter.set_attribute(op, "__equivalent_func_args__", equivalents)


def drop_argument_hints(rewriter: Rewriter, function: func.Func) -> None:
    """Removes the attributes that only told how to bufferize."""
    if function.arg_attrs and not function.is_declaration:
        kept = [{k: v for k, v in each.entries if k not in (WRITABLE, LAYOUT)} for each in function.arg_attrs]
        rewriter.update(function, arg_attrs=attribute_dictionaries(kept))


def sharpen_results(rewriter: Rewriter, function: func.Func, positions: Sequence[int]) -> None:
    """Returns buffers in the types that they have before their last cast, where all returns agree on that.

    %r = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[?], offset: ?>>    ->    return %m
    return %r
    """
    results = list(function.function_type.results)
    for position in positions:
        buffers = [_before_cast(op.operands[position]) for op in function.returns]
        if len({buffer.type for buffer in buffers}) != 1:
            continue
        results[position] = buffers[0].type
        for op, buffer in zip(function.returns, buffers, strict=True):
            returned = op.operands[position]
            rewriter.set_operand(op, position, buffer)
            if returned.producer is not None and not returned.is_used:
                rewriter.erase(returned.producer)
    rewriter.update(function, function_type=function.function_type.replace(results=tuple(results)))


def _before_cast(buffer: Value) -> Value:
    return buffer.producer.source if isinstance(buffer.producer, memref.Cast) else buffer
