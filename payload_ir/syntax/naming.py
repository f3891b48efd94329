"""Chooses the SSA names that mlir-opt would."""

from __future__ import annotations

import re
from collections.abc import Sequence

from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.lazy import lazy_pattern
from payload_ir.schema.op import Op

_NOT_IN_A_NAME = lazy_pattern(r"[^\w$.-]", re.ASCII)


class ValueNames(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        return "<<UNKNOWN SSA VALUE>>"


class Names:
    """A region is numbered whole before those inside it, which each carry on from where it ended.

    The generic form has no hints, and its numbers are unique in the whole file.
    """

    def __init__(self, root: Operation, generic: bool) -> None:
        self.values = ValueNames()
        self.blocks: dict[Block, int] = {}
        self.definitions: dict[Operation, str] = {}
        """What stands before an op's `=`."""
        self._generic = generic
        self._taken: dict[str, None] = {}
        self._next_value = self._next_argument = self._next_suffix = 0
        self._name_results(root)
        self._name_regions(root.regions)

    def _name_regions(self, regions: Sequence[Region]) -> None:
        counters, taken = (self._next_value, self._next_argument, self._next_suffix), len(self._taken)
        for region in reversed(regions):
            if nested := self._name_own_values(region):
                self._name_regions(nested)
            if not self._generic:
                self._next_value, self._next_argument, self._next_suffix = counters
                for _ in range(len(self._taken) - taken):
                    self._taken.popitem()

    def _name_own_values(self, region: Region) -> list[Region]:
        """Gives the regions directly inside."""
        nested: list[Region] = []
        hints = region.op.argument_names(region) if isinstance(region.op, Op) and not self._generic else ()
        for number, block in enumerate(region.blocks):
            self.blocks[block] = number
            for argument in block.arguments:
                if number:
                    self.values[argument] = self._numbered()
                elif argument.position < len(hints) and hints[argument.position]:
                    self.values[argument] = self._unique(hints[argument.position])
                else:
                    self.values[argument] = self._unique(f"arg{self._next_argument}")
                    self._next_argument += 1
            for op in block.ops:
                if op.results:
                    self._name_results(op)
                if op.regions:
                    nested += op.regions
        return nested

    def _name_results(self, op: Operation) -> None:
        results = op.results
        if not results:
            return
        hints = op.result_names() if isinstance(op, Op) and not self._generic else ()
        if len(results) == 1:
            name = self._unique(hints[0]) if hints and hints[0] else self._numbered()
            self.values[results[0]] = self.definitions[op] = name
            return
        leaders = {position: self._unique(hint) for position, hint in enumerate(hints) if hint}
        if 0 not in leaders:
            leaders = {0: self._numbered(), **leaders}
        groups = []
        for (start, name), end in zip(leaders.items(), [*list(leaders)[1:], len(results)], strict=True):
            alone = end - start == 1
            groups.append(name if alone else f"{name}:{end - start}")
            for position in range(start, end):
                self.values[results[position]] = name if alone else f"{name}#{position - start}"
        self.definitions[op] = ", ".join(groups)

    def _numbered(self) -> str:
        self._next_value += 1
        return f"%{self._next_value - 1}"

    def _unique(self, hint: str) -> str:
        if not hint.isidentifier():
            hint = "_" * hint[0].isdigit() + _NOT_IN_A_NAME.sub("_", hint)
        name = hint
        while name in self._taken:
            name = f"{hint}_{self._next_suffix}"
            self._next_suffix += 1
        self._taken[name] = None
        return f"%{name}"
