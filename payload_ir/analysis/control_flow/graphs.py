"""The structure of IR as networkx graphs, whose nodes are the blocks and ops themselves."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from payload_ir.ir.graph import Block, Operation, Region
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.symbols import Symbols

if TYPE_CHECKING:
    from networkx import DiGraph, MultiDiGraph


def control_flow_graph(body: Region | FunctionLike) -> DiGraph[Block]:
    """An edge from each block of a region, or of a function, to each of its successors."""
    from networkx import DiGraph

    blocks = body.blocks if isinstance(body, Region) else body.body.blocks
    successors: dict[Block, Iterable[Block]] = {block: list(block.successors) for block in blocks}
    return DiGraph(successors)


def call_graph(root: Operation) -> DiGraph[FunctionLike]:
    """An edge from each function to each that it calls directly. The edge's `calls` are the call ops."""
    from networkx import DiGraph

    graph: DiGraph[FunctionLike] = DiGraph()
    graph.add_nodes_from(root.walk(FunctionLike))
    symbols = Symbols()
    for call in root.walk(CallLike):
        if (caller := call.enclosing(FunctionLike)) and (callee := call.resolve(symbols)):
            graph.add_edge(caller, callee)
            graph[caller][callee].setdefault("calls", []).append(call)
    return graph


def def_use_graph(root: Operation) -> MultiDiGraph[Operation]:
    """An edge for each use, with its `value` and `operand` number, from the op that defines or owns the value."""
    from networkx import MultiDiGraph

    graph: MultiDiGraph[Operation] = MultiDiGraph()
    graph.add_nodes_from(ops := root.walk())
    for op in ops:
        for position, value in enumerate(op.operands):
            source = value.definer
            if source is not None and source in graph:
                graph.add_edge(source, op, value=value, operand=position)
    return graph
