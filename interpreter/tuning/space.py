"""The candidates of a script, found without a payload. They form a tree, since a choice decides which others follow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from interpreter.core.scripts import Script
from interpreter.tuning.trials import Candidate
from payload_ir import DiagnosticError
from payload_ir.ir.attributes import ArrayAttr, SymbolRefAttr, quote
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.terms import Attribute
from payload_ir.schema.symbols import Symbols, symbol_name
from transform_ops.ops.params import ParamConstant
from transform_ops.ops.sequences import Include, NamedSequence
from transform_ops.ops.smt.constraints import ConstrainParams
from transform_ops.ops.tune import Choice, Knob, Plain, TunedAlternatives, choices_in
from transform_ops.schema.context import Knobs

_Known = Sequence[Attribute | None]
"""For each of some handles, the one attribute that it holds, if that does not depend on the payload."""


class Node(NamedTuple):
    """Where some choices lead."""

    next: Choice | None
    """The first choice that is still open."""
    is_feasible: bool
    """False if a constraint on the way is known to fail. Only a run tells whether the script recovers from that."""


class Space:
    def __init__(self, script: Script, entry_point: str | None, fixed: Knobs) -> None:
        """Raises DiagnosticError if there is nothing to search."""
        self._script, self._fixed, self._entry = script, fixed, script.entry_point(entry_point)
        self._symbols, self._callees = Symbols(), cache(self._find_callees)
        self.options: dict[str, dict[Plain, None]] = {}
        """Of all open knobs by each name, in order."""
        for choice in (choices := choices_in(script.modules)):
            if choice.key not in fixed and choice.selection is None:
                self.options.setdefault(choice.key, {}).update(dict.fromkeys(choice.plain_options))
        if self.node({}).next is None:
            raise DiagnosticError("the script leaves no choice open", self._entry.location).advise(
                "each that a run reaches is selected in the script, or by --knob"
                if choices
                else "state one with transform.tune.knob or transform.tune.alternatives"
            )

    def node(self, chosen: Candidate) -> Node:
        walk = _Walk({**self._fixed, **chosen}, self._callees)
        try:
            walk.block(self._entry.regions[0].entry)
        except _Open as stop:
            if not (choice := stop.choice).listed_options:
                raise DiagnosticError(
                    f"cannot search {quote(choice.key)}: it lists no options", choice.location
                ).advise(f"write them as an array, or choose with {choice.flag}") from None
            return Node(choice, walk.is_feasible)
        return Node(None, walk.is_feasible)

    def draw(self, pick: Callable[[str, Sequence[Plain]], Plain]) -> Candidate | None:
        """Has `pick` choose among the options of each knob on the way. None if that breaks a constraint."""
        chosen: dict[str, Plain] = {}
        while (node := self.node(chosen)).next and node.is_feasible:
            chosen[node.next.key] = pick(node.next.key, list(node.next.plain_options))
        return chosen if node.is_feasible else None

    def candidates(self, *, only_feasible: bool, chosen: Candidate | None = None) -> Iterator[Candidate]:
        choice, is_feasible = self.node(chosen := chosen or {})
        if only_feasible and not is_feasible:
            return
        if choice is None:
            yield chosen
            return
        for option in choice.plain_options:
            yield from self.candidates(only_feasible=only_feasible, chosen={**chosen, choice.key: option})

    def _find_callees(self, op: Operation) -> list[NamedSequence]:
        items = (
            it for each in op.attributes.values() for it in (each.items if isinstance(each, ArrayAttr) else [each])
        )
        names = (item for item in items if isinstance(item, SymbolRefAttr))
        return [
            self._script.definition_of(op, it)
            for it in names
            if isinstance(self._symbols.resolve(op, it), NamedSequence)
        ]


class _Open(Exception):
    def __init__(self, choice: Choice) -> None:
        self.choice = choice


class _Walk:
    """Follows a script as far as its first open choice. Of a run it knows only the parameters that choices fix."""

    def __init__(self, knobs: Knobs, callees: Callable[[Operation], Sequence[NamedSequence]]) -> None:
        self._knobs, self._callees = knobs, callees
        self._known: dict[Value, Attribute | None] = {}
        self._active: set[Block] = set()
        self.is_feasible = True

    def block(self, block: Block, arguments: _Known = ()) -> _Known:
        """Gives what it yields."""
        if block in self._active:  # the run refuses recursion
            return ()
        self._active.add(block)
        self._bind(block.arguments, arguments)
        for op in block.ops:
            if symbol_name(op) is None:
                self._bind(op.results, self._results_of(op))
        self._active.remove(block)
        return self._operands_of(block.last) if block.last else ()

    def _bind(self, handles: Sequence[Value], known: _Known) -> None:
        self._known.update(zip(handles, known or [None] * len(handles), strict=False))

    def _operands_of(self, op: Operation) -> _Known:
        return [self._known.get(operand) for operand in op.operands]

    def _results_of(self, op: Operation) -> _Known:
        operands = self._operands_of(op)
        known = [operand for operand in operands if operand is not None]
        if isinstance(op, ParamConstant):
            return [op.value]
        if isinstance(op, Include):
            return self.block(self._callees(op)[0].body.entry, operands)
        if isinstance(op, Knob | TunedAlternatives | ConstrainParams) and len(known) == len(operands):
            try:
                return self._decide(op, known)
            except DiagnosticError:
                self.is_feasible = False
                return ()
        for region in *op.regions, *(callee.body for callee in self._callees(op)):
            for block in region.blocks:
                self.block(block)
        return ()

    def _decide(self, op: Knob | TunedAlternatives | ConstrainParams, operands: Sequence[Attribute]) -> _Known:
        if isinstance(op, ConstrainParams):
            return op.evaluate(operands)
        if (option := operands[0] if operands else op.chosen(self._knobs)) is None:
            raise _Open(op)
        return [option] if isinstance(op, Knob) else self.block(op.region_at([option]).entry)
