"""Behaviour that is attached to ops from outside, so that a dialect never imports a transform.

These are MLIR's external models of op interfaces. `payload_ir.models` lists the tables.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Generic, NamedTuple, TypeVar

from payload_ir.ir.graph import Operation
from payload_ir.ir.runtime import LOADING
from payload_ir.schema.registry import Registry, active_registry

_Model = TypeVar("_Model")

_OWN_PACKAGES = ("payload_ir", "transform_ops", "interpreter")


def _is_built_in(module: str) -> bool:
    return module.partition(".")[0] in _OWN_PACKAGES


def _calling_module() -> str:
    """The nearest caller that is not a table's own method, nor `typing`, through which `ModelTable[...]()` goes."""
    frame = sys._getframe(1)
    while frame.f_back is not None and (
        frame.f_globals.get("__name__") == "typing" or isinstance(frame.f_locals.get("self"), ModelTable)
    ):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))


class Registration(NamedTuple):
    kind: type[Operation]
    model: Any
    plugin: str | None
    """The module that added it to a built-in table, if that is not one of ours."""

    def is_seen_by(self, registry: Registry) -> bool:
        if self.plugin is None or registry.has_plugin(self.plugin, self.model):
            return True
        home = self.kind.__module__
        if _is_built_in(home):
            return False
        # A model of a user's own op goes wherever the op does, unless another plugin brought it.
        return home.partition(".")[0] == self.plugin.partition(".")[0] or not Registry.is_plugin(self.plugin)


class ModelTable(Generic[_Model]):
    """One model for each kind of op, such as how to fold it, run it or bufferize it.

    The models of a dialect live in the module `package.dialect`, which is imported when an op of it is first
    looked up. A model for a base class serves its subclasses.

    Tables are layered as registries are: what a plugin adds for a built-in op comes before our own models, and
    counts only while a registry that holds the plugin is active.
    """

    def __init__(self, package: str | None = None) -> None:
        self._package = package
        self._is_shared = _is_built_in(_calling_module())
        self._entries: list[Registration] = []
        self._resolved: dict[type[Operation], list[_Model]] = {}
        """For the ops to which no plugin has added."""
        self._layered: dict[type[Operation], list[Registration]] = {}

    def of(self, *kinds: type[Operation]) -> Callable[[_Model], _Model]:
        """A decorator that registers a model for ops of these classes and their subclasses."""
        module = _calling_module()
        plugin = module if self._is_shared and not _is_built_in(module) else None

        def register(model: _Model) -> _Model:
            self._entries += [Registration(kind, model, plugin) for kind in kinds]
            self._resolved, self._layered = {}, {}
            return model

        return register

    def get(self, op: Operation) -> _Model | None:
        """The most specific model."""
        models = self.all(op)
        return models[0] if models else None

    def all(self, op: Operation) -> list[_Model]:
        """Every model that applies: the most specific first, and otherwise in the order of registration."""
        kind = type(op)
        if (models := self._resolved.get(kind)) is not None:
            return models
        if (entries := self._layered.get(kind)) is None:
            with LOADING:
                entries = self._resolve(op)
        registry = active_registry()
        return [entry.model for entry in entries if entry.is_seen_by(registry)]

    def is_overridden(self, op: Operation) -> bool:
        """Whether an active plugin has a model for the op, which a fast path must then not pass over."""
        self.all(op)
        return any(entry.plugin and entry.is_seen_by(active_registry()) for entry in self._layered.get(type(op), ()))

    def _resolve(self, op: Operation) -> list[Registration]:
        if self._package is not None:
            import_module(self._package)
            if op.dialect.isidentifier() and find_spec(home := f"{self._package}.{op.dialect}"):
                import_module(home)
        kind, resolved, layered = type(op), self._resolved, self._layered  # a registration meanwhile replaces both
        entries = sorted((e for e in self._entries if issubclass(kind, e.kind)), key=lambda e: self._rank(kind, e))
        if any(entry.plugin for entry in entries):
            layered[kind] = entries
        else:
            resolved[kind] = [entry.model for entry in entries]
        return entries

    def _rank(self, kind: type[Operation], entry: Registration) -> tuple[int, ...]:
        return kind.__mro__.index(entry.kind), entry.plugin is None
