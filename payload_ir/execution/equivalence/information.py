"""How much the results of a run tell. A NaN, an infinity or an undefined element hides what went into it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from payload_ir.execution.machine.cells import Array, CellType, cells_of_scalars, decode, encode, float_type_of
from payload_ir.execution.machine.outcome import Contents, Ending
from payload_ir.execution.machine.printing import Printed, Token


class Information(NamedTuple):
    elements: int = 0
    """In results, globals and the output, and in the arguments where the run has changed them."""
    telling: int = 0
    """Those that are defined and finite."""
    spoilt: float = 0.0
    """The largest share of one result that is NaN, infinite or poison, which other numbers may remedy."""

    @property
    def is_blind(self) -> bool:
        return self.elements > 0 and not self.telling


def information_in(ending: Ending, output: Sequence[Token], arguments: Sequence[Array]) -> Information:
    total = Information()
    for number, cells in _results(ending, output, arguments):
        is_defined = cells["flaw"] == 0
        is_telling = is_defined & np.isfinite(decode(cells["bits"], number)) if float_type_of(number) else is_defined
        if spoilt := cells.size - (telling := np.count_nonzero(is_telling)):
            spoilt -= np.count_nonzero(~is_defined & ~np.isin(cells["flaw"], ending.poisons))
        share = spoilt / (spoilt + telling) if spoilt else 0.0
        total = Information(total.elements + cells.size, total.telling + int(telling), max(total.spoilt, float(share)))
    return total


def _results(ending: Ending, output: Sequence[Token], arguments: Sequence[Array]) -> Iterator[Contents]:
    yield from ending.results
    yield from ending.globals.values()
    for position, (number, cells) in ending.buffers.items():
        yield Contents(number, cells[(cells["bits"] != encode(arguments[position], number)) | (cells["flaw"] != 0)])
    printed: dict[CellType, list[int]] = {}
    for token in output:
        if isinstance(token, Printed):
            printed.setdefault(token.type, []).append(token.scalar)
    yield from (Contents(number, cells_of_scalars(number, scalars)) for number, scalars in printed.items())
