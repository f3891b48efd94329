"""Finds the entry point of a script, and the definitions that it takes from libraries."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.graph import Operation
from payload_ir.schema.symbols import Symbols, SymbolTable
from transform_ops.ops.sequences import NamedSequence, PossiblyTopLevel
from transform_ops.schema import Definite

DEFAULT_ENTRY_POINT = "__transform_main"


class Script:
    """A module that holds transform ops, perhaps among its payload, with the libraries that complete it."""

    def __init__(self, module: Operation | None, libraries: Sequence[Operation] = ()) -> None:
        self.modules = [*filter(None, [module]), *libraries]
        self._symbols = Symbols()
        self._definitions: dict[str, NamedSequence] = {}
        self._top_level: list[PossiblyTopLevel] = []
        for file in self.modules:
            self._add(file)

    def _add(self, file: Operation) -> None:
        pending = [file]
        while pending:
            op = pending.pop()
            if isinstance(op, NamedSequence) and not op.is_declaration:
                self._define(op, file)
            elif isinstance(op, PossiblyTopLevel):
                self._top_level.append(op)
            elif isinstance(op, SymbolTable):
                pending += reversed(op.regions[0].entry.ops)

    def _define(self, sequence: NamedSequence, file: Operation) -> None:
        """A private sequence serves its own module, so it never clashes with another or hides a public one."""
        earlier = self._definitions.setdefault(sequence.sym_name, sequence)
        if sequence.is_public and not earlier.is_public:
            self._definitions[sequence.sym_name] = sequence
        elif sequence.is_public and not file.contains(earlier):
            raise (
                Definite(f"doubly defined symbol @{sequence.sym_name}", sequence.location)
                .note("previously defined here", earlier.location)
                .advise("rename one of them, or make it private")
            )

    @property
    def is_empty(self) -> bool:
        return not self._definitions and not self._top_level

    def entry_point(self, name: str | None) -> NamedSequence | PossiblyTopLevel:
        """A script without the default named sequence is an MLIR 17 one, which starts at its top-level op."""
        wanted = name.removeprefix("@") if name else DEFAULT_ENTRY_POINT
        if wanted in self._definitions:
            return self._definitions[wanted]
        if name is None and len(self._top_level) > 1:
            raise Definite("more than one top-level transform op", self._top_level[1].location).note(
                "previous top-level transform op", self._top_level[0].location
            )
        if name is None and self._top_level:
            return self._top_level[0]
        raise Definite(f"could not find a nested named sequence with name: {wanted}", self.modules[0].location).advise(
            did_you_mean(wanted, self._definitions)
            or f"name one with --transform-entry-point; the script defines: {', '.join(self._definitions)}"
            if self._definitions
            else "this file holds no named sequence: check which file was given as the script"
        )

    def definition_of(self, user: Operation, reference: str | SymbolRefAttr) -> NamedSequence:
        found = self._symbols.resolve(user, reference)
        assert isinstance(found, NamedSequence), "the verifier resolved it"
        if not found.is_declaration:
            return found
        definition = self._definitions.get(found.sym_name)
        if definition is None:
            raise Definite(f"unresolved external symbol @{found.sym_name}", user.location).advise(
                "pass the file that defines it with --transform-library"
            )
        if definition.function_type is not found.function_type:
            raise Definite(
                "external definition has a mismatching signature "
                f"({found.function_type} while expected {definition.function_type})",
                found.location,
            ).note("defined here", definition.location)
        for position in range(len(found.function_type.inputs)):
            if definition.consumes_argument(position) != found.consumes_argument(position):
                raise Definite(
                    f"external definition has mismatching consumption annotations for argument #{position}",
                    found.location,
                ).note("defined here", definition.location)
        return definition
