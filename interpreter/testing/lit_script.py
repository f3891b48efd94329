"""The RUN lines of a file, as lit reads them and substitutes in them."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from lit import ShCommands, ShUtil, Test, TestRunner

_PLACE, _UNKNOWN = "\ue000", "\ue001"
"""Private characters. One stands around the number of a path, the other for a `%` that nothing has replaced."""

_LONGER_NAME = r"%(?=[sSp][A-Za-z_]|t[A-Za-z])"
"""lit would take `%shlibext` for `%s` and a suffix."""
_LEFT_OVER = r"%(?=[A-Za-z_/:{(])(?!\{readfile:)"
_NEAR_MISS = re.compile(r"//\s*((?:RUN|(?:RE)?DEFINE|REQUIRES|UNSUPPORTED|XFAIL)(?:[-_][A-Z0-9_-]+| +):)")
_STATEFUL = frozenset(["cd", "pushd", "popd", "export", "umask", "ulimit"])


class ScriptError(Exception):
    """The file can't be run as it is written."""


class RunLine(NamedTuple):
    number: int
    text: str
    tree: Any
    """One of lit's `Pipeline` or `Seq`."""


class LitScript(NamedTuple):
    lines: list[RunLine]
    is_expected_to_fail: bool
    shares_state: bool
    """Whether a line may need what an earlier one has left, such as the file `%t`."""


@cache
def llvm_filecheck() -> str | None:
    return shutil.which("FileCheck") or shutil.which("FileCheck-22")


def read_script(path: Path, scratch: Path) -> LitScript:
    """`%t` lies in the folder `scratch`. Raises ScriptError."""
    config = SimpleNamespace(substitutions=[], available_features=set(), limit_to_features=set())
    test = Test.Test(Test.TestSuite("", str(path.parent), str(scratch), config), (path.name,), config)
    if odd := _NEAR_MISS.search(path.read_text(encoding="utf-8", errors="replace")):
        raise ScriptError(f"unknown directive '{odd[1]}'")
    directives = TestRunner.parseIntegratedTestScript(test, require_script=False)
    if isinstance(directives, Test.Result):
        advice = "; features need lit and its configuration" * (directives.code is Test.UNSUPPORTED)
        raise ScriptError(directives.output + advice)
    substitutions = TestRunner.getDefaultSubstitutions(test, str(scratch), str(scratch / path.name))
    substitutions.append((r"(?<![\w./=-])FileCheck(?![\w./-])", llvm_filecheck() or "filecheck"))
    lines = list(_run_lines(directives, substitutions))
    if directives and not lines:
        raise ScriptError("no RUN line has a command")
    shares_state = any(
        str(scratch) in line.text or any(str(command.args[0]) in _STATEFUL for command in commands_in(line.tree))
        for line in lines
    )
    return LitScript(lines, test.isExpectedToFail(), shares_state)


def _run_lines(directives: list[Any], substitutions: list[tuple[str, str]]) -> Iterator[RunLine]:
    """Paths go in once a line has been split into words, so that they may hold spaces and quotes."""
    places = [(pattern, f"{_PLACE}{number}{_PLACE}") for number, (pattern, _) in enumerate(substitutions)]

    def with_paths(text: str) -> str:
        return re.sub(rf"{_PLACE}(\d+){_PLACE}", lambda place: substitutions[int(place[1])][1], text)

    try:
        texts = TestRunner.applySubstitutions(directives, [(_LONGER_NAME, _UNKNOWN), *places, (_LEFT_OVER, _UNKNOWN)])
    except ValueError as problem:
        raise ScriptError(str(problem)) from None
    numbers = [each.start_line_number for each in directives if isinstance(each, TestRunner.CommandDirective)]
    for number, text in zip(numbers, texts, strict=True):
        command = re.sub(TestRunner.kPdbgRegex, r"\2", text.replace(_UNKNOWN, "%", 1)).strip()  # lit's own %dbg(...)
        if unknown := re.search(rf"{_UNKNOWN}(\{{.*?\}}|\S?[\w-]*)", command):
            raise ScriptError(f"line {number}: unknown substitution '%{unknown[1]}'; write %% for a percent sign")
        if command:
            try:
                tree = ShUtil.ShParser(command, pipefail=True).parse()
            except Exception:  # it fails in several ways, and lit catches them all too
                raise ScriptError(f"line {number}: cannot read the command {with_paths(command)}") from None
            _edit_words(tree, with_paths)
            yield RunLine(number, with_paths(command), tree)


def commands_in(tree: Any) -> list[Any]:
    return commands_in(tree.lhs) + commands_in(tree.rhs) if isinstance(tree, ShCommands.Seq) else list(tree.commands)


def _edit_words(tree: Any, edit: Callable[[str], str]) -> None:
    def edited(word: Any) -> Any:
        return edit(word) if isinstance(word, str) else ShCommands.GlobItem(edit(word.pattern))

    for command in commands_in(tree):
        command.args = list(map(edited, command.args))
        command.redirects = [(operator, edited(target)) for operator, target in command.redirects]
