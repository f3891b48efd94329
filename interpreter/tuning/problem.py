"""All that a worker needs to try candidates, in a form that travels to another machine."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from interpreter.tuning.trials import Objective
from payload_ir import Module
from payload_ir.execution.machine.cells import Array
from payload_ir.plugins import Plugin
from payload_ir.syntax.printer import print_op


class PackedModule(NamedTuple):
    text: str
    """With locations, so that a worker's reasons name the user's lines."""
    digest: str
    """Of the IR alone: comments, layout and the name of the file do not count."""

    @classmethod
    def of(cls, module: Module) -> PackedModule:
        return cls(print_op(module, debuginfo=True), _digest([print_op(module)]))


class PackedPlugin(NamedTuple):
    name: str
    files: Mapping[str, bytes]
    """Those of a file or a package, by their paths from the folder that holds it."""
    definition: Plugin | None = None
    """Of a plugin that has no files of its own. The worker imports it, or gets it by value."""

    @classmethod
    def of(cls, plugin: Plugin) -> PackedPlugin:
        if isinstance(plugin, ModuleType) and "." not in plugin.__name__ and plugin.__file__:
            plugin = os.path.dirname(plugin.__file__) if hasattr(plugin, "__path__") else plugin.__file__
        if not isinstance(plugin, str | os.PathLike):
            return cls(getattr(plugin, "name", None) or getattr(plugin, "__name__", ""), {}, plugin)
        path = Path(os.path.abspath(plugin))
        path = path.parent if path.name == "__init__.py" else path
        files = sorted(file for file in path.rglob("*") if _is_source(file.relative_to(path))) or [path]
        return cls(path.name, {str(it.relative_to(path.parent)): it.read_bytes() for it in files if it.is_file()})

    def unpack(self, folder: Path) -> Plugin:
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return self.definition or folder / self.name


def _is_source(path: Path) -> bool:
    return not any(part == "__pycache__" or part.startswith(".") for part in path.parts)


@dataclass(frozen=True)
class Problem:
    payload: PackedModule
    script: PackedModule | None
    """None where it lies in the payload."""
    libraries: Sequence[PackedModule]
    plugins: Sequence[PackedPlugin]
    entry_point: str | None
    fixed_knobs: Mapping[str, str]
    function: str
    objective: Objective
    inputs: Sequence[Array] | None
    seed: int
    threads: int | None
    timeout: float
    """For applying the script, for compiling, and for a check on the reference machine."""
    time_limit: float | None
    """For one call of compiled code."""
    max_steps: int | None
    max_memory: int | None

    @property
    def identity(self) -> dict[str, str]:
        """What must be the same for trials to be comparable, by the words that a message uses for it."""
        arrays = [part for it in self.inputs or () for part in (f"{it.dtype}{it.shape}", it.tobytes())]
        return {
            "payload": self.payload.digest,
            "script": self.script.digest if self.script else "",
            "set of libraries": _digest(library.digest for library in self.libraries),
            "set of plugins": _digest(part for it in self.plugins for part in it.files.values() or [it.name]),
            "entry point": self.entry_point or "",
            "choice of fixed knobs": repr(sorted(self.fixed_knobs.items())),
            "function": self.function,
            "objective": self.objective.value,
            "set of inputs": _digest(arrays),
            "seed": str(self.seed),
            "number of threads": str(self.threads),
        }


def _digest(parts: Iterable[str | bytes]) -> str:
    encoded = (part.encode(errors="surrogateescape") if isinstance(part, str) else part for part in parts)
    return sha256(b"".join(sha256(part).digest() for part in encoded)).hexdigest()
