"""Runs `.mlir` files as tests, by their `// RUN:` lines. Opt in with `pytest -p interpreter.pytest_plugin`."""

from __future__ import annotations

from pathlib import Path

import pytest

from interpreter.api.applying import TransformError
from interpreter.api.session import Handle
from interpreter.testing.collection import MlirFile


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
