"""A `.mlir` file as pytest's tests: one for each RUN line, or one for all where they depend on each other."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from interpreter.testing.lit_script import RunLine


class MlirFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            from interpreter.testing.lit_script import ScriptError, read_script
        except ModuleNotFoundError as missing:
            raise self.CollectError(f'{missing}: .mlir tests need pip install "transform-opt[test]"') from None

        scratch = Path(gettempdir(), f"transform-opt-{token_hex(8)}")
        try:
            script = read_script(self.path, scratch)
        except ScriptError as error:
            yield Unreadable.from_parent(self, name="directives", reason=str(error))
            return
        are_one = script.shares_state or script.is_expected_to_fail
        for lines in [script.lines] if are_one and script.lines else [[line] for line in script.lines]:
            name = f"line {lines[0].number}" if len(lines) == 1 else f"lines {lines[0].number}-{lines[-1].number}"
            item = RunLines.from_parent(self, name=name, lines=lines, scratch=scratch)
            if script.is_expected_to_fail:
                item.add_marker(pytest.mark.xfail(reason="XFAIL", strict=True))
            yield item


class _Item(pytest.Item):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(pytest.fail.Exception) else super().repr_failure(excinfo)


class Unreadable(_Item):
    """Fails as a test, since an error in collection would keep the other files from running."""

    def __init__(self, *, reason: str, **node: Any) -> None:
        super().__init__(**node)
        self._reason = reason

    def runtest(self) -> None:
        pytest.fail(f"{self.path}: {self._reason}")


class RunLines(_Item):
    def __init__(self, *, lines: Sequence[RunLine], scratch: Path, **node: Any) -> None:
        super().__init__(**node)
        self._lines = lines
        self._scratch = scratch

    def runtest(self) -> None:
        from interpreter.testing.running import LineFailed, NotInstalled, run_lines

        self._scratch.mkdir(mode=0o700)
        try:
            run_lines(self._lines, self._scratch)
        except LineFailed as failure:
            pytest.fail(str(failure))
        except NotInstalled as program:
            pytest.skip(f"{program} is not installed")
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._lines[0].number - 1, self._lines[0].text
