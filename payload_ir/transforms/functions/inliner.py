"""The `inline` pass, which decides which calls to inline, and in which order."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator

from payload_ir.analysis.control_flow.graphs import call_graph
from payload_ir.analysis.symbol_uses import is_internal, symbols_used_by
from payload_ir.dialects import func
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import apply_first
from payload_ir.rewriting.pipelines import compile_pipeline, compile_pipelines_by_op
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.registry import active_registry
from payload_ir.schema.symbols import Symbols, SymbolTable
from payload_ir.transforms.functions.inlining import inline_call


@define_pass("inline")
def inline(
    rewriter: Rewriter,
    root: Operation,
    *,
    default_pipeline: str = "canonicalize",
    op_pipelines: str = "",
    max_iterations: int = 4,
    inlining_threshold: int = -1,
) -> None:
    """Replaces calls by the bodies of their callees, simplifies each function, and erases those left unused.

    func private @twice(%a) { return (addi %a, %a) }
    func @f(%x) { return (call @twice(%x)) }            ->    func @f(%x) { return (addi %x, %x) }
    """
    if not isinstance(root, SymbolTable):
        refusal = root.error("was scheduled to run under the inliner, but does not define a symbol table")
        raise refusal.advise("run 'inline' on the module, which holds the callees too")
    default = compile_pipeline(default_pipeline, active_registry())
    pipelines = compile_pipelines_by_op(op_pipelines, active_registry())

    def simplify(function: FunctionLike) -> None:
        pipelines.get(function.name, default)(rewriter, function)

    with rewriter.transaction():
        _Inliner(rewriter, root, simplify, inlining_threshold).run(max(max_iterations, 1))


class _Inliner:
    """Goes up the call graph, so that a callee is as simple as it gets before it is copied."""

    def __init__(
        self, rewriter: Rewriter, root: Operation, simplify: Callable[[FunctionLike], None], threshold: int
    ) -> None:
        self._rewriter, self._root, self._simplify, self._threshold = rewriter, root, simplify, threshold
        self._graph, self._symbols = call_graph(root), Symbols()
        self._uses = self._symbols_in(root.walk()[1:])
        self._dead: dict[FunctionLike, None] = {}
        self._growth = 0

    def run(self, rounds: int) -> None:
        for component in self._components():
            for _ in range(rounds):
                functions = [each for each in component if not each.is_declaration and each not in self._dead]
                for function in functions:
                    self._uses.subtract(self._symbols_in(function.walk()))
                    self._simplify(function)
                    self._uses.update(self._symbols_in(function.walk()))
                if not self._inline_calls_in(functions):
                    break
        self._erase_dead()

    def _components(self) -> Iterator[list[FunctionLike]]:
        """The groups of functions that call each other, callees first."""
        import networkx

        rank = {function: rank for rank, function in enumerate(networkx.dfs_preorder_nodes(self._graph))}
        for component in networkx.strongly_connected_components(self._graph):
            yield sorted(component, key=rank.__getitem__, reverse=True)

    def _inline_calls_in(self, functions: list[FunctionLike]) -> bool:
        """Tells whether it inlined any. Copied calls are inlined too, unless they lead back to where they came from."""
        self._dead |= {each: None for each in functions if self._is_unused(each)}
        pending = deque((each, call, frozenset[func.Func]()) for each in functions for call in each.walk(func.Call))
        changed = False
        while pending:
            caller, call, origins = pending.popleft()
            callee = call.resolve(self._symbols)
            if caller in self._dead or not isinstance(callee, func.Func) or callee in origins:
                continue
            if (inlined := self._try_inlining(caller, call, callee)) is not None:
                pending += ((caller, op, origins | {callee}) for op in inlined if isinstance(op, func.Call))
                changed = True
        return changed

    def _try_inlining(self, caller: FunctionLike, call: func.Call, callee: func.Func) -> list[Operation] | None:
        """Gives the new ops, or None if the call stays. It runs as a pattern, so that `--debug-patterns` says why."""
        inlined: list[Operation] = []

        def inline(op: func.Call, rewriter: Rewriter) -> bool:
            try:
                self._check_worthwhile(caller, callee)
                inlined.extend(inline_call(rewriter, op, callee))
            except Refusal as refusal:
                return rewriter.no_match(refusal.diagnostics[0].message)
            return True

        named = self._symbols_in([call])
        if not apply_first([inline], call, self._rewriter):
            return None
        self._uses.subtract(named)
        self._uses.update(self._symbols_in(inlined))
        self._growth += len(inlined)
        if self._is_unused(callee):
            self._dead[callee] = None
            self._uses.subtract(self._symbols_in(callee.walk()))
            self._growth -= len(inlined)
        check_new_ops(self._root, self._growth, "inlining")
        return inlined

    def _check_worthwhile(self, caller: FunctionLike, callee: func.Func) -> None:
        if callee.is_declaration:
            raise Refusal("the callee is only declared")
        if self._graph.has_edge(callee, callee) or self._graph.has_edge(callee, caller):
            raise Refusal("the callee is recursive")
        if self._threshold >= 0:
            percent = 100 * len(callee.body.walk()) // len(caller.body.walk())
            if self._threshold == 0 or percent > self._threshold:
                raise Refusal(f"the callee has {percent}% of the caller's ops, and the threshold is {self._threshold}")

    def _is_unused(self, function: FunctionLike) -> bool:
        return not self._uses[function] and is_internal(function, self._root)

    def _erase_dead(self) -> None:
        for function in self._dead:
            if not function.erased:
                self._rewriter.erase(function)

    def _symbols_in(self, ops: Iterable[Operation]) -> Counter[Operation]:
        return Counter(symbol for op in ops for symbol in symbols_used_by(op, self._symbols))
