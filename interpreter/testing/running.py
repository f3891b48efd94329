"""Runs RUN lines in lit's shell, except for the stages at the front of a pipeline that can run in this process."""

from __future__ import annotations

import io
import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from lit import ShCommands, TestRunner

from interpreter.cli import main
from interpreter.testing.lit_script import RunLine, llvm_filecheck

_MERGE = [((">&", 2), "1")]
"""`2>&1`, as lit parses it."""


class LineFailed(Exception):
    """With what the commands printed."""


class NotInstalled(Exception):
    """With the program's name."""


def run_lines(lines: Iterable[RunLine], scratch: Path) -> None:
    """Raises LineFailed or NotInstalled."""
    environment = _environment()
    shell = TestRunner.ShellEnvironment(os.getcwd(), environment)
    for line in lines:
        try:
            is_untouched = (shell.cwd, shell.env) == (os.getcwd(), environment)
            rest, piped = _run_front(line.tree) if is_untouched else (line.tree, None)
            if rest is not None:
                _run_in_shell(rest, piped, shell, scratch)
        except LineFailed as failure:
            raise LineFailed(f"RUN at line {line.number}: {line.text}\n{failure}") from None


def _environment() -> dict[str, str]:
    """Our own scripts are found without an activated environment, and `count` and `split-file` beside FileCheck."""
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    if filecheck := llvm_filecheck():
        folders.append(str(Path(filecheck).resolve().parent))
    return {**os.environ, "PATH": os.pathsep.join(folders)}


def _run_front(tree: Any) -> tuple[Any, bytes | None]:
    """Gives what is left for the shell, and its input if anything has run."""
    if not isinstance(tree, ShCommands.Pipeline) or tree.negate:
        return tree, None
    piped = None
    for position, command in enumerate(tree.commands):
        should_fail = command.args[0] == "not"
        words = command.args[should_fail:]
        is_plain = all(isinstance(word, str) and "%{readfile:" not in word for word in words)
        entry_point = _entry_point(words[0]) if words and is_plain and command.redirects in ([], _MERGE) else None
        if entry_point is None:
            return ShCommands.Pipeline(tree.commands[position:], pipe_err=True), piped
        status, output, errors = _call(entry_point, words, piped or b"", merges=bool(command.redirects))
        if bool(status) != should_fail:
            printed = (errors + output).decode(errors="replace")
            raise LineFailed(f"{shlex.join(words)} exited with {status}\n{printed}{_shown(piped)}")
        piped = output
    return None, piped


def _entry_point(program: str) -> Callable[[], int] | None:
    if program == "filecheck" and find_spec("filecheck"):
        return _python_filecheck
    return main if program == "transform-opt" else None


def _python_filecheck() -> int:
    from filecheck.matcher import Matcher
    from filecheck.options import parse_argv_options

    return int(Matcher.from_opts(parse_argv_options(sys.argv)).run())


def _call(entry_point: Callable[[], int], words: list[str], piped: bytes, *, merges: bool) -> tuple[int, bytes, bytes]:
    """The status, the output and the errors of a command that runs in this process, which spares it a start-up."""
    buffers = io.BytesIO(piped), io.BytesIO(), io.BytesIO()
    stdin, stdout, stderr = (io.TextIOWrapper(buffer, "utf-8", write_through=True) for buffer in buffers)
    with (
        patch.multiple(sys, argv=list(words), stdin=stdin),
        redirect_stdout(stdout),
        redirect_stderr(stdout if merges else stderr),
    ):
        try:
            status = entry_point()
        except SystemExit as stop:
            status = int(stop.code or 0)
    return status, buffers[1].getvalue(), buffers[2].getvalue()


def _run_in_shell(tree: Any, piped: bytes | None, shell: Any, scratch: Path) -> None:
    if piped is not None:
        pipe = scratch / "pipe"
        pipe.write_bytes(piped)
        tree.commands[0] = ShCommands.Command(tree.commands[0].args, [(("<",), str(pipe)), *tree.commands[0].redirects])
    results: list[Any] = []
    try:
        status, _ = TestRunner.executeShCmd(tree, shell, results)
    except TestRunner.InternalShellError as error:  # lit 18 raises what later versions list
        status = 127
        results.append(TestRunner.ShellCommandResult(error.command, "", error.message, status, False))
    if not status:
        return
    missing = re.fullmatch(r"'(\w[\w.+-]*)': command not found", results[-1].stderr)
    if missing and not any(result.exitCode for result in results[:-1]):
        raise NotInstalled(missing[1])
    reports = (f"{each.command.args[0]} exited with {each.exitCode}\n{each.stderr}{each.stdout}" for each in results)
    raise LineFailed("".join(reports) + _shown(piped))


def _shown(piped: bytes | None) -> str:
    return f"\nits input:\n{piped.decode(errors='replace')}" if piped else ""
