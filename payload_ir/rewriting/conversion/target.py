"""Which ops may be left when a conversion ends."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from payload_ir.ir.graph import Operation

Ops = type[Operation] | str
"""A class of ops with its subclasses, the name of an op, or the name of a dialect."""


class ConversionTarget:
    """What is said of an op counts before what is said of its bases, and that before what is said of its dialect.

    An op of which nothing is said is unknown. `legal(Operation)` makes those legal.
    """

    def __init__(self) -> None:
        self._tests: dict[Ops, Callable[[Any], bool]] = {}
        self._found: dict[str, Callable[[Any], bool] | None] = {}

    def legal(self, *ops: Ops) -> Self:
        return self.legal_if(lambda _: True, *ops)

    def illegal(self, *ops: Ops) -> Self:
        return self.legal_if(lambda _: False, *ops)

    def legal_if(self, test: Callable[[Any], bool], *ops: Ops) -> Self:
        """Makes these ops legal where they pass the test, and illegal elsewhere."""
        self._tests.update(dict.fromkeys(ops, test))
        self._found.clear()
        return self

    def is_legal(self, op: Operation) -> bool | None:
        """None for an op that is declared neither legal nor illegal."""
        if op.name not in self._found:
            classes = [kind for kind in type(op).__mro__ if kind is not Operation]
            keys: list[Ops] = [op.name, *classes, op.dialect, Operation]
            self._found[op.name] = next((self._tests[key] for key in keys if key in self._tests), None)
        test = self._found[op.name]
        return None if test is None else test(op)
