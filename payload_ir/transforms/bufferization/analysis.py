"""One-Shot Analysis: decides, for each tensor operand, whether the op may work on the operand's own buffer.

Keeping an operand in place merges alias sets, and may add a write. Each set is free of conflicts in itself, so only
pairs from different sets need a look, and of those only the ones whose ranges overlap. With the smaller set always
driving the search, the whole analysis takes about linear time.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, permutations, product
from random import Random

from payload_ir.analysis.control_flow.op_order import OpOrder, covering
from payload_ir.ir.graph import Operation, OpResult, Use, Value
from payload_ir.schema import ReturnLike
from payload_ir.transforms.bufferization.alias_sets import AliasSet
from payload_ir.transforms.bufferization.conflict_detection import ConflictDetector
from payload_ir.transforms.bufferization.conflicts import Clash, Conflict, ReadOnly
from payload_ir.transforms.bufferization.explanations import unavoidable
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.range_index import overlaps
from payload_ir.transforms.bufferization.tensors import tensor_uses, tensors


class OneShotAnalysis:
    """Decides on all tensor operands inside `root`, and is then their `OneShotAnalysisState`.

    It changes no IR. It raises a Refusal if the operands that must stay in place conflict.
    """

    def __init__(self, root: Operation, flow: TensorFlow) -> None:
        self.root = root
        self.flow = flow
        self.out_of_place: dict[Use, Conflict] = {}
        """In the order of the decisions."""
        self.read_only_aliases: dict[Use, list[Value]] = {}
        """With `print_conflicts`: for an operand that would have written to read-only tensors, all of those."""
        self._in_place: set[Use] = set()
        self._order = OpOrder(root)
        self._conflicts = ConflictDetector(flow, self._order)
        self._sets: dict[Value, AliasSet] = {}
        self._leaders: dict[Value, Value] = {}

        ops = [op for op in root.walk_post_order() if flow.involves_tensors(op)]
        self._record_reads(ops)
        self._accept_constraints(ops)
        for op in self._in_order_of_heuristic(ops):
            for use in tensor_uses(op):
                self._decide(use)
        for op in ops:
            self._find_equivalences(op)
        for op in ops:
            flow.model(op).check(self)

    # Results

    def is_in_place(self, use: Use) -> bool:
        return use in self._in_place

    def alias_set(self, value: Value) -> AliasSet:
        if (found := self._sets.get(value)) is None:
            found = self._sets[value] = AliasSet([value])
            found.read_only = None if self.flow.is_writable(value) else value
        return found

    def may_alias(self, left: Value, right: Value) -> bool:
        return self.alias_set(left) is self.alias_set(right)

    def are_equivalent(self, left: Value, right: Value) -> bool:
        """Whether the two are certain to be the same buffer."""
        return self._leaders.get(left, left) is self._leaders.get(right, right)

    def is_written(self, value: Value) -> bool:
        return bool(self.alias_set(value).writes)

    # Preparation

    def _record_reads(self, ops: Sequence[Operation]) -> None:
        for use in (use for op in ops for use in tensor_uses(op) if self.flow.needs_contents(use)):
            aliases = self.alias_set(use.value)
            aliases.is_read = True
            pairs = product(self.flow.definitions(use.value), self.flow.model(use.op).readers)
            if ranges := [self._order.live_range(*pair) for pair in pairs]:
                aliases.reads.add(covering(*ranges), use)

    def _accept_constraints(self, ops: Sequence[Operation]) -> None:
        """Keeps in place the operands that must stay there, and refuses if that alone leads to a conflict."""
        for op in ops:
            model = self.flow.model(op)
            for pair in model.shared_results:
                self._merge(*pair)
            for use in filter(model.must_stay_in_place, tensor_uses(op)):
                conflict = self._conflict_among(self._sets_joined_by(use))
                self._keep_in_place(use)
                merged = self.alias_set(use.value)
                merged.conflict = merged.conflict or conflict
        if not any(map(self.flow.writes, self._in_place)):
            return
        for use in (use for op in ops if self.flow.is_bufferizable(op) for use in tensor_uses(op)):
            sets = self._sets_joined_by(use, with_write=False)
            conflict = self._conflict_among(sets) or (self._read_only_among(sets) if use in self._in_place else None)
            if conflict:
                raise unavoidable(use.op, conflict)

    def _in_order_of_heuristic(self, ops: Sequence[Operation]) -> Sequence[Operation]:
        """Whichever of two rival writes is decided first gets to stay in place."""
        options = self.flow.options
        if options.analysis_heuristic == "fuzzer":
            return Random(options.analysis_fuzzer_seed).sample(ops, len(ops))
        if options.analysis_heuristic == "bottom-up-from-terminators":
            return list(dict.fromkeys([*self._behind_terminators(ops), *reversed(ops)]))
        return ops if options.analysis_heuristic == "top-down" else ops[::-1]

    def _behind_terminators(self, ops: Sequence[Operation]) -> list[Operation]:
        """Each terminator, followed by the ops of its region that its operands come through."""
        found: dict[Operation, None] = {}
        for terminator in (op for op in ops if isinstance(op, ReturnLike) or op.name == "scf.condition"):
            found[terminator] = None
            pending = tensors(terminator.operands)
            while pending:
                value = pending.pop()
                if isinstance(value, OpResult) and value.op not in found and value.op.parent is terminator.parent:
                    found[value.op] = None
                    pending += (alias.use.value for alias in self.flow.sources(value))
        return list(found)

    # Decisions

    def _decide(self, use: Use) -> None:
        if use in self._in_place:
            return
        sets = self._sets_joined_by(use)
        conflict = self._read_only_among(sets) or self._conflict_among(sets)
        if conflict is None:
            self._keep_in_place(use)
            return
        self.out_of_place[use] = conflict
        if isinstance(conflict, ReadOnly) and self.flow.options.print_conflicts:
            members = (member for aliases in sets for member in aliases.members)
            self.read_only_aliases[use] = [member for member in members if not self.flow.is_writable(member)]

    def _sets_joined_by(self, use: Use, with_write: bool = True) -> list[AliasSet]:
        """The alias sets that would merge if the operand stayed in place. Its own write is a set without members."""
        values = [use.value, *(alias.value for alias in self.flow.aliases(use))]
        sets = list(dict.fromkeys(map(self.alias_set, values)))
        if with_write and self.flow.writes(use):
            sets.insert(0, self._add_write(AliasSet(), use))
        return sets

    def _add_write(self, aliases: AliasSet, use: Use) -> AliasSet:
        aliases.writes.add(self._order.extent(use.op), use)
        aliases.race = aliases.race or self._conflicts.race(use)
        return aliases

    def _read_only_among(self, sets: Sequence[AliasSet]) -> Conflict | None:
        writes = (write for aliases in sets for _, write in aliases.writes)
        value = next((aliases.read_only for aliases in sets if aliases.read_only), None)
        return None if value is None else next((ReadOnly(write, value) for write in writes), None)

    def _conflict_among(self, sets: Sequence[AliasSet]) -> Conflict | None:
        # Writes race even if only their shape is used. The annotations follow MLIR, which needs a read for that.
        races_count = not self.flow.options.test_analysis_only or any(aliases.is_read for aliases in sets)
        for aliases in sets:
            if conflict := aliases.conflict or (aliases.race if races_count else None):
                return conflict
        for readers, writers in permutations(sets, 2):
            for read, write in overlaps(readers.reads, writers.writes):
                if conflict := self._conflicts.overwrite(read, write):
                    return conflict
        at_once = (pair for one, other in combinations(sets, 2) for pair in overlaps(one.writes, other.writes))
        return next((Clash(write, other) for write, other in at_once if write != other), None)

    def _keep_in_place(self, use: Use) -> None:
        self._in_place.add(use)
        if self.flow.writes(use):
            self._add_write(self.alias_set(use.value), use)
        for alias in self.flow.aliases(use):
            self._merge(alias.value, use.value)

    def _merge(self, first: Value, second: Value) -> None:
        if not self.may_alias(first, second):
            kept, moved = self.alias_set(first).merged(self.alias_set(second))
            self._sets.update(dict.fromkeys(moved, kept))

    def _find_equivalences(self, op: Operation) -> None:
        """Makes a result equivalent to an operand whose buffer it must take, or to all that it may, if they agree."""
        for result in tensors(op.results):
            sources = self.flow.sources(result)
            whole = [
                alias
                for alias in sources
                if alias.equivalent
                and alias.use in self._in_place
                and all(self.are_equivalent(*pair) for pair in alias.provided)
            ]
            candidates = [alias.use.value for alias in whole if alias.definite][:1]
            if not candidates and len(whole) == len(sources):
                candidates = [alias.use.value for alias in whole]
            if candidates and all(self.are_equivalent(candidates[0], other) for other in candidates):
                self._leaders[result] = self._leaders.get(candidates[0], candidates[0])
