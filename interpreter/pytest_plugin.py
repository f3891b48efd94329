"""Runs `.mlir` files as tests. Opt in with `pytest -p interpreter.pytest_plugin`.

Each `// RUN:` line is a pipeline of `transform-opt`, `FileCheck` and other commands, with `%s` for the file.
`not` before a command expects it to fail, and `2>&1` after it passes its diagnostics on.
"""

from __future__ import annotations

import io
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import pytest

from interpreter.api.applying import TransformError
from interpreter.api.session import Handle
from interpreter.cli import main

_RUN_LINE = re.compile(r"//\s*RUN:(.*)")


def assert_valid(*handles: Handle) -> None:
    """Fails the test, with the notes that say what consumed it, if a handle is not valid."""
    __tracebackhide__ = True
    for handle in handles:
        try:
            _ = handle.payload
        except TransformError as error:
            pytest.fail(f"expected a valid handle:\n{error}")


def assert_invalidated(*handles: Handle, by: str | None = None) -> None:
    """Fails the test unless each handle has been invalidated, by an op of that name if one is given."""
    __tracebackhide__ = True
    for handle in handles:
        if handle.invalidated_by is None:
            pytest.fail(f"expected an invalidated handle, but got {handle!r}")
        if by is not None and handle.invalidated_by.name not in (by, f"transform.{by}"):
            pytest.fail(f"expected the handle to be invalidated by {by}, but it was by {handle.invalidated_by!r}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> MlirFile | None:
    return MlirFile.from_parent(parent, path=file_path) if file_path.suffix == ".mlir" else None


class MlirFile(pytest.File):
    def collect(self) -> Iterator[RunLine]:
        command = ""
        for number, line in enumerate(self.path.read_text(encoding="utf-8-sig").splitlines(), 1):
            if found := _RUN_LINE.search(line):
                command += found[1].rstrip().removesuffix("\\")
                if not line.rstrip().endswith("\\"):
                    yield RunLine.from_parent(self, name=f"line {number}", command=command.strip(), line=number)
                    command = ""


class RunLine(pytest.Item):
    def __init__(self, *, command: str, line: int, **node: Any) -> None:
        super().__init__(**node)
        self._command = command
        self._line = line

    def runtest(self) -> None:
        words = [
            w.replace("%s", str(self.path)).replace("%S", str(self.path.parent)) for w in shlex.split(self._command)
        ]
        text = ""
        for is_pipe, stage in groupby(words, lambda word: word == "|"):
            if not is_pipe:
                text = _run_stage(list(stage), text)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self._command

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(pytest.fail.Exception) else super().repr_failure(excinfo)


class _Outcome(NamedTuple):
    status: int
    output: str
    errors: str


def _run_stage(words: list[str], text: str) -> str:
    should_fail, merges = words[0] == "not", words[-1] == "2>&1"
    command = words[should_fail : len(words) - merges]
    if command[0] in _IN_PROCESS:
        outcome = _call(_IN_PROCESS[command[0]], command, text)
    elif shutil.which(command[0]):
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
        outcome = _Outcome(done.returncode, done.stdout, done.stderr)
    else:
        pytest.skip(f"{command[0]} is not installed")
    if bool(outcome.status) != should_fail:
        shown = f"\nits input:\n{text}" if text else ""
        pytest.fail(f"{shlex.join(command)} exited with {outcome.status}\n{outcome.errors}{outcome.output}{shown}")
    return outcome.errors + outcome.output if merges else outcome.output


def _call(entry_point: Callable[[], int], command: list[str], text: str) -> _Outcome:
    """Runs a command in this process, which spares each test a start-up."""
    stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (text.encode(), b"", b""))
    with patch.multiple(sys, argv=command, stdin=stdin), redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            status = entry_point()
        except SystemExit as stop:
            status = int(stop.code or 0)
    stdout.seek(0)
    stderr.seek(0)
    return _Outcome(status, stdout.read(), stderr.read())


def _filecheck() -> int:
    from filecheck.matcher import Matcher
    from filecheck.options import parse_argv_options

    return int(Matcher.from_opts(parse_argv_options(sys.argv)).run())


_IN_PROCESS = {"transform-opt": main, "FileCheck": _filecheck, "filecheck": _filecheck}
