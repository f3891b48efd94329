"""Users' own ops, types, attributes, passes and models."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike
from types import ModuleType
from zlib import crc32

from payload_ir.ir.diagnostics import DiagnosticError, describe_bug
from payload_ir.ir.runtime import LOADING
from payload_ir.rewriting.passes import Pass
from payload_ir.schema.registry import Registry

Plugin = str | PathLike[str] | ModuleType | Pass | Callable[..., object]
"""A module, or the path of a Python file or a package, whose definitions and models are all taken; or one of those."""

_MODULE_PREFIX = "_plugin_"


def registry_with(plugins: Sequence[Plugin]) -> Registry:
    """The built-in definitions and these. No other registry sees them."""
    if isinstance(plugins, str):
        raise TypeError(f"plugins must be a list: write [{plugins!r}]")
    if not plugins:
        return Registry.default
    registry = Registry(Registry.default)
    with LOADING:
        registry.add(
            *(_import_file(os.fspath(plugin)) if isinstance(plugin, str | PathLike) else plugin for plugin in plugins)
        )
    return registry


def _import_file(path: str) -> ModuleType:
    """Once for each file, so that a module that was read with a plugin can be transformed with it."""
    name = f"{_MODULE_PREFIX}{crc32(os.fsencode(os.path.realpath(path))):08x}"
    if name not in sys.modules:
        file = os.path.join(path, "__init__.py") if os.path.isdir(path) else path
        spec = spec_from_file_location(name, file)
        if spec is None or spec.loader is None or not os.path.isfile(file):
            raise DiagnosticError(f"cannot load the plugin '{path}': it is not a Python file")
        module = sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException as error:
            del sys.modules[name]
            if not isinstance(error, Exception):
                raise
            raise DiagnosticError(f"cannot load the plugin '{path}': {describe_bug(error)}") from error
    return sys.modules[name]


def came_from_plugin(error: Exception) -> bool:
    """Whether the code of a plugin file was running when this was raised."""
    from traceback import walk_tb

    return any(
        frame.f_globals.get("__name__", "").startswith(_MODULE_PREFIX) for frame, _ in walk_tb(error.__traceback__)
    )
