"""Applying a whole script from Python."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike

from interpreter.engine import Engine
from interpreter.scripts import Script
from payload_ir import Diagnostic, DiagnosticError, Module, load, parse, verify
from payload_ir.catalog import REGISTRY
from payload_ir.ir.runtime import bulk_work
from payload_ir.rewriting.rewriter import Rewriter

ScriptSource = str | PathLike[str] | Module


class TransformError(DiagnosticError):
    """A script could not be read or applied. `diagnostics` says why."""


def apply(
    module: Module,
    script: ScriptSource | None = None,
    *,
    entry_point: str | None = None,
    libraries: Sequence[ScriptSource] = (),
) -> list[Diagnostic]:
    """Applies a script to `module` in place, and returns its remarks and warnings.

    The script is MLIR text, a path or a module; without one, it is looked for in `module`.
    On failure this raises TransformError and leaves `module` exactly as it was.
    """
    reported: list[Diagnostic] = []
    rewriter = Rewriter(reported.append)
    try:
        with bulk_work(), rewriter.transaction():
            loaded = Script(module if script is None else _read(script), [_read(library) for library in libraries])
            Engine(module, loaded, rewriter, REGISTRY).run(entry_point)
            verify(module)
    except DiagnosticError as error:
        raise TransformError.of([*error.diagnostics, *reported]) from error.__cause__
    return reported


def _read(script: ScriptSource) -> Module:
    if isinstance(script, Module):
        return script
    # Every script has a region, so a string without a brace can only be a path.
    if isinstance(script, str) and "{" in script:
        return parse(script, name="<script>", allow_unregistered=True)
    try:
        return load(script, allow_unregistered=True)
    except OSError as error:
        raise DiagnosticError(f"cannot read the script '{script}': {error.strerror}") from error
