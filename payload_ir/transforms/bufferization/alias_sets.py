"""Sets of tensors that may share a buffer, with the accesses to each."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from payload_ir.ir.graph import Use, Value
from payload_ir.transforms.bufferization.conflicts import Conflict, Race
from payload_ir.transforms.bufferization.range_index import RangeIndex


class AliasSet:
    def __init__(self, members: Iterable[Value] = ()) -> None:
        self.members = deque(members)
        self.reads = RangeIndex[Use]()
        """Each with the range of ops over which the contents that it reads must survive."""
        self.writes = RangeIndex[Use]()
        """The writes that stay in place."""
        self.is_read = False
        """True also if all that is read is undefined, so that `reads` is empty."""
        self.read_only: Value | None = None
        self.race: Race | None = None
        """A race among its writes, which is a conflict only if something reads the buffer."""
        self.conflict: Conflict | None = None
        """A conflict within the set, which only operands that must stay in place can cause."""

    def merged(self, other: AliasSet) -> tuple[AliasSet, Iterable[Value]]:
        """The larger set, now with the members of both, this one's first; and the members that moved."""
        if len(self.members) >= len(other.members):
            kept, moved = self, other
            kept.members.extend(moved.members)
        else:
            kept, moved = other, self
            kept.members.extendleft(reversed(moved.members))
        kept.reads, kept.writes = self.reads.merged(other.reads), self.writes.merged(other.writes)
        kept.is_read = self.is_read or other.is_read
        kept.read_only = self.read_only or other.read_only
        kept.race = self.race or other.race
        kept.conflict = self.conflict or other.conflict
        return kept, moved.members
