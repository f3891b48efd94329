"""Each transform op as a method, as in `session.structured.tile_using_for(...)`.

Nothing is imported before it is used. Editors and type checkers read `methods.pyi`, which docs/generate.py writes from
the same declarations.
"""

from __future__ import annotations

from collections.abc import Sequence
from keyword import iskeyword
from typing import Any, Generic, TypeVar

from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.terms import Type
from payload_ir.schema import Op
from payload_ir.schema.registry import Registry
from payload_ir.schema.slots import Arity

_Handle = TypeVar("_Handle")


class TransformMethods(Generic[_Handle]):
    """A method takes what `apply` does. It gives one item for each result field, and a tuple for a variadic one."""

    _registry: Registry

    def _add_step(
        self,
        op: str | type[Op],
        handles: Sequence[_Handle],
        results: int | Sequence[Type] | None,
        fields: dict[str, Any],
    ) -> tuple[Op, Sequence[_Handle]]:
        raise NotImplementedError

    def __getattr__(self, word: str) -> _Name:
        if word.startswith("_"):
            raise AttributeError(word)
        return getattr(_Name(self, "transform"), word)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *dir(_Name(self, "transform"))]


class _Name:
    """The name of an op, or the start of several, or both."""

    def __init__(self, owner: TransformMethods[Any], name: str) -> None:
        self._owner = owner
        self._name = name

    def __getattr__(self, word: str) -> _Name:
        if word.startswith("_"):
            raise AttributeError(word)
        name, registry = f"{self._name}.{word[:-1] if iskeyword(word[:-1]) else word}", self._owner._registry
        is_known = any(f"{each}.".startswith(f"{name}.") for each in registry.reserved) or registry.find("op", name)
        if not is_known and word not in dir(self):
            advice = did_you_mean(word, dir(self))
            raise AttributeError(f"no transform op is named '{name}'" + (f"; {advice}" if advice else ""))
        return _Name(self._owner, name)

    def __dir__(self) -> list[str]:
        prefix = f"{self._name}."
        names = (name.removeprefix(prefix) for name in self._owner._registry.names("op") if name.startswith(prefix))
        return sorted({word + "_" * iskeyword(word) for word in (name.partition(".")[0] for name in names)})

    def __call__(self, *handles: Any, results: int | Sequence[Type] | None = None, **fields: Any) -> Any:
        plain = {name[:-1] if iskeyword(name[:-1]) else name: value for name, value in fields.items()}
        kind = self._owner._registry.find("op", self._name) or self._name
        op, made = self._owner._add_step(kind, handles, results, plain)
        left, groups = list(made), []
        for slot, size in zip(op.definition.results.slots, op.result_sizes(), strict=True):
            taken, left = left[:size], left[size:]
            groups.append(tuple(taken) if slot.arity is Arity.VARIADIC else next(iter(taken), None))
        return unpacked(groups)


def unpacked(items: Sequence[object]) -> Any:
    return None if not items else items[0] if len(items) == 1 else tuple(items)
