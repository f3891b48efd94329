"""Exports that are imported, and patterns that are compiled, on first use."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, AnyStr, cast

from payload_ir.ir.runtime import LOADING


def lazy_exports(package: str, homes: Mapping[str, str]) -> Callable[[str], object]:
    """A module's `__getattr__`. `homes` gives the module that defines each name."""

    def look_up(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        with LOADING:
            return getattr(import_module(homes[name]), name)

    return look_up


def lazy_imports(module: str) -> Callable[[str], object]:
    """A module's `__getattr__`, which carries out an import of its `if TYPE_CHECKING:` block when the name is used.

    So a long list of exports is written once, and the type checker sees the same list that runs.
    """

    @cache
    def origins() -> dict[str, tuple[str, str]]:
        import ast
        from inspect import getsource

        nodes = ast.walk(ast.parse(getsource(import_module(module))))
        imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
        return {each.asname or each.name: (node.module or "", each.name) for node in imports for each in node.names}

    def look_up(name: str) -> object:
        if name not in import_module(module).__all__:
            raise AttributeError(f"module '{module}' has no attribute '{name}'")
        home, original = origins()[name]
        with LOADING:
            return getattr(import_module(home), original)

    return look_up


class _LazyPattern:
    def __init__(self, pattern: Any, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, member := getattr(re.compile(*self._source), name))
        return member


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Stands for `re.compile`, which is slow enough that a short run should pay only for the patterns that it uses."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))
