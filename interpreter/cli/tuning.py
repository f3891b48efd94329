"""`--tune` and its options. Only they import this."""

from __future__ import annotations

import os
import sys

from interpreter.cli.arguments import Arguments
from interpreter.cli.arrays import read_arrays
from interpreter.cli.rendering import harmless
from interpreter.cli.watching import Watch
from interpreter.core.passes import InterpreterPasses
from interpreter.tuning.api import DEFAULT_TIMEOUT, DEFAULT_TRIALS, tune
from interpreter.tuning.page import render_panel
from interpreter.tuning.results import TuningResult
from payload_ir import Diagnostic, DiagnosticError, Module, Severity


def check_tuning(arguments: Arguments) -> None:
    if arguments.lint or arguments.split_input_file:
        raise DiagnosticError(f"--tune can't go with {'--lint' if arguments.lint else '--split-input-file'}")
    if arguments.pass_flags not in ([], ["transform-interpreter"]):
        raise DiagnosticError("--tune measures what the script alone does, so it can't go with pass flags").advise(
            "run the passes from the script, with transform.apply_registered_pass"
        )
    if arguments.tune_scheduler is not None and arguments.tune_workers:
        raise DiagnosticError("--tune-workers is the size of a local cluster, so it can't go with --tune-scheduler")
    # A long search must not end in a file that cannot be written.
    for path in filter(None, [arguments.tune_output, arguments.output, arguments.report, arguments.trace]):
        if not os.path.isdir(os.path.dirname(path) or "."):
            raise DiagnosticError(f"cannot write '{path}': its folder does not exist")
        if os.path.isdir(path):
            raise DiagnosticError(f"cannot write '{path}': it is a folder")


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
