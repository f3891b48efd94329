"""Finds planned buffers that overlap while both are alive.

Each planned buffer is a `tenant` of its arena, with cells of its own. A write to one evicts those that overlap it,
whose cells become flawed. That is harmless for a dead buffer. For a live one, the flaw is reported where it matters.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable
from operator import attrgetter

from payload_ir.execution.machine.buffers import Allocation

ELEMENT_AS_PLANNED = "memory_plan.element"
"""A run in doubles notes here the type by which a planned view takes up bytes."""


class Arena:
    def __init__(self) -> None:
        self.tenants: dict[Hashable, Allocation] = {}
        self._residents: list[Allocation] = []
        """Those that were the last to write to any of their bytes, by address. They do not overlap."""
        self._divided: set[Allocation] = set()

    def is_resident(self, tenant: Allocation) -> bool:
        return tenant in self._residents[self._overlapping(tenant)]

    def claim(self, tenant: Allocation, flaw: Callable[[], int]) -> None:
        """To be called before each write. Evicts the tenants that overlap this one."""
        if not tenant.cells.flags.writeable:
            tenant.cells = tenant.cells.copy()
        overlapping = self._overlapping(tenant)
        if tenant.size and tenant not in self._divided and tenant not in (others := self._residents[overlapping]):
            for other in others:
                other.spoil(flaw())
            self._residents[overlapping] = [tenant]

    def divide(self, tenant: Allocation) -> None:
        """Marks a tenant as the arena of a callee. From now on, only the tenants inside it count."""
        if self.is_resident(tenant):
            self._residents.remove(tenant)
        self._divided.add(tenant)

    def _overlapping(self, tenant: Allocation) -> slice:
        first = bisect_right(self._residents, tenant.shift, key=lambda other: other.shift + other.size)
        return slice(first, bisect_left(self._residents, tenant.shift + tenant.size, key=attrgetter("shift")))
