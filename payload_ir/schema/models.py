"""Behaviour that is attached to ops from outside, so that a dialect never imports a transform."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Generic, TypeVar

from payload_ir.ir.graph import Operation

_Model = TypeVar("_Model")


class ModelTable(Generic[_Model]):
    """One model for each kind of op, such as how to fold it, run it or bufferize it.

    The models of a dialect live in the module `package.dialect`, which is imported when an op of it is first
    looked up. A model for a base class serves its subclasses.
    """

    def __init__(self, package: str) -> None:
        self._package = package
        self._registered: dict[type[Operation], list[_Model]] = {}
        self._resolved: dict[type[Operation], list[_Model]] = {}

    def of(self, *kinds: type[Operation]) -> Callable[[_Model], _Model]:
        """A decorator that registers a model."""

        def register(model: _Model) -> _Model:
            for kind in kinds:
                self._registered.setdefault(kind, []).append(model)
            self._resolved.clear()
            return model

        return register

    def get(self, op: Operation) -> _Model | None:
        """The most specific model."""
        models = self.all(op)
        return models[0] if models else None

    def all(self, op: Operation) -> list[_Model]:
        """Every model that applies: the most specific first, and otherwise in the order of registration."""
        kind = type(op)
        if kind not in self._resolved:
            home = f"{self._package}.{op.dialect}"
            if op.dialect.isidentifier() and find_spec(home):
                import_module(home)
            self._resolved[kind] = [model for base in kind.__mro__ for model in self._registered.get(base, ())]
        return self._resolved[kind]
