"""The interpreter as passes, for pipelines and mlir-opt's flags."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from interpreter.core.engine import Engine, StepObserver
from interpreter.core.scripts import Script
from payload_ir import DiagnosticError, Module, Operation
from payload_ir.ir.attributes import IntegerAttr, StringAttr
from payload_ir.rewriting.passes import Pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.registry import Registry
from transform_ops.schema import Payload
from transform_ops.schema.context import Knobs


class InterpreterPasses:
    """What `transform-preload-library` loads stays here for `transform-interpreter`."""

    def __init__(self, registry: Registry, load: Callable[[str], Module]) -> None:
        self.registry = Registry(registry)
        self.registry.add(
            Pass("transform-interpreter", self.interpret, None),
            Pass("test-transform-dialect-interpreter", self.interpret, None),  # its name until MLIR 18
            Pass("transform-preload-library", self.preload, None),
        )
        self._load = load
        self.script: Module | None = None
        """None where the script lies in the payload."""
        self.entry_point: str | None = None
        self.knobs: Knobs = {}
        self.libraries: list[Module] = []
        self.observers: list[StepObserver] = []

    def add_libraries(self, paths: Sequence[str]) -> None:
        """A directory stands for the .mlir files in it."""
        for path in paths:
            from pathlib import Path  # slow to import, and most runs have no library

            files = sorted(map(str, Path(path).glob("*.mlir"))) if os.path.isdir(path) else [path]
            self.libraries += map(self._load, files)

    def preload(self, rewriter: Rewriter, root: Operation, *, transform_library_paths: Sequence[str] = ()) -> None:
        """Loads named sequences for the interpreter."""
        self.add_libraries(transform_library_paths)

    def interpret(
        self,
        rewriter: Rewriter,
        root: Operation,
        *,
        entry_point: str | None = None,
        debug_payload_root_tag: str | None = None,
        debug_bind_trailing_args: Sequence[str] = (),
        disable_expensive_checks: bool = False,
    ) -> None:
        """Applies the transform script. The checks on handles are cheap here, and always stay on."""
        payload = root if debug_payload_root_tag is None else _tagged(root, debug_payload_root_tag)
        engine = Engine(payload, Script(self.script or root, self.libraries), rewriter, self.registry, self.observers)
        bindings = [_trailing_binding(payload, text) for text in debug_bind_trailing_args]
        engine.run(entry_point or self.entry_point, bindings, self.knobs)


def _tagged(root: Operation, tag: str) -> Operation:
    tagged = [op for op in root.walk_post_order() if op.attributes.get("transform.target_tag") is StringAttr(tag)]
    if not tagged:
        raise DiagnosticError(
            f'could not find the operation with transform.target_tag="{tag}" attribute', root.location
        )
    if len(tagged) > 1:
        raise DiagnosticError(f"repeated operation with the target tag '{tag}'", tagged[1].location).note(
            "previously seen operation", tagged[0].location
        )
    return tagged[0]


def _trailing_binding(root: Operation, text: str) -> Payload:
    """`name` is the ops of that name, `^name` their results, and `#1;2` those integers."""
    if text.startswith("#"):
        try:
            return [IntegerAttr(int(number)) for number in text[1:].split(";")]
        except ValueError:
            raise DiagnosticError(f"couldn't parse integer pass argument {text}", root.location) from None
    ops = [op for op in root.walk_post_order() if op.name == text.removeprefix("^")]
    return [result for op in ops for result in op.results] if text.startswith("^") else ops
