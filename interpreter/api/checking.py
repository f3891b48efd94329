"""Checking a script from Python."""

from __future__ import annotations

from collections.abc import Sequence

from interpreter.api.applying import ScriptSource, as_transform_error, check_arguments, read_libraries, read_script
from interpreter.check.checker import Checker
from interpreter.check.report import CheckReport
from interpreter.core.engine import Engine
from interpreter.core.scripts import Script
from payload_ir import Diagnostic, Module, verify
from payload_ir.execution.equivalence.comparison import Settings
from payload_ir.execution.machine.limits import Limits
from payload_ir.plugins import Plugin, registry_with
from payload_ir.rewriting import Rewriter
from transform_ops.schema.context import Knobs


def check_script(
    module: Module,
    script: ScriptSource | None = None,
    *,
    entry_point: str | None = None,
    libraries: Sequence[ScriptSource] = (),
    plugins: Sequence[Plugin] = (),
    knobs: Knobs | None = None,
    trials: int | None = None,
    seed: int = Settings.seed,
    tolerance: float | None = None,
    strict: bool = False,
    max_steps: int = Limits.steps,
    max_memory: int = Limits.memory,
) -> CheckReport:
    """Applies a script to a copy of `module`, and runs each function before and after.

    The script is given as to `apply`. This raises TransformError only if the script itself fails.
    With `strict`, the report has `failed` unless every function is checked.
    """
    check_arguments(module)
    settings = Settings(trials, seed, tolerance, Limits(max_steps, max_memory))
    reported: list[Diagnostic] = []

    def transform_and_check() -> CheckReport:
        registry = registry_with(plugins)
        payload, rewriter = module.clone(), Rewriter(reported.append)
        checker = Checker(payload, rewriter, settings, strict=strict)
        main = payload if script is None else read_script(script, plugins)
        loaded = Script(main, read_libraries(libraries, plugins))
        Engine(payload, loaded, rewriter, registry, [checker.history]).run(entry_point, knobs=knobs)
        verify(payload)
        with registry.activated():
            return checker.run()

    return as_transform_error(transform_and_check, reported)
