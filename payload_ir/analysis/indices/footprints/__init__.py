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
from payload_ir.analysis.indices.footprints.neighbours import Neighbours, Whereabouts
from payload_ir.analysis.indices.footprints.places import Places, place_of
from payload_ir.analysis.indices.footprints.sweeps import KnownSize, Sweep

__all__ = [
    "Access",
    "KnownSize",
    "Meetings",
    "Neighbours",
    "Places",
    "Sweep",
    "Whereabouts",
    "are_disjoint",
    "is_transfer_beside",
    "place_of",
    "transfers_are_disjoint",
    "views_are_disjoint",
]
