"""The text of a module as rows, kept so that an edit costs only the spelling of the ops that it touched."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from interpreter.report.names import LastingNames
from interpreter.report.places import shortened
from payload_ir.ir.graph import Operation, Region
from payload_ir.syntax.printer import Printer


@dataclass(eq=False, slots=True)
class Row:
    """A line of one op. It is the same object for as long as its text is the same."""

    op: Operation
    text: str


class ShallowPrinter(Printer):
    """Prints an op without the ops inside it."""

    def __init__(self, root: Operation, *, unique_names: bool) -> None:
        super().__init__(root)
        self.lasting_names = LastingNames(self.names, root, unique=unique_names)
        self._holes: dict[str, Sequence[Operation]] = {}

    def statements(self, ops: Sequence[Operation]) -> list[str]:
        hole = f"{self.indent}\0{len(self._holes)}"
        self._holes[hole] = ops
        return [hole]

    def parts(self, op: Operation, indent: str) -> list[str | tuple[str, Sequence[Operation]]]:
        """The op's own lines and, between them, the ops of its blocks with their indent."""
        try:
            text = self._print(op, indent, generic=False)
        except Exception:  # a failed step can leave an op that its custom syntax has no spelling for
            text = self._print(op, indent, generic=True)
        holes = self._holes
        return [(line.partition("\0")[0], holes[line]) if line in holes else line for line in text.split("\n")]

    def _print(self, op: Operation, indent: str, *, generic: bool) -> str:
        self.indent, self._holes, self._generic = indent, {}, generic
        self._default_dialect = op.parent.default_dialect if op.parent else "builtin"
        self.lasting_names.prepare(op)
        return indent + self.operation(op)

    def region(
        self, region: Region, *, arguments: bool = True, terminator: bool | None = None, empty_block: bool = False
    ) -> str:
        if region.op is not None and region.op.dialect in ("transform", "pdl"):
            return "{…}"  # a script has its own view
        return super().region(region, arguments=arguments, terminator=terminator, empty_block=empty_block)


class Layout:
    def __init__(self, root: Operation) -> None:
        self._root = root
        self._printer = ShallowPrinter(root, unique_names=True)
        self.names = self._printer.lasting_names
        self._current: dict[Operation, tuple[str, list[Row]]] = {}
        """The indent and the rows of each op that is up to date, with those of the ops inside it."""
        self._interned: dict[tuple[Operation, str, int], Row] = {}

    def outdate(self, op: Operation) -> None:
        """The text of an op can depend on what is inside it, so its ancestors go too."""
        for each in (op, *op.ancestors()):
            self._current.pop(each, None)

    def rows(self) -> list[Row]:
        """The same list as last time if nothing is outdated."""
        current = self._current.get(self._root)
        return current[1] if current else self._lay_out(self._root, "")

    def _lay_out(self, op: Operation, indent: str) -> list[Row]:
        rows: list[Row] = []
        repeats: Counter[str] = Counter()
        for part in self._printer.parts(op, indent):
            if isinstance(part, str):
                text = shortened(part)
                repeats[text] += 1
                rows.append(self._interned.setdefault((op, text, repeats[text]), Row(op, text)))
                continue
            inner_indent, children = part
            for child in children:
                current = self._current.get(child)
                rows += current[1] if current and current[0] == inner_indent else self._lay_out(child, inner_indent)
        self._current[op] = indent, rows
        return rows
