"""Named ops, the tables that hold them, and references to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import ClassVar

from payload_ir.ir.attributes import StringAttr, SymbolRefAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation, UnregisteredOp, children_of
from payload_ir.schema.kinds import STRING, SYMBOL_NAME
from payload_ir.schema.op import Op
from payload_ir.schema.slots import attribute

VISIBILITIES = ("public", "private", "nested")


def symbol_name(op: Operation) -> str | None:
    name = op.attributes.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def qualified_name(function: Operation) -> str:
    """With the names of the inner modules around it, as in `inner::f`."""
    outer = [symbol_name(op) for op in function.ancestors() if op.parent is not None]
    return "::".join(filter(None, [*reversed(outer), symbol_name(function)]))


class Symbol(Op):
    sym_name: str = attribute(SYMBOL_NAME)
    sym_visibility: str | None = attribute(STRING, default=None)

    allows_public_declaration: ClassVar[bool] = False

    @property
    def is_public(self) -> bool:
        return self.sym_visibility in (None, "public")

    @property
    def is_declaration(self) -> bool:
        return False

    def verify(self) -> None:
        if self.sym_visibility not in (None, *VISIBILITIES):
            raise self.error(f'visibility must be "public", "private" or "nested", but got "{self.sym_visibility}"')
        if self.is_declaration and self.is_public and not self.allows_public_declaration:
            raise self.error("symbol declaration cannot have public visibility")
        if isinstance(self.parent, Op) and not isinstance(self.parent, SymbolTable):
            raise self.error("symbol's parent must have the SymbolTable trait")


class SymbolTable(Op):
    def verify_regions(self) -> None:
        seen: dict[str, Operation] = {}
        for op in self.regions[0].entry.ops:
            if (name := symbol_name(op)) is not None and (first := seen.setdefault(name, op)) is not op:
                raise DiagnosticError(f"redefinition of symbol named '{name}'", op.location).note(
                    "see existing symbol definition here", first.location
                )


class SymbolUser(Op):
    def verify_symbols(self, symbols: Symbols) -> None:
        """Checks the op against what it refers to, once everything else is valid."""


def resolve_once(user: Operation, reference: str | SymbolRefAttr) -> Operation | None:
    """For code that has no `Symbols` at hand. Unless the name is new or missing, it takes constant time."""
    table = user.enclosing(SymbolTable)
    if table is None or (isinstance(reference, SymbolRefAttr) and reference.nested):
        return Symbols().resolve(user, reference)
    name, body = reference if isinstance(reference, str) else reference.root, table.regions[0]
    found = getattr(body, "symbol_hints", {}).get(name)
    if found is None or found.parent is not table or symbol_name(found) != name:
        body.symbol_hints = Symbols().members(table)
    return body.symbol_hints.get(name)


class Symbols:
    """Resolves references, indexing each table on first use. Across edits, use `CachedSymbols`."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}
        self._finite: set[Operation] = set()
        self._first_free_suffix: dict[tuple[Operation, str], int] = {}

    def members(self, table: Operation) -> dict[str, Operation]:
        if table not in self._tables:
            self._tables[table] = {name: op for op in children_of(table) if (name := symbol_name(op)) is not None}
        return self._tables[table]

    def resolve(self, user: Operation, reference: str | SymbolRefAttr) -> Operation | None:
        """Looks in the nearest table around `user`."""
        found: Operation | None = user.enclosing(SymbolTable)
        for name in [reference] if isinstance(reference, str) else [reference.root, *reference.nested]:
            if not isinstance(found, SymbolTable | UnregisteredOp):
                return None
            found = self.members(found).get(name)
        return found

    def leads_to_cycle(self, start: Operation, referenced: Callable[[Operation], Iterable[Operation]]) -> bool:
        """Whether the references from a symbol go on for ever. For verifiers, as the answer is remembered."""
        path = {start: iter(referenced(start))} if start not in self._finite else {}
        while path:
            last = next(reversed(path))
            if (following := next((each for each in path[last] if each not in self._finite), None)) is None:
                self._finite.add(path.popitem()[0])
            elif following in path:
                return True
            else:
                path[following] = iter(referenced(following))
        return False

    def fresh_name(self, table: Operation, wanted: str) -> str:
        return f"{wanted}_{self.free_suffix(table, wanted)}" if wanted in self.members(table) else wanted

    def free_suffix(self, table: Operation, stem: str, least: int = 0) -> int:
        """The lowest number from `least` on that gives a name which is not taken."""
        taken, first_free = self.members(table), self._first_free_suffix.get((table, stem), 0)
        suffix = next(each for each in count(max(least, first_free)) if f"{stem}_{each}" not in taken)
        if least <= first_free:
            self._first_free_suffix[table, stem] = suffix
        return suffix
