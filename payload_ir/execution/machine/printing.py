"""What a program prints. Numbers stay numbers until they are shown, so that they can be compared with a tolerance."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from payload_ir.analysis.evaluation.integers import signed
from payload_ir.analysis.evaluation.table import split_bits
from payload_ir.execution.machine.cells import Cells, CellType, number_of, scalar_at
from payload_ir.ir.location import Location
from payload_ir.ir.types import ComplexType, FloatType, IntegerType, i8

PUNCTUATION = {"printNewline": "\n", "printComma": ", ", "printOpen": "( ", "printClose": " )"}
"""What these functions of the runtime print."""


class Printed(NamedTuple):
    """A number, and the op that printed it."""

    type: CellType
    scalar: int
    location: Location

    def __str__(self) -> str:
        """As MLIR's runtime prints it."""
        if self.scalar < 0:
            return "?"
        if isinstance(self.type, ComplexType):
            part = number_of(self.type.element)
            return "({},{})".format(
                *(Printed(part, bits, self.location) for bits in split_bits(self.scalar, self.type))
            )
        if isinstance(self.type, FloatType):
            number = self.type.format.decode(self.scalar)
            return "-nan" if isnan(number) and self.scalar & self.type.format.sign_bit else f"{number:g}"
        is_signed = isinstance(self.type, IntegerType) and self.type.signedness != "u" and self.type.width > 1
        return str(signed(self.type.width, self.scalar) if is_signed else self.scalar)


class Incidental(NamedTuple):
    """Text that a transform is free to change, such as the address and the strides of a buffer."""

    text: str

    def __str__(self) -> str:
        return self.text


Token = str | Printed | Incidental


def tokens_of(cells: Cells, type: CellType, location: Location, brackets: tuple[str, str]) -> Iterator[Token]:
    if not cells.ndim:
        yield Printed(type, scalar_at(cells), location)
        return
    yield brackets[0]
    for at in range(len(cells)):
        if at:
            yield ", "
        yield from tokens_of(cells[at, ...], type, location, brackets)
    yield brackets[1]


def memref_header(
    is_ranked: bool, address: int, offset: int, shape: Sequence[int], strides: Sequence[int]
) -> list[Token]:
    """What the runtime's `printMemref` functions start with."""
    return [
        "Memref base@ = " if is_ranked else "Unranked Memref base@ = ",
        Incidental(f"{address:#x}"),
        f" rank = {len(shape)} offset = ",
        Incidental(str(offset)),
        f" sizes = {list(shape)} strides = ",
        Incidental(str(list(strides))),
    ]


def memref_data(cells: Cells, type: CellType, location: Location) -> Iterator[Token]:
    """What follows the header."""
    yield " data = \n"
    yield from _rows(np.atleast_1d(cells), lambda scalar: _element(Printed(type, scalar, location)), depth=1)


def _element(number: Printed) -> Token:
    """The runtime is C++, whose streams take a byte for a character."""
    return chr(number.scalar) if number.type is i8 and number.scalar >= 0 else number


def _rows(cells: Cells, element: Callable[[int], Token], depth: int) -> Iterator[Token]:
    """Each row has a line, and all but the first item of a list are indented by its depth."""
    yield "["
    for at in range(len(cells)):
        if at:
            yield (", \n" if cells.ndim > 1 else ", ") + " " * depth
        yield from _rows(cells[at], element, depth + 1) if cells.ndim > 1 else [element(scalar_at(cells, at))]
    yield "]"
