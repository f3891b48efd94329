"""Which options go together. Each check raises DiagnosticError before any work is done."""

from __future__ import annotations

import os
import sys

from interpreter.cli.arguments import Arguments
from payload_ir import DiagnosticError

_DEPENDENT_OPTIONS = {
    "inputs": ("run", "benchmark", "tune"),
    "native": ("run",),
    "emit_bytecode_version": ("emit_bytecode",),
    **dict.fromkeys(("threads", "time_limit"), ("native", "benchmark", "tune")),
    **dict.fromkeys(("check_trials", "check_tolerance"), ("check",)),
    "max_steps": ("check", "run", "tune"),
    **dict.fromkeys(("seed", "max_memory"), ("check", "run", "benchmark", "tune")),
    **{f"tune_{it}": ("tune",) for it in ("trials", "objective", "output", "study", "scheduler", "workers", "timeout")},
}


def check_usage(arguments: Arguments) -> None:
    if [arguments.input, arguments.transform, *arguments.transform_library].count("-") > 1:
        raise DiagnosticError("standard input can be read only once").advise("name a file for the payload")
    for option, needs in _DEPENDENT_OPTIONS.items():
        is_given = getattr(arguments, option) is not None and getattr(arguments, option) is not False
        if is_given and not any(getattr(arguments, need) for need in needs):
            raise DiagnosticError(f"--{option} has no effect without --{' or --'.join(needs)}".replace("_", "-"))
    if arguments.lint and (arguments.check or arguments.run is not None):
        raise DiagnosticError("--lint runs nothing, so it can't go with --check or --run")
    _check_compiling(arguments)
    if arguments.tune is not None:
        _check_tuning(arguments)
    needs_script = arguments.transform or arguments.knob
    if needs_script and arguments.pass_flags and not any("-interpreter" in f for f in arguments.pass_flags):
        raise DiagnosticError("with pass flags only those passes run, so the script would be ignored").advise(
            "put --transform-interpreter among them, where the script is to run"
        )


def _check_compiling(arguments: Arguments) -> None:
    replacing = "lint", "run", "benchmark", "emit", "emit-bytecode"
    outputs = [f"--{flag}" for flag in replacing if getattr(arguments, flag.replace("-", "_"))]
    if len(outputs) > 1:
        raise DiagnosticError(f"{outputs[0]} and {outputs[1]} each take the place of the printed IR: choose one")
    if arguments.native and arguments.max_steps and not (arguments.check or arguments.tune):
        raise DiagnosticError("compiled code counts no steps").advise("--time-limit bounds its run")
    binary = "--emit object" if arguments.emit == "object" else "--emit-bytecode" if arguments.emit_bytecode else None
    if binary and arguments.split_input_file:
        raise DiagnosticError(f"{binary} writes one file, so it can't go with --split-input-file")
    if binary and arguments.output == "-" and sys.stdout.isatty():
        raise DiagnosticError(f"{binary} would write binary data to the terminal").advise("name a file with -o")


def _check_tuning(arguments: Arguments) -> None:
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


def check_report_paths(arguments: Arguments) -> None:
    """Some are written even when the run fails, so a slip must not cost a file."""
    others = [arguments.output, arguments.transform, arguments.options, arguments.inputs, *arguments.plugin]
    others += [path for path in (arguments.input, *arguments.transform_library) if path != "-"]
    written = {"--report": arguments.report, "--trace": arguments.trace}
    written |= {"--tune-study": arguments.tune_study, "--tune-output": arguments.tune_output}
    for flag, path in written.items():
        if path is None:
            continue
        if not path or (path.endswith(".mlir") and flag != "--tune-output"):
            raise DiagnosticError(f"{flag} takes the name of a file to write, but got '{path}'")
        if os.path.realpath(path) in map(os.path.realpath, filter(None, others)):
            raise DiagnosticError(f"{flag} would write to '{path}', which this command already uses")
        others.append(path)
