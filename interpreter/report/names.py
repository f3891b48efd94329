"""SSA names that last: the user's own where the source has them, and never renumbered."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container
from itertools import count

from payload_ir.ir.graph import BlockArgument, Operation, Region, Value, block_arguments
from payload_ir.ir.location import Location
from payload_ir.schema import IsolatedFromAbove, Op
from payload_ir.syntax.naming import Names

_NAME = re.compile(r"%[\w$.-]+", re.ASCII)
_GROUP = re.compile(rf"({_NAME.pattern})(?:\s*:\s*(\d+))?", re.ASCII)
_DEFINITION = re.compile(rf"(?:{_GROUP.pattern}\s*,\s*)*{_GROUP.pattern}\s*=\s*$", re.ASCII)
_LONGEST_DEFINITION = 400


def _text_around(location: Location) -> tuple[str, str]:
    place = location.position
    if place is None or (line := place.source.line(place.line)) is None:
        return "", ""
    start = place.column - 1
    return line[max(0, start - _LONGEST_DEFINITION) : start], line[start : start + _LONGEST_DEFINITION]


def _written_groups(op: Operation) -> list[tuple[str, int]]:
    """`%a, %b:2 =` has the groups (%a, 1) and (%b, 2)."""
    written = _DEFINITION.search(_text_around(op.location)[0])
    groups = [(name, int(size or 1)) for name, size in _GROUP.findall(written[0] if written else "")]
    return groups if sum(size for _, size in groups) == len(op.results) else []


class LastingNames:
    """Fills the tables of a printer. An op's name is unique in its function, so it can move without a clash."""

    def __init__(self, tables: Names, root: Operation, *, unique: bool) -> None:
        self._tables = tables
        self._unique = unique
        self._taken: set[str] = set()
        self._taken_in: dict[Operation | None, set[str]] = defaultdict(set)
        self._suffixes: Counter[str] = Counter()
        for table in (tables.values, tables.definitions, tables.blocks):
            table.clear()
        for op in root.walk():
            self._adopt(op)

    def of(self, value: Value) -> str:
        if value not in self._tables.values:
            if value.producer is not None:
                self._name_results(value.producer)
            else:
                self._tables.values[value] = self._fresh("%arg", self._taken)
        return self._tables.values[value]

    def prepare(self, op: Operation) -> None:
        """Names all that the op's own text can mention."""
        for value in (*op.operands, *op.results):
            self.of(value)
        for region in op.regions:
            self._name_blocks(op, region)

    def _adopt(self, op: Operation) -> None:
        if op.results and (groups := _written_groups(op)):
            self._define(op, [(self._keep(name, op.parent), size) for name, size in groups])
        for argument in block_arguments(op):
            self._adopt_argument(argument, op)

    def _adopt_argument(self, argument: BlockArgument, owner: Operation) -> None:
        if written := _NAME.match(_text_around(argument.location)[1]):
            self._tables.values[argument] = self._keep(written[0], owner)

    def _keep(self, name: str, scope: Operation | None) -> str:
        while scope is not None and not isinstance(scope, IsolatedFromAbove):
            scope = scope.parent
        taken = self._taken_in[scope]
        if self._unique and name in taken:
            name = self._fresh(f"%_{name[1:]}" if name[1].isdigit() else name, taken)
        taken.add(name)
        self._taken.add(name)
        return name

    def _fresh(self, stem: str, taken: Container[str]) -> str:
        """The stem `%` gives numbers."""
        while True:
            number = self._suffixes[stem]
            self._suffixes[stem] += 1
            name = f"{stem}{number}" if stem in ("%", "%arg") else f"{stem}_{number}" if number else stem
            if name not in taken:
                self._taken.add(name)
                return name

    def _from_hint(self, hint: str) -> str:
        return self._fresh("%" + re.sub(r"[^\w$.-]", "_", hint), self._taken)

    def _name_results(self, op: Operation) -> None:
        hints = op.result_names() if isinstance(op, Op) else ()
        self._define(op, [(self._from_hint(hints[0] if hints else ""), len(op.results))])

    def _define(self, op: Operation, groups: list[tuple[str, int]]) -> None:
        names = [name if size == 1 else f"{name}#{index}" for name, size in groups for index in range(size)]
        self._tables.values.update(zip(op.results, names, strict=True))
        self._tables.definitions[op] = ", ".join(name if size == 1 else f"{name}:{size}" for name, size in groups)

    def _name_blocks(self, op: Operation, region: Region) -> None:
        labels, values = self._tables.blocks, self._tables.values
        used = {labels[block] for block in region.blocks if block in labels}
        free = (number for number in count() if number not in used)
        for block in region.blocks:
            if block not in labels:
                labels[block] = next(free)
            hints = op.argument_names(region) if isinstance(op, Op) and block.is_entry else ()
            for argument in block.arguments:
                if argument not in values:
                    hint = hints[argument.position] if argument.position < len(hints) else ""
                    values[argument] = self._from_hint(hint or "arg")
