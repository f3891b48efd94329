"""Which types a conversion changes, into what, and how a value gets from one to the other."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from payload_ir.ir.graph import Operation, Value, block_arguments, types_of
from payload_ir.ir.terms import Type
from payload_ir.rewriting.rewriter import Builder

Rule = Callable[[Type], Type | Sequence[Type] | None]
"""Gives the type or the types that stand for one, or None to leave it to the rules before it."""

Materialization = Callable[[Builder, Type, Sequence[Value]], Value | None]
"""Builds a value of the type from the values, or builds nothing and gives None."""


class TypeConverter:
    """Asks its rules from the last to the first, and can't convert what none knows. Without rules it keeps all."""

    def __init__(self, *rules: Rule) -> None:
        self._rules = rules
        self._known: dict[Type, tuple[Type, ...] | None] = {}
        self.source_materializations: list[Materialization] = []
        """From converted values back to the original type. Where none applies, an unrealized cast is built."""
        self.target_materializations: list[Materialization] = []
        """From an original value to its converted type, likewise."""

    @property
    def has_rules(self) -> bool:
        return bool(self._rules)

    def expand(self, type: Type) -> tuple[Type, ...] | None:
        """The types that stand for this one: none, one or several. None if it can't be converted."""
        if type not in self._known:
            answers = (rule(type) for rule in reversed(self._rules))
            found = next((each for each in answers if each is not None), None) if self._rules else type
            self._known[type] = None if found is None else (found,) if isinstance(found, Type) else tuple(found)
        return self._known[type]

    def convert(self, type: Type) -> Type | None:
        """The one type that stands for this one, if there is exactly one."""
        types = self.expand(type)
        return types[0] if types is not None and len(types) == 1 else None

    def is_legal(self, op: Operation) -> bool:
        """Whether the types of its operands, its results and the arguments of its blocks all stay as they are."""
        return all(self.convert(type) is type for type in types_of([*op.operands, *op.results, *block_arguments(op)]))
