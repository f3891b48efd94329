"""What a program prints. Numbers stay numbers until they are shown, so that they can be compared with a tolerance."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan
from typing import NamedTuple

from payload_ir.analysis.evaluation.integers import signed
from payload_ir.execution.machine.cells import Cells, scalar_at
from payload_ir.ir.elements import NumberType
from payload_ir.ir.location import Location
from payload_ir.ir.types import FloatType, IntegerType


class Printed(NamedTuple):
    """A number, and the op that printed it."""

    type: NumberType
    scalar: int
    location: Location

    def __str__(self) -> str:
        """As MLIR's runtime prints it."""
        if self.scalar < 0:
            return "?"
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


def tokens_of(cells: Cells, type: NumberType, location: Location, brackets: tuple[str, str]) -> Iterator[Token]:
    if not cells.ndim:
        yield Printed(type, scalar_at(cells), location)
        return
    yield brackets[0]
    for at in range(len(cells)):
        if at:
            yield ", "
        yield from tokens_of(cells[at, ...], type, location, brackets)
    yield brackets[1]
