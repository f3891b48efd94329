"""Resolves the names of values and blocks while reading, including names that are used before they are defined."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Block, Value
from payload_ir.ir.terms import Type
from payload_ir.syntax.scanner import Scanner

NAME_SUFFIX = r"(?:[0-9]++|[A-Za-z_$.-][\w$.-]*+)"
VALUE_NAME = f"%{NAME_SUFFIX}"


class _Unstated(Type):
    mnemonic = "unstated"


UNSTATED = _Unstated()


class ForwardValue(Value):
    """Stands in for a value until its definition is read."""

    __slots__ = ("definition", "name", "offset")

    def __init__(self, name: str, position: int, offset: int) -> None:
        super().__init__(UNSTATED, position)
        self.name = name
        self.offset = offset
        self.definition: Value | None = None


class ValueNames:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self.visible: dict[str, Sequence[Value]] = {}
        """In order of definition, so leaving a region drops the last ones."""
        self._awaited: dict[str, dict[int, ForwardValue]] = {}
        self._forward: list[ForwardValue] = []

    def use(self, name: str, position: int, offset: int) -> Value:
        if (values := self.visible.get(name)) is not None:
            if position >= len(values):
                raise self._scanner.error("reference to invalid result number", offset)
            return values[position]
        awaited = self._awaited.setdefault(name, {})
        if position not in awaited:
            awaited[position] = ForwardValue(name, position, offset)
            self._forward.append(awaited[position])
        return awaited[position]

    def define(self, name: str, values: Sequence[Value], offset: int) -> None:
        if name in self.visible:
            raise self._scanner.error(f"redefinition of SSA value '{name}'", offset).note(
                "previously defined here", self.visible[name][0].location
            )
        self.visible[name] = values
        if name in self._awaited:
            self._fulfil(name, values, offset)

    def _fulfil(self, name: str, values: Sequence[Value], offset: int) -> None:
        for position, forward in self._awaited.pop(name).items():
            if position >= len(values):
                raise self._scanner.error("reference to invalid result number", forward.offset)
            if forward.type not in (UNSTATED, values[position].type):
                message = f"definition of SSA value '{name}#{position}' has type '{values[position].type}'"
                raise self._scanner.error(message, offset).note(
                    f"previously used here with type '{forward.type}'", self._scanner.source.locate(forward.offset)
                )
            forward.definition = values[position]

    def keep_first(self, count: int) -> None:
        for _ in range(len(self.visible) - count):
            self.visible.popitem()

    def name_of(self, value: Value) -> str:
        if isinstance(value, ForwardValue):
            return value.name
        return next((name for name, values in self.visible.items() if value in values), "%?")

    def finish(self) -> None:
        """Puts definitions in the place of their stand-ins."""
        for forward in self._forward:
            if forward.definition is None:
                raise self._scanner.error(f"use of undeclared SSA value name '{forward.name}'", forward.offset)
            for user in forward.users:
                user.relink([forward.definition if v is forward else v for v in user.operands], user.successors)


class BlockNames:
    """The labels of one region."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._blocks: dict[str, Block] = {}
        self._first_use: dict[str, int] = {}

    def use(self, label: str, offset: int) -> Block:
        if label not in self._blocks:
            self._blocks[label], self._first_use[label] = Block(), offset
        return self._blocks[label]

    def define(self, label: str, offset: int) -> Block:
        block = self.use(label, offset)
        if self._first_use.pop(label, None) is None:
            raise self._scanner.error(f"redefinition of block '{label}'", offset)
        return block

    def finish(self) -> None:
        for offset in self._first_use.values():
            raise self._scanner.error("reference to an undefined block", offset)
