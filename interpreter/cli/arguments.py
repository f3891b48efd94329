"""The command line's options, in our spellings and mlir-opt's."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NoReturn

from interpreter.cli.files import SPLIT_MARKER, read_source
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.rewriting.passes import BOOLEANS, read_integer

_EXAMPLES = """\
With no pass flag, the script runs: the one given by --transform, or the one inside the input.
With pass flags, exactly those run, in order. Any flag may start with one dash or two.

examples:
  transform-opt payload.mlir --transform schedule.mlir -o out.mlir
  transform-opt payload.mlir --transform schedule.mlir --check --run main
  transform-opt payload.mlir --transform schedule.mlir --benchmark matmul
  transform-opt payload.mlir --transform schedule.mlir --tune matmul --tune-output best.mlir
  transform-opt payload.mlir --buffer-loop-hoisting --buffer-deallocation
  transform-opt payload.mlir --one-shot-bufferize="bufferize-function-boundaries" --canonicalize
  transform-opt payload.mlir --pass-pipeline="builtin.module(func.func(cse))"
  transform-opt test.mlir --split-input-file --verify-diagnostics

exit status: 0 on success, 1 for errors in the input, 2 for errors in the command line"""


class Arguments(argparse.Namespace):
    input: str
    output: str
    transform: str | None
    transform_entry_point: str | None
    transform_library: list[str]
    knob: list[str]
    pass_flags: list[str]
    """Each as `name` or `name=options`."""
    list_passes: bool
    lint: bool
    explain_copies: bool
    explain_memory: bool
    debug_patterns: bool
    check: bool
    check_strict: bool
    check_trials: int | None
    check_tolerance: float | None
    run: str | None
    inputs: str | None
    seed: int | None
    max_steps: int | None
    max_memory: int | None
    native: bool
    benchmark: str | None
    emit: Literal["llvm-ir", "asm", "object"] | None
    threads: int | None
    time_limit: float | None
    tune: str | None
    tune_trials: int | None
    tune_objective: str | None
    tune_output: str | None
    tune_study: str | None
    tune_scheduler: str | None
    tune_workers: int | None
    tune_timeout: float | None
    report: str | None
    trace: str | None
    print_steps: bool
    timing: bool
    plugin: list[str]
    options: str | None
    diagnostics_format: str
    split_input_file: bool
    split_marker: str
    output_split_marker: str
    no_implicit_module: bool
    verify_roundtrip: bool
    verify_diagnostics: bool
    only_expected: bool
    """Whether diagnostics that no comment expects are let pass."""
    allow_unregistered_dialect: bool
    emit_bytecode: bool
    emit_bytecode_version: int | None
    mlir_print_op_generic: bool
    mlir_print_local_scope: bool
    mlir_print_debuginfo: bool
    mlir_elide_elementsattrs_if_larger: int | None
    mlir_elide_resource_strings_if_larger: int | None
    mlir_print_ir_before: list[str]
    mlir_print_ir_before_all: bool
    mlir_print_ir_after: list[str]
    mlir_print_ir_after_all: bool
    mlir_print_ir_after_change: bool
    mlir_timing: bool


class _Version(argparse.Action):
    """Looks the version up only when asked, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        print(f"transform-opt {version('transform-opt')}")
        parser.exit()


def _at_least(minimum: float, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not kind(text) >= minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}, but is {text}")
        return kind(text)

    return number


def _names(text: str) -> list[str]:
    return text.split(",")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="transform-opt",
        usage="%(prog)s [FILE] [--transform SCRIPT] [--PASS[=OPTIONS] ...] [-o FILE] [options]",
        description="Applies an MLIR transform script, or passes, to a payload and prints the result.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    natural, positive = _at_least(0, read_integer), _at_least(1, read_integer)
    parser.add_argument("input", nargs="?", default="-", metavar="FILE", help="the payload; - is standard input")
    parser.add_argument("-o", dest="output", default="-", metavar="FILE", help="written only if the run succeeds")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")

    add = parser.add_argument_group("scripts and passes").add_argument
    add("--transform", metavar="SCRIPT", help="the file that holds the script")
    add("--transform-entry-point", metavar="NAME", help="the named sequence to start at (__transform_main)")
    add("--transform-library", metavar="PATH", action="append", default=[], help="named sequences: a file or a folder")
    add("--knob", metavar="NAME=VALUE", action="append", default=[], help="make a choice that the script leaves open")
    add("-p", "--pass-pipeline", metavar="PIPELINE", help="passes in mlir-opt's nested notation")
    add("--plugin", metavar="FILE.py", action="append", default=[], help="your own ops, patterns and passes")
    add("--options", metavar="FILE.json", help="take options from a file; the command line takes precedence")
    add("--explain-copies", action="store_true", help="remark on each copy that bufferization inserts, with its cause")
    add("--explain-memory", action="store_true", help="remark on each arena's size, and on each buffer left unplanned")
    add("--debug-patterns", action="store_true", help="show each pattern that is tried, and why it did not match")
    add("--lint", action="store_true", help="check the script, with or without a payload, and print no IR")
    add("--list-passes", action="store_true", help="show the passes and their options, and exit")

    add = parser.add_argument_group("running the payload").add_argument
    add("--check", action="store_true", help="run each function before and after, and fail if it behaves differently")
    add("--check-strict", action="store_true", help="like --check, but a function that is not checked fails too")
    add("--check-trials", metavar="N", type=positive, help="the most inputs for each function")
    add("--check-tolerance", metavar="X", type=_at_least(0, float), help="for floats, in place of a run in doubles")
    add("--run", metavar="NAME", help="run this function at the end, and print its output in place of the IR")
    add("--inputs", metavar="FILE.npz", help="the arguments for --run or --benchmark, or else they are generated")
    add("--seed", metavar="N", type=natural, help="for generated arguments (0)")
    add("--max-steps", metavar="N", type=positive, help="the bound on each run (10 million)")
    add("--max-memory", metavar="BYTES", type=positive, help="the bound on each run (256 MiB)")

    add = parser.add_argument_group('compiling for this CPU (pip install "transform-opt[native]")').add_argument
    add("--native", action="store_true", help="have --run compile the function, in place of the reference machine")
    add("--benchmark", metavar="NAME", help="time this function before and after, and print that in place of the IR")
    add("--emit", choices=("llvm-ir", "asm", "object"), help="compile the result, and write this in place of the IR")
    add("--threads", metavar="N", type=positive, help="for the outermost parallel loops (one for each CPU)")
    add("--time-limit", metavar="SECONDS", type=_at_least(0.001, float), help="for each call of compiled code (30)")

    add = parser.add_argument_group('tuning (pip install "transform-opt[tune]")').add_argument
    add("--tune", metavar="NAME", help="search for the choices that serve this function best, and apply them")
    add("--tune-trials", metavar="N", type=positive, help="the most candidates to try (40)")
    add("--tune-objective", choices=("time", "peak-memory", "allocations", "copied-bytes"), help="to minimize (time)")
    add("--tune-output", metavar="FILE", help="write the script with the best choices selected")
    add("--tune-study", metavar="FILE", help="keep each trial in this SQLite file, and go on from those in it")
    add("--tune-scheduler", metavar="ADDRESS", help="use this Dask cluster, in place of a local one")
    add("--tune-workers", metavar="N", type=positive, help="of the local cluster (one for each CPU)")
    add("--tune-timeout", metavar="SECONDS", type=_at_least(0.001, float), help="to build or check a candidate (120)")

    add = parser.add_argument_group("seeing what happened").add_argument
    add("--report", metavar="FILE.html", help="write a page that shows each step, also if the run fails")
    add("--trace", metavar="FILE.json", help="write the data of that page")
    add("--print-steps", action="store_true", help="show each step's diff on standard error")
    add("--timing", action="store_true", help="show where the time went, on standard error")
    add("--mlir-timing", action="store_true", help="the same for each pass, in mlir-opt's format")
    for when in "before", "after":
        flag, what = f"--mlir-print-ir-{when}", f"show the IR on standard error {when}"
        add(flag, metavar="PASS,...", type=_names, action="extend", default=[], help=f"{what} these passes")
        add(f"{flag}-all", action="store_true", help=f"{what} each pass")
    add("--mlir-print-ir-after-change", action="store_true", help="of the IR after passes, show only what has changed")

    add = parser.add_argument_group("reading and printing").add_argument
    add("--no-implicit-module", action="store_true", help="the input is one op of any kind, and gets no module")
    add("--allow-unregistered-dialect", action="store_true", help="carry generic ops of unknown dialects through")
    add("--emit-bytecode", action="store_true", help="write the result as MLIR bytecode")
    add("--emit-bytecode-version", metavar="N", type=int, choices=range(7), help="for an older reader (6)")
    add("--mlir-print-op-generic", action="store_true", help="print every op in generic form")
    add("--mlir-print-local-scope", action="store_true", help="print attributes in place, without aliases")
    add("--diagnostics-format", choices=("text", "json"), default="text", help="json prints one object a line")
    add("--mlir-print-debuginfo", action="store_true", help="print locations")
    add("--mlir-elide-elementsattrs-if-larger", metavar="N", type=natural, help="leave out constants of more elements")
    add("--mlir-elide-resource-strings-if-larger", metavar="N", type=natural, help="leave out blobs of more characters")

    add = parser.add_argument_group("testing").add_argument
    add("--verify-each", "--mlir-disable-threading", action="store_true", help="always so; accepted for RUN lines")
    add("--split-input-file", action="store_true", help="treat the parts between '// -----' or =MARKER separately")
    add("--output-split-marker", metavar="MARKER", default=SPLIT_MARKER, help="the line between their outputs")
    add("--verify-roundtrip", action="store_true", help="check that the input reads back from its text and bytecode")
    add(
        "--verify-diagnostics", action="store_true", help="compare with expected-* comments; =only-expected allows more"
    )
    return parser


def _meant(flags: Iterable[str], options: Iterable[str]) -> Iterable[str]:
    return filter(None, (did_you_mean(f"--{flag}", [f"--{option}" for option in options]) for flag in flags))


def parse_arguments(parser: argparse.ArgumentParser, words: Sequence[str]) -> Arguments:
    """Any flag that is not an option of the parser is taken to name a pass."""
    options = {flag.lstrip("-"): action for action in parser._actions for flag in action.option_strings}
    known: list[str] = []
    pass_flags: list[str] = []
    only_expected, split_marker = False, SPLIT_MARKER
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.lstrip("-").partition("=")
        if word == "--":
            known += [word, *remaining]
        elif not word.startswith("-") or word == "-":
            known.append(word)
        elif name in ("p", "pass-pipeline"):
            pass_flags.append(f"pass-pipeline={value if equals else next(remaining, '')}")
        elif name == "verify-diagnostics" and value in ("all", "only-expected"):
            known.append("--verify-diagnostics")
            only_expected = value == "only-expected"
        elif name == "split-input-file" and value.lower() not in BOOLEANS:
            known.append("--split-input-file")
            split_marker = value
        elif name not in options:
            pass_flags.append(word.lstrip("-"))
        elif options[name].nargs != 0 or value.lower() not in BOOLEANS:
            known.append(options[name].option_strings[-1] + equals + value)
        elif BOOLEANS[value.lower()]:
            known.append(options[name].option_strings[-1])
    arguments, surplus = parser.parse_known_args(known, Arguments())
    if surplus:  # perhaps the value of a misspelt option
        parser.error("; ".join([f"unrecognized arguments: {' '.join(surplus)}", *_meant(pass_flags, options)]))
    if arguments.options is not None:
        from interpreter.records import RunOptions

        stored = RunOptions.read(read_source(arguments.options))
        arguments = parser.parse_args(known, Arguments(**stored.model_dump(exclude={"passes"})))
        pass_flags = pass_flags or [flag.lstrip("-") for flag in stored.passes]
    if malformed := [knob for knob in arguments.knob if "=" not in knob]:
        parser.error(f"--knob takes NAME=VALUE, but got '{malformed[0]}'")
    arguments.check |= arguments.check_strict
    arguments.pass_flags, arguments.only_expected = pass_flags, only_expected
    arguments.split_marker = split_marker
    return arguments
