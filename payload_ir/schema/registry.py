"""Finds ops, dialect types, dialect attributes and passes by name, importing their modules on first use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, Literal, cast

from payload_ir.ir.diagnostics import DiagnosticError, describe_bug
from payload_ir.ir.runtime import LOADING
from payload_ir.ir.terms import Term, Type

Kind = Literal["op", "type", "attribute", "pass", "older spelling"]
Key = tuple[Kind, str]


def _key_of(definition: object) -> Key | None:
    """Terms are known by their mnemonic; anything else that wants a name has its own `registry_key`."""
    if isinstance(definition, type) and issubclass(definition, Term):
        mnemonic = vars(definition).get("mnemonic")
        return ("type" if issubclass(definition, Type) else "attribute", mnemonic) if mnemonic else None
    key: Key | None = getattr(definition, "__dict__", {}).get("registry_key")
    return key


def _modules_in(name: str) -> Iterator[ModuleType]:
    """A module, or a package and then everything inside it, each imported only when asked for."""
    module = import_module(name)
    from pkgutil import iter_modules

    yield module
    for inner in iter_modules(getattr(module, "__path__", [])):
        yield from _modules_in(f"{name}.{inner.name}")


def _lies_in(module: str, packages: set[str]) -> bool:
    return module in packages or ("." in module and _lies_in(module.rpartition(".")[0], packages))


_ACTIVE: ContextVar[Registry] = ContextVar("registry")


def active_registry() -> Registry:
    return _ACTIVE.get(Registry.default)


class _Activation:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def __enter__(self) -> None:
        self._token = _ACTIVE.set(self._registry)

    def __exit__(self, *_: object) -> None:
        _ACTIVE.reset(self._token)


class Registry:
    """A set of definitions. A child adds to its parent without changing it, which keeps plugins apart.

    This is the part of an `MLIRContext` that knows the dialects.
    """

    default: ClassVar[Registry]
    """The one that is active where no other is: the built-in and the installed definitions."""
    _modules_of_all: ClassVar[set[str]] = set()

    def __init__(self, parent: Registry | None = None, *, entry_points: str | None = None) -> None:
        """`entry_points` names a group of installed plugins, which are loaded when a name is first missed."""
        self._unloaded_group = entry_points
        self._is_loading = False
        self._parent = parent
        self._definitions: dict[Key, Any] = {}
        self._homes: dict[tuple[bool, str], str] = {}
        self._index: dict[Key, str] = {}
        self._scanned: set[str] = set()
        self._exhausted: set[str] = set()
        self._dialects: set[str] = set()
        self._partial_dialects: set[str] = set()
        self._modules: set[str] = set()
        self._functions_and_classes: dict[int, object] = {}
        self.reserved: set[str] = parent.reserved if parent else set()
        """The names of MLIR's ops, so that one that is not defined here is not taken for a misspelling."""

    def add(self, *definitions: object) -> None:
        """Takes classes, passes and models, or modules, whose top-level definitions and whose models are taken."""
        for definition in definitions:
            if isinstance(definition, ModuleType):
                self._modules.add(definition.__name__)
                Registry._modules_of_all.add(definition.__name__)
            members = vars(definition).values() if isinstance(definition, ModuleType) else [definition]
            for member in members:
                if callable(member):
                    self._functions_and_classes[id(member)] = member
                if key := _key_of(member):
                    self._definitions[key] = member
                    if key[0] in ("op", "type", "attribute"):
                        self._dialects.add(key[1].partition(".")[0])

    def has_plugin(self, module: str, model: object) -> bool:
        """Whether it was given a model, the module that registered it, or a package around that module."""
        if id(model) in self._functions_and_classes or _lies_in(module, self._modules):
            return True
        return self._parent is not None and self._parent.has_plugin(module, model)

    @staticmethod
    def is_plugin(module: str) -> bool:
        """Whether any registry was given the module."""
        return _lies_in(module, Registry._modules_of_all)

    def activated(self) -> AbstractContextManager[None]:
        """Inside, and on this thread alone, model tables answer with the models of this registry's plugins."""
        return _Activation(self)

    def add_homes(self, homes: Mapping[str, str], *, of_passes: bool = False) -> None:
        """Says which module or package defines the names that start with each prefix. Longer prefixes go first."""
        self._homes.update({(of_passes, prefix): module for prefix, module in homes.items()})
        if not of_passes:
            self._dialects.update(prefix.partition(".")[0] for prefix in homes if prefix)

    def add_partial_dialects(self, homes: Mapping[str, str]) -> None:
        """Says which module defines some names of each dialect. The other names are unregistered, not misspelt."""
        self.add_homes({f"{dialect}.": module for dialect, module in homes.items()})
        self._partial_dialects.update(homes)

    def add_index(self, path: str) -> None:
        """Reads lines of a module, a kind and names, so that finding one of those imports just that module."""
        with open(path, encoding="utf-8") as index:
            for module, kind, *names in (line.split() for line in index if not line.startswith("#")):
                self._index.update({(cast(Kind, kind), name): module for name in names})

    def find(self, kind: Kind, name: str) -> Any | None:
        key = kind, name
        if key not in self._definitions and (self._homes or self._unloaded_group):
            with LOADING:
                if not self._search(key) and self._load_installed():
                    self._search(key)
        if key in self._definitions:
            return self._definitions[key]
        return self._parent.find(kind, name) if self._parent else None

    def _search(self, key: Key) -> bool:
        kind, name = key
        if key in self._index:
            with suppress(ModuleNotFoundError):  # the index is out of date
                self.add(import_module(self._index[key]))
        homes = (self._homes.get((kind == "pass", name[:length])) for length in range(len(name), -1, -1))
        return key in self._definitions or any(self._scan(home, until=key) for home in homes if home)

    def _load_installed(self) -> bool:
        """Whether there was anything to load. A plugin may look up names while it loads."""
        if self._unloaded_group is None or self._is_loading:
            return False
        from importlib.metadata import entry_points

        try:
            self._is_loading = True
            for plugin in entry_points(group=self._unloaded_group):
                try:
                    self.add(plugin.load())
                except Exception as error:
                    raise DiagnosticError(
                        f"cannot load the installed plugin '{plugin.name}': {describe_bug(error)}"
                    ) from error
            self._unloaded_group = None
        finally:
            self._is_loading = False
        return True

    def _scan(self, home: str, until: Key | None = None) -> bool:
        if home not in self._exhausted:
            for module in _modules_in(home):
                if module.__name__ not in self._scanned:
                    self.add(module)
                    self._scanned.add(module.__name__)
                    if until in self._definitions:
                        return True
            self._exhausted.add(home)
        return False

    def has_dialect(self, name: str) -> bool:
        """Whether it has the whole of it."""
        is_own = name in self._dialects and name not in self._partial_dialects
        return is_own or (self._parent is not None and self._parent.has_dialect(name))

    def names(self, kind: Kind) -> list[str]:
        """Every name of one kind. This imports all that the registry knows of."""
        with LOADING:
            self._load_installed()
            for (of_passes, _), home in list(self._homes.items()):
                if of_passes == (kind == "pass"):
                    self._scan(home)
            own = {name for found, name in self._definitions if found == kind}
        return sorted(own.union(self._parent.names(kind) if self._parent else ()))
