"""Finds the values that are one constant in all the code that can run.

This is MLIR's `SparseConstantPropagation` together with its `DeadCodeAnalysis`. It starts from the hope that no code
runs and that every value is constant, and gives up only as much of that as it must.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.analysis.symbol_uses import is_internal, symbol_users
from payload_ir.dialects import affine, cf, scf
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.terms import Attribute
from payload_ir.schema import Branch, ConstantLike, RegionBranch, ReturnLike
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.interfaces import Flow
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.canonicalization.tables import FOLDER

Known = ConstantLike | None
"""An op, in the module or not, that makes the constant. None for a value that varies."""


class KnownConstants:
    """For the code inside one op."""

    def __init__(self, root: Operation) -> None:
        self._root, self._symbols, self._users = root, Symbols(), symbol_users(root)
        self._values: dict[Value, Known] = {}
        """A value is missing until some code that can run gives it."""
        self._live: set[Block] = set()
        self._watchers = defaultdict[Value, dict[Operation, None]](dict)
        """The ops to visit again when a value changes, besides its users."""
        self._returned: dict[Operation, list[Value]] = {}
        """For each function, values that stand for all that it returns."""
        self._pending: deque[Operation] = deque()
        self._enter_blindly(root.regions)
        while self._pending:
            op = self._pending.popleft()
            if op.block in self._live:
                self._visit(op)

    def constant(self, value: Value) -> Known:
        return self._values.get(value)

    # The lattice

    def _join(self, value: Value, known: Known) -> None:
        if value in self._values:
            old = self._values[value]
            if old is None or (known is not None and known.constant is old.constant):
                return
            known = None
        self._values[value] = known
        self._pending += (*value.users, *self._watchers.get(value, ()))

    def _vary(self, values: Iterable[Value]) -> None:
        for value in values:
            self._join(value, None)

    def _pass(self, sources: Iterable[Value], targets: Iterable[Value]) -> None:
        for source, target in zip(sources, targets, strict=True):
            if source in self._values:
                self._join(target, self._values[source])

    def _enter(self, block: Block) -> None:
        if block not in self._live:
            self._live.add(block)
            self._pending += block.ops

    def _enter_blindly(self, regions: Iterable[Region]) -> None:
        for region in regions:
            if region.blocks:
                self._vary(region.entry.arguments)
                self._enter(region.entry)

    # Ops

    def _visit(self, op: Operation) -> None:
        parent = op.parent
        if isinstance(op, ConstantLike):
            self._join(op.results[0], op)
        elif isinstance(op, FunctionLike):
            if not self._has_only_known_calls(op):
                self._enter_blindly(op.regions)
        elif isinstance(op, CallLike):
            self._visit_call(op)
        elif isinstance(op, RegionBranch):
            self._visit_region_branch(op)
        elif op.successors:
            self._visit_branch(op)
        elif isinstance(op, ReturnLike) and isinstance(parent, FunctionLike):
            self._pass(op.operands, self._results_of(parent))
        elif op.regions:
            self._enter_blindly(op.regions)
            self._vary(op.results)
        elif op.results:
            self._fold(op)
        if op.next is None and isinstance(parent, RegionBranch) and parent is not self._root:
            self._follow(parent, op)

    def _fold(self, op: Operation) -> None:
        if any(operand not in self._values for operand in op.operands):
            return None
        operands = tuple(known.results[0] if (known := self._values[each]) else each for each in op.operands)
        trials = [op] if operands == op.operands else [op.like(operands=operands), op]
        outcomes = (fold(trial) for trial in trials for fold in FOLDER.folds.all(op))
        folded = next((outcome for outcome in outcomes if outcome is not None), None)
        if folded is None:
            return self._vary(op.results)
        items = [folded] if isinstance(folded, Value | Attribute) else folded
        for item, result in zip(items, op.results, strict=True):
            made = FOLDER.constant_for(op, item, result.type) if isinstance(item, Attribute) else item.producer
            if isinstance(item, Attribute) or isinstance(made, ConstantLike):
                self._join(result, made if isinstance(made, ConstantLike) else None)
            else:
                self._watchers[item][op] = None
                self._pass([item], [result])
        return None

    # Calls

    def _has_only_known_calls(self, function: FunctionLike) -> bool:
        users = self._users[function]
        are_calls = all(isinstance(op, CallLike) and op.resolve(self._symbols) is function for op in users)
        return are_calls and len(set(users)) == len(users) and is_internal(function, self._root)

    def _results_of(self, function: FunctionLike) -> list[Value]:
        if function not in self._returned:
            self._returned[function] = list(Block(function.function_type.results).arguments)
        return self._returned[function]

    def _visit_call(self, call: CallLike) -> None:
        callee = call.resolve(self._symbols)
        if callee is None or callee.is_declaration or not self._root.contains(callee):
            return self._vary(call.results)
        self._pass(call.passed, callee.body.entry.arguments)
        self._enter(callee.body.entry)
        for returned in self._results_of(callee):
            self._watchers[returned][call] = None
        return self._pass(self._results_of(callee), call.results)

    # Control flow

    def _visit_branch(self, op: Operation) -> None:
        self._vary(op.results)
        for edge in self._edges_taken(op):
            block = op.successors[edge]
            if isinstance(op, Branch):
                self._pass(op.passed(edge), block.arguments)
            else:
                self._vary(block.arguments)
            self._enter(block)

    def _edges_taken(self, op: Operation) -> Sequence[int]:
        if isinstance(op, cf.ConditionalBranch | cf.MultiwayBranch):
            if op.operands[0] not in self._values:
                return []
            if (number := self._number(op.operands[0])) is not None:
                if isinstance(op, cf.ConditionalBranch):
                    return [0 if number else 1]
                return [next((edge for edge, (case, _) in enumerate(op.cases, 1) if case == number), 0)]
        return range(len(op.successors))

    def _visit_region_branch(self, op: RegionBranch) -> None:
        received = {value for flow in op.flows() for value in flow.inputs}
        arguments = (argument for region in op.regions if region.blocks for argument in region.entry.arguments)
        self._vary(value for value in (*op.results, *arguments) if value not in received)
        self._follow(op, op)

    def _follow(self, op: RegionBranch, source: Operation) -> None:
        for flow in op.flows():
            if flow.source is source and self._is_taken(op, flow):
                self._pass(flow.passed, flow.inputs)
                if flow.target is not None:
                    self._enter(flow.target.entry)

    def _is_taken(self, op: RegionBranch, flow: Flow) -> bool:
        source, enters = flow.source, flow.target is not None
        if isinstance(op, affine.For) and (trips := constant_trip_counts(op)[0]) is not None:
            return enters == (trips > 0) if source is op else trips > 1 or not enters
        if not isinstance(source, scf.If | scf.IndexSwitch | scf.Condition):
            return True
        if source.operands[0] not in self._values:
            return False
        if (number := self._number(source.operands[0])) is None:
            return True
        if isinstance(source, scf.Condition):
            return enters == bool(number)
        region = source.regions[0 if number else 1] if isinstance(source, scf.If) else source.region_for(number)
        return flow.target is (region if region.blocks else None)

    def _number(self, value: Value) -> int | None:
        known = self._values[value]
        return known.constant.value if known and isinstance(known.constant, IntegerAttr) else None
