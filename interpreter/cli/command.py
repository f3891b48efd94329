"""From the command line to a job for each part of the input, and on to the outputs."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from interpreter.cli.arguments import Arguments, make_parser, parse_arguments
from interpreter.cli.files import read_source, split_source
from interpreter.cli.job import Job
from interpreter.cli.outputs import Output, joined, write_outputs
from interpreter.cli.process import INPUT_ERROR, SUCCESS, USAGE_ERROR, describe_os_error
from interpreter.cli.rendering import render, uses_colour
from interpreter.cli.watching import Watch
from interpreter.core.passes import InterpreterPasses
from payload_ir import Diagnostic, DiagnosticError, load
from payload_ir.ir.runtime import bulk_work, skip_teardown
from payload_ir.plugins import registry_with
from payload_ir.schema.registry import Registry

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


def run_command(words: Sequence[str]) -> int:
    """Returns the exit status."""
    style, watch = "text", Watch()
    try:
        arguments = parse_arguments(make_parser(), words)
        style = arguments.diagnostics_format
        _check_report_paths(arguments)
        watch = _watch_for(arguments)
        registry = registry_with(arguments.plugin)
        _check_usage(arguments, registry)
    except DiagnosticError as error:
        _record_failure(watch, error)
        _show(error.diagnostics, style)
        return USAGE_ERROR
    try:
        with bulk_work(), registry.activated():
            status = _list_passes(registry) if arguments.list_passes else _run(arguments, registry, watch)
            skip_teardown()
            return status
    except DiagnosticError as error:
        _record_failure(watch, error)
        _show(error.diagnostics, style)
        return INPUT_ERROR
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            _record_failure(watch, DiagnosticError(describe_os_error(error)))
        raise


def _record_failure(watch: Watch, error: DiagnosticError) -> None:
    """A report or trace that an earlier command left must not pass for this one's."""
    watch.abandoned(error.diagnostics)
    for output in watch.outputs():
        with suppress(DiagnosticError):  # that it can't be written may be the very failure
            write_outputs([output])


def _check_usage(arguments: Arguments, registry: Registry) -> None:
    Job(arguments, registry, Watch(), read_source)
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
        from interpreter.cli.tuning import check_tuning

        check_tuning(arguments)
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


def _check_report_paths(arguments: Arguments) -> None:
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


def _run(arguments: Arguments, registry: Registry, watch: Watch) -> int:
    source = read_source(arguments.input)
    parts = split_source(source, arguments.split_marker) if arguments.split_input_file else [source]
    outputs, failed = [], False
    read_once = cache(read_source)  # every part needs the script, which may come from a pipe
    by_products: list[Output] = []
    for part in parts:
        job = Job(arguments, registry, watch, read_once)
        outputs.append(job.run(part))
        _show(job.diagnostics, arguments.diagnostics_format)
        failed |= job.failed
        by_products += [] if job.failed else job.by_products
    result = Output(arguments.output, joined(outputs, f"{arguments.output_split_marker}\n"))
    write_outputs([*([result] if not failed or result.path == "-" else []), *by_products, *watch.outputs()])
    return INPUT_ERROR if failed else SUCCESS


def _watch_for(arguments: Arguments) -> Watch:
    if not (arguments.report or arguments.trace or arguments.print_steps or arguments.timing):
        return Watch()
    from interpreter.cli.reporting import Reporting

    return Reporting(arguments)


def _list_passes(registry: Registry) -> int:
    registry = InterpreterPasses(registry, load).registry
    for found in filter(None, (registry.find("pass", name) for name in registry.names("pass"))):
        print(f"--{found.name}\n    {found.summary}")
        if found.option_types:
            print(f"    options: {', '.join(found.option_types)}")
    return SUCCESS


def _show(diagnostics: Iterable[Diagnostic], style: str) -> None:
    for diagnostic in diagnostics:
        if style == "json":
            from interpreter.records import DiagnosticRecord

            print(DiagnosticRecord.of(diagnostic).model_dump_json(), file=sys.stderr)
        else:
            sys.stderr.write(render(diagnostic, uses_colour(sys.stderr)))
