"""Which elements of a tensor or a buffer an access touches, and whether two accesses can touch the same one.

A footprint is a `Slice`. Whether two values are the same buffer at all is for alias analysis to say.
"""

from payload_ir.analysis.indices.footprints.disjointness import (
    are_disjoint,
    is_transfer_beside,
    transfers_are_disjoint,
    views_are_disjoint,
)
from payload_ir.analysis.indices.footprints.meetings import Access, Meetings
from payload_ir.analysis.indices.footprints.neighbours import Locator, Neighbours, Whereabouts
from payload_ir.analysis.indices.footprints.places import slices_near
from payload_ir.analysis.indices.footprints.sweeps import KnownSize, Sweep

__all__ = [
    "Access",
    "KnownSize",
    "Locator",
    "Meetings",
    "Neighbours",
    "Sweep",
    "Whereabouts",
    "are_disjoint",
    "is_transfer_beside",
    "slices_near",
    "transfers_are_disjoint",
    "views_are_disjoint",
]
