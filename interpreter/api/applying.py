"""Applying a whole script from Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from os import PathLike
from typing import TypeVar

from interpreter.core.engine import Engine
from interpreter.core.scripts import Script
from payload_ir import Diagnostic, DiagnosticError, Module, Operation, load, parse, verify
from payload_ir.ir.runtime import in_bulk
from payload_ir.plugins import Plugin, registry_with
from payload_ir.rewriting import Listener, Rewriter
from transform_ops.schema.context import Knobs

_Result = TypeVar("_Result")

ScriptSource = str | PathLike[str] | Module


class TransformError(DiagnosticError):
    """A script could not be read or applied. `diagnostics` says why."""


def apply(
    module: Module,
    script: ScriptSource | None = None,
    *,
    entry_point: str | None = None,
    libraries: Sequence[ScriptSource] = (),
    plugins: Sequence[Plugin] = (),
    listeners: Sequence[Listener] = (),
    knobs: Knobs | None = None,
) -> list[Diagnostic]:
    """Applies a script to `module` in place, and returns its remarks and warnings.

    The script is MLIR text, a path or a module; without one, it is looked for in `module`.
    `knobs` makes its open choices, by their names.
    On failure this raises TransformError and leaves `module` exactly as it was.
    """
    check_arguments(module, listeners)
    reported: list[Diagnostic] = []
    rewriter = Rewriter(reported.append)
    for listener in reversed(listeners):
        rewriter.attach(listener)

    def transform() -> None:
        main = module if script is None else read_script(script, plugins)
        loaded = Script(main, read_libraries(libraries, plugins))
        Engine(module, loaded, rewriter, registry_with(plugins)).run(entry_point, knobs=knobs)
        verify(module)

    as_transform_error(lambda: rewriter.atomically(transform), reported)
    return reported


def check_arguments(module: object, listeners: Sequence[object] = ()) -> None:
    if not isinstance(module, Operation):
        raise TypeError(f"the payload must be a module, from payload_ir.parse or load, not {type(module).__name__}")
    for listener in listeners:
        if not isinstance(listener, Listener):
            raise TypeError(f"a listener must be an instance of payload_ir.rewriting.Listener, not {listener!r}")


def as_transform_error(work: Callable[[], _Result], reported: Sequence[Diagnostic] = ()) -> _Result:
    """Does the work of an entry point. In a failure the errors come first, then what was reported before them."""
    try:
        return in_bulk(partial(copy_context().run, work))  # an interrupt must not leave a registry active
    except DiagnosticError as error:
        raise TransformError.of([*error.diagnostics, *reported]) from error.__cause__


def read_libraries(libraries: Sequence[ScriptSource], plugins: Sequence[Plugin]) -> list[Module]:
    if isinstance(libraries, str | PathLike | Module):
        raise TypeError(f"libraries must be a list: write [{libraries!r}]")
    return [read_script(library, plugins) for library in libraries]


def read_script(script: ScriptSource, plugins: Sequence[Plugin] = ()) -> Module:
    if isinstance(script, Module):
        return script
    if not isinstance(script, str | PathLike):
        raise TypeError(f"a script must be text, a path or a module, not {type(script).__name__}")
    # Every script has a region, so a string without a brace can only be a path.
    if isinstance(script, str) and "{" in script:
        return parse(script, name="<script>", allow_unregistered=True, plugins=plugins)
    try:
        return load(script, allow_unregistered=True, plugins=plugins)
    except OSError as error:
        raise DiagnosticError(f"cannot read the script '{script}': {error.strerror}") from error
