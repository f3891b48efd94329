"""DMA transfers, which are in flight from their start until the wait on their tag."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from payload_ir.execution.machine.buffers import Allocation, Positions
from payload_ir.execution.machine.faults import FaultKind, Site, Trap
from payload_ir.execution.machine.races import Touch
from payload_ir.ir.location import Location


class Footprint(NamedTuple):
    allocation: Allocation
    positions: Positions

    def overlaps(self, other: Footprint) -> bool:
        return self.allocation is other.allocation and bool(np.isin(self.positions, other.positions).any())


class Transfer(NamedTuple):
    source: Footprint
    target: Footprint
    tag: Footprint
    start: Location

    @property
    def site(self) -> Site:
        return Site("the transfer starts here, and nothing has waited for it", self.start)

    def check_access(self, accessed: Footprint, how: Touch) -> None:
        """The elements may move at any time, so the source can only be read, and the target can't be touched."""
        if accessed.overlaps(self.target):
            raise Trap(FaultKind.RACE, f"this {how.value} the target of a DMA that is in flight", self.site)
        if how is not Touch.READ and accessed.overlaps(self.source):
            raise Trap(FaultKind.RACE, f"this {how.value} the source of a DMA that is in flight", self.site)

    def check_release(self, allocation: Allocation) -> None:
        for role, footprint in (("source", self.source), ("target", self.target), ("tag", self.tag)):
            if footprint.allocation.whole is allocation:
                message = f"the {role} of a DMA that is in flight ends its life here"
                raise Trap(FaultKind.USE_AFTER_FREE, message, self.site, *allocation.history)
