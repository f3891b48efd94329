"""The means by which older spellings are upgraded while reading. The spellings are in `payload_ir.older`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from payload_ir.ir.graph import Operation, Region, Value, types_of
from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema.op import Op
from payload_ir.syntax.formats.compiler import format_of

if TYPE_CHECKING:
    from payload_ir.syntax.reader import Reader
    from payload_ir.syntax.term_reader import TermParser

OlderSyntax = Callable[[type[Op], "Reader"], Op]
"""Reads what follows the name, given today's class of the op."""

Upgrade = Callable[[Any, "Reader"], Op | None]
"""Mends an op that is not yet in a block, or gives another to take its place."""


class Spellings:
    """Ops are named, not imported, so that a file in today's spelling loads nothing more."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        """Today's name for each older one."""
        self.syntaxes: dict[str, list[OlderSyntax]] = {}
        """By the name in the text. They are tried in turn where today's syntax fails."""
        self.upgrades: dict[str, list[Upgrade]] = {}
        """By the name in the text, or by today's."""
        self.generic_upgrades: list[Upgrade] = []
        """For every declared op in generic form."""
        self.attributes: dict[str, Callable[[TermParser], Attribute]] = {}
        """By their first word."""

    def syntax(self, *names: str) -> Callable[[OlderSyntax], OlderSyntax]:
        return lambda syntax: _register(self.syntaxes, names, syntax)

    def upgrade(self, *names: str) -> Callable[[Upgrade], Upgrade]:
        return lambda upgrade: _register(self.upgrades, names, upgrade)

    def format(self, syntax: str, *names: str) -> None:
        """An older syntax that a format over today's fields can express."""
        self.syntax(*names)(lambda kind, reader: format_of(kind, syntax).read(reader))

    def rename_attribute(self, old: str, new: str, *names: str) -> None:
        @self.upgrade(*names)
        def rename(op: Op, reader: Reader) -> None:
            if old in op.attributes:
                op.attributes[new] = op.attributes.pop(old)


def _register(table: dict[str, list[Any]], names: Iterable[str], entry: Any) -> Any:
    for name in names:
        table.setdefault(name, []).append(entry)
    return entry


SPELLINGS = Spellings()


def build(reader: Reader, name: str, **fields: Any) -> Op:
    """An op of today, by name, at the place of the one that is being read."""
    return reader.op_class(name)(**fields, location=reader.op_location())


def recast(
    op: Operation,
    kind: type[Op],
    *,
    operands: Iterable[Value] | None = None,
    result_types: Iterable[Type] | None = None,
) -> Op:
    """An op of another class, or with other operands or results, that takes over all else."""
    regions: tuple[Region, ...] = op.regions
    for region in regions:
        region.op = None
    return kind.create(
        op.operands if operands is None else operands,
        types_of(op.results) if result_types is None else result_types,
        kind.definition.stored_defaults | op.attributes,
        regions,
        op.successors,
        op.location,
    )
