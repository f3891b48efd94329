"""Counts, at compile time, what keeps each buffer alive, so that it is freed when the count reaches zero."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from payload_ir.ir.graph import Value


class Holdings:
    """The roots that a region is responsible for at one point.

    A root is held while it is live, pinned, or lends to another that is held. Roots that are not members belong to
    an enclosing region, and are passed over.
    """

    def __init__(
        self, lenders: Mapping[Value, Sequence[Value]], members: Iterable[Value] = (), live: Iterable[Value] = ()
    ) -> None:
        self._lenders = lenders
        self._counts = dict.fromkeys(members, 0)
        self.pin(live)
        self.pin([lender for member in self._counts for lender in lenders[member]])

    def copy(self) -> Holdings:
        copy = Holdings(self._lenders)
        copy._counts = self._counts.copy()
        return copy

    def __iter__(self) -> Iterator[Value]:
        return iter(self._counts)

    def __contains__(self, root: Value) -> bool:
        return root in self._counts

    def add(self, root: Value) -> None:
        """Takes in a root that was just defined, and is live."""
        self._counts[root] = 1
        self.pin(self._lenders[root])

    def pin(self, roots: Iterable[Value]) -> None:
        for root in roots:
            if root in self._counts:
                self._counts[root] += 1

    def drop(self, roots: Iterable[Value]) -> list[Value]:
        """Ends the life or a pin of each root, and gives up all that are no longer held as a result."""
        released, pending = [], list(roots)
        while pending:
            if (root := pending.pop()) in self._counts:
                self._counts[root] -= 1
                if not self._counts[root]:
                    del self._counts[root]
                    released.append(root)
                    pending += self._lenders[root]
        return released

    def sweep(self) -> list[Value]:
        """Gives up the members that nothing held to begin with."""
        idle = [root for root, count in self._counts.items() if not count]
        self.pin(idle)
        return self.drop(idle)
