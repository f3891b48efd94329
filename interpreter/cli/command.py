"""From the command line to a job for each part of the input, and on to the outputs."""

from __future__ import annotations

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
from interpreter.cli.usage import check_report_paths, check_usage
from interpreter.cli.watching import Watch
from interpreter.core.passes import InterpreterPasses
from payload_ir import Diagnostic, DiagnosticError, load
from payload_ir.ir.runtime import bulk_work, skip_teardown
from payload_ir.plugins import registry_with
from payload_ir.schema.registry import Registry


def run_command(words: Sequence[str]) -> int:
    """Returns the exit status."""
    style, watch = "text", Watch()
    try:
        arguments = parse_arguments(make_parser(), words)
        style = arguments.diagnostics_format
        check_report_paths(arguments)
        watch = _watch_for(arguments)
        registry = registry_with(arguments.plugin)
        Job(arguments, registry, Watch(), read_source)  # which reads the pass flags
        check_usage(arguments)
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
