"""The arguments that a run reads from a file, and the results that it prints."""

from __future__ import annotations

import io
import re
import sys
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from payload_ir import DiagnosticError
from payload_ir.execution.machine.cells import Array

_NUMBERED = re.compile(r"(?:arr_|arg)(\d+)")


def print_run(printed: str, results: Sequence[Array]) -> str:
    """What the function printed, and then each result on a line."""
    lines = [printed.removesuffix("\n")] if printed else []
    return "".join(f"{line}\n" for line in (*lines, *map(_print, results)))


def _print(array: Array) -> str:
    """A question mark stands for what is undefined."""
    if np.ma.is_masked(array):
        array = np.where(np.ma.getmaskarray(array), "?", np.ma.getdata(array).astype(object))
    texts = np.array([str(item).lower() for item in array.ravel()], object).reshape(array.shape)
    return np.array2string(texts, sys.maxsize, separator=", ", threshold=sys.maxsize, formatter={"all": str})


def read_arrays(path: str) -> list[Array]:
    """In the order of their numbers if they are all named like `arr_0` or `arg0`, and otherwise as they are stored."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(Path(path).read_bytes())) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
    except OSError as error:
        raise DiagnosticError(f"cannot read '{path}': {error.strerror or error}") from None
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise DiagnosticError(f"cannot read '{path}' as a .npz file: {error}").advise(
            "write it with numpy.savez(path, first_argument, second_argument, ...)"
        ) from None
    numbers = {name: int(match[1]) for name in arrays if (match := _NUMBERED.fullmatch(name))}
    return [
        arrays[name] for name in (sorted(numbers, key=numbers.__getitem__) if len(numbers) == len(arrays) else arrays)
    ]
