"""`--tune` and its options. Only they import this."""

from __future__ import annotations

import sys

from interpreter.cli.arguments import Arguments
from interpreter.cli.arrays import read_arrays
from interpreter.cli.rendering import harmless
from interpreter.cli.watching import Watch
from interpreter.core.passes import InterpreterPasses
from interpreter.tuning.api import DEFAULT_TIMEOUT, DEFAULT_TRIALS, tune
from interpreter.tuning.page import render_panel
from interpreter.tuning.results import TuningResult
from payload_ir import Diagnostic, Module, Severity


def tune_script(arguments: Arguments, module: Module, interpreter: InterpreterPasses) -> TuningResult:
    return tune(
        module,
        interpreter.script,
        arguments.tune or "",
        trials=arguments.tune_trials or DEFAULT_TRIALS,
        objective=arguments.tune_objective or "time",
        seed=arguments.seed or 0,
        knobs=interpreter.knobs,
        inputs=None if arguments.inputs is None else read_arrays(arguments.inputs),
        entry_point=interpreter.entry_point,
        libraries=interpreter.libraries,
        plugins=arguments.plugin,
        study=arguments.tune_study,
        scheduler=arguments.tune_scheduler,
        workers=arguments.tune_workers,
        threads=arguments.threads,
        timeout=arguments.tune_timeout or DEFAULT_TIMEOUT,
        time_limit=arguments.time_limit,
        max_steps=arguments.max_steps,
        max_memory=arguments.max_memory,
    )


def show_result(result: TuningResult, arguments: Arguments, watch: Watch) -> list[Diagnostic]:
    """Gives what is left to report. Among JSON lines the table is a remark."""
    if arguments.report:
        watch.add_panel(render_panel(result))
    if arguments.diagnostics_format == "json":
        return [Diagnostic(Severity.REMARK, str(result)), *result.diagnostics]
    sys.stderr.writelines(f"{harmless(line)}\n" for line in str(result).splitlines())
    return result.diagnostics
