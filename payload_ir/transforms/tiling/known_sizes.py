"""The sizes that tiled ops required to be equal.

A matmul's rows are as many as those of its init. Its loops count up to one of the two sizes, and once the op is gone
nothing in the IR says that they cover the other as well. Fusion needs to know, or it must keep each producer twice.
"""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.footprints import KnownSize
from payload_ir.ir.graph import Block
from payload_ir.schema import Loop


class KnownSizes:
    """What holds wherever the outermost loop of a tiled op is reached."""

    def __init__(self) -> None:
        # By body, which a loop hands on when it is rebuilt with other results.
        self._by_body: dict[Block, Sequence[KnownSize]] = {}

    def record(self, loop: Loop, known_sizes: Sequence[KnownSize]) -> None:
        self._by_body[loop.regions[0].entry] = [*self.at(loop), *known_sizes]

    def at(self, loop: Loop) -> Sequence[KnownSize]:
        return self._by_body.get(loop.regions[0].entry, ())
