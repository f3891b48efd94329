"""Which buffers may, and which must, be parts of one allocation."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import IntFlag, auto
from typing import NamedTuple

from payload_ir.analysis.buffers.accesses import accessed, buffers_among, choices, is_buffer, viewed, without_views
from payload_ir.analysis.buffers.references import PassedReferences, passes_reference_on
from payload_ir.analysis.control_flow.junctions import ValueFlow
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Operation, UnregisteredOp, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.types import OpaqueType, element_type
from payload_ir.schema import (
    ALLOCATE,
    ALLOCATE_ON_STACK,
    Cast,
    GlobalAccess,
    SharesMemory,
)
from payload_ir.schema.functions import CallLike, FunctionLike

_MOST_ORIGINS = 16
"""Beyond this many, a buffer's origins are not listed, which keeps the analysis linear."""
_MOST_PAIRS = 400
"""Beyond this many steps back, two buffers are assumed to share an allocation."""


class Origin(IntFlag):
    """Where an allocation comes from."""

    HEAP = auto()
    STACK = auto()
    ARGUMENT = auto()
    GLOBAL = auto()
    UNKNOWN = auto()


NOWHERE = Origin(0)
OUTSIDE = Origin.ARGUMENT | Origin.GLOBAL


class Definition(NamedTuple):
    """A buffer is either memory from its own `origin`, or part of the same allocation as one of its `sources`."""

    origin: Origin
    sources: Sequence[Value] = ()


class AliasAnalysis:
    """The flow of buffers inside one op: MLIR's `AliasAnalysis` and `BufferViewFlowAnalysis`.

    It holds until values are added or replaced.

    An op that says nothing of its results may give one of the buffers that it uses, or any other memory.
    `known` overrides that for the values of which the caller knows more. A tensor or an address that is taken from
    a buffer counts as derived from it, as far as it is used directly; `references` follows it further.
    """

    def __init__(self, scope: Operation, known: Callable[[Value], Definition | None] = lambda _: None) -> None:
        self.flow = ValueFlow(scope)
        self.definitions: dict[Value, Definition] = {}
        for value in self.flow.rank:
            definition = (is_buffer(value) and known(value)) or self._definition_of(value)
            if isinstance(value.producer, CallLike) and not is_buffer(value) and (returned := known(value)):
                definition = Definition(
                    Origin.UNKNOWN, [*returned.sources, *(definition.sources if definition else ())]
                )
            if definition:
                self.definitions[value] = definition
        for outer in [source for each in self.definitions.values() for source in each.sources]:
            self.definitions.setdefault(outer, Definition(Origin.UNKNOWN))
        self._derived: dict[Value, list[Value]] = {buffer: [] for buffer in self.definitions}
        for buffer, definition in self.definitions.items():
            for source in definition.sources:
                self._derived[source].append(buffer)
        self._families = self._find_families()
        self._kinds: dict[Value, Origin] = {}
        self._sites: dict[Value, frozenset[Hashable] | None] = {}
        for buffer in self.definitions:
            self._start(buffer)
        self._propagate()
        self._bases: dict[Value, Value] = {}
        for buffer in self.definitions:
            self._find_base(buffer)

    # Queries

    @cached_property
    def references(self) -> PassedReferences:
        return PassedReferences(self)

    def sources(self, buffer: Value) -> Sequence[Value]:
        """The buffers that this one is directly taken from."""
        return self.definitions[buffer].sources if buffer in self.definitions else ()

    def derived(self, buffer: Value) -> Sequence[Value]:
        """The buffers that are directly taken from this one."""
        return self._derived.get(buffer, ())

    def downstream(self, *buffers: Value) -> Mapping[Value, None]:
        """The buffers themselves, and all that they flow into."""
        return reachable_from(buffers, self.derived)

    def upstream(self, *buffers: Value) -> Mapping[Value, None]:
        """The buffers themselves, and all that flow into them."""
        return reachable_from(buffers, self.sources)

    def origins(self, buffer: Value) -> Origin:
        """Every kind of place that the allocation may come from."""
        return self._kinds.get(self.base(buffer), Origin.UNKNOWN)

    def base(self, buffer: Value) -> Value:
        """The earliest buffer that is surely part of the same allocation. It need not be in scope."""
        if buffer not in self._bases:
            buffer = without_views(buffer)
        return self._bases.get(buffer, buffer)

    def family(self, buffer: Value) -> Value:
        """One representative for all buffers that flow connects, whichever way."""
        base = self.base(buffer)
        return self._families.get(base, base)

    def must_alias(self, left: Value, right: Value) -> bool:
        """Whether both are parts of one allocation. They need not overlap."""
        return self.base(left) is self.base(right)

    def may_alias(self, left: Value, right: Value) -> bool:
        """Whether the two could ever be parts of one allocation. Different arguments can."""
        left, right = self.base(left), self.base(right)
        one, other = self.origins(left), self.origins(right)
        if left is right or Origin.UNKNOWN in one | other:
            return True
        if Origin.ARGUMENT in one | other and one & OUTSIDE and other & OUTSIDE:
            return True
        these, those = self._sites[left], self._sites[right]
        if these is None or those is None:
            return self.family(left) is self.family(right) or Origin.GLOBAL in one & other
        return not these.isdisjoint(those)

    def may_share_heap(self, left: Value, right: Value) -> bool:
        """Whether two buffers that are in scope together can be parts of one heap allocation made inside the scope.

        This knows that the buffers of one iteration are not those of the last, and that swapping keeps two apart.
        """
        pending, seen = [(left, right)], set()
        while pending:
            pair = tuple(map(self.base, pending.pop()))
            if pair in seen or self.family(pair[0]) is not self.family(pair[1]):
                continue
            seen.add(pair)
            if all(Origin.HEAP in self.origins(each) for each in pair) and self.may_alias(*pair):
                older, newer = sorted(pair, key=self.flow.rank.__getitem__)
                if older is newer or len(seen) > _MOST_PAIRS:
                    return True
                pending += self._pairs_before(older, newer)
        return False

    def _pairs_before(self, older: Value, newer: Value) -> Iterable[tuple[Value, Value]]:
        """What the two were just before the newer one was defined."""
        one, other = self.flow.slot_of.get(older), self.flow.slot_of.get(newer)
        if (
            one
            and other
            and is_buffer(older)
            and is_buffer(newer)
            and one.junction is other.junction
            and older.block is newer.block
        ):
            return zip(self.flow.inputs(one), self.flow.inputs(other), strict=True)
        return [(older, source) for source in self.sources(newer)]

    # Construction

    def _definition_of(self, value: Value) -> Definition | None:
        if is_buffer(value):
            return self._define(value)
        sources = self._referred_to(value.producer, value) if value.producer else None
        return Definition(Origin.UNKNOWN, sources) if sources else None

    def _define(self, buffer: Value) -> Definition:
        if slot := self.flow.slot_of.get(buffer):
            return Definition(NOWHERE, self.flow.inputs(slot))
        op = buffer.producer
        if op is None:
            return _define_argument(buffer)
        if source := viewed(buffer):
            return Definition(NOWHERE, [source])
        if chosen := choices(buffer):
            return Definition(NOWHERE, chosen)
        if isinstance(op, GlobalAccess):
            return Definition(Origin.GLOBAL)
        for access, origin in (ALLOCATE, Origin.HEAP), (ALLOCATE_ON_STACK, Origin.STACK):
            if buffer in accessed(op, access):
                return Definition(origin)
        used = dict.fromkeys(each for member in op.walk() for each in member.operands if not op.contains(each))
        sources = [each for each in used if is_buffer(each) or each in self.definitions]
        return Definition(Origin.UNKNOWN, [each for each in sources if element_type(each.type) is not buffer.type])

    def _referred_to(self, op: Operation, result: Value) -> list[Value]:
        """The operands into whose memory a result that is no buffer may still lead."""
        if isinstance(op, SharesMemory):
            return list(op.operands)
        operands = [operand for operand in op.operands if operand in self.definitions]
        is_unknown = isinstance(result.type, OpaqueType) and isinstance(op, UnregisteredOp)
        if not operands or isinstance(op, Cast) or is_unknown:
            return operands
        return [operand for operand in operands if passes_reference_on(op, result) and not is_buffer(operand)]

    def _find_base(self, buffer: Value) -> None:
        bases, (origin, sources) = self._bases, self.definitions[buffer]
        behind = (source if source in bases else without_views(source) for source in sources)
        candidates = {bases.get(source, source) for source in behind} - {buffer}
        is_copy = not origin and len(candidates) == 1
        site, *others = self._sites[buffer] or [None]
        bases[buffer] = site if isinstance(site, Value) and not others else candidates.pop() if is_copy else buffer

    def _find_families(self) -> dict[Value, Value]:
        families: dict[Value, Value] = {}
        for buffer in self.definitions:
            if buffer not in families:
                related = reachable_from([buffer], lambda each: (*self.sources(each), *self._derived[each]))
                families |= dict.fromkeys(related, buffer)
        return families

    def _start(self, buffer: Value) -> None:
        kind = self._kinds[buffer] = self.definitions[buffer].origin
        self._sites[buffer] = frozenset([_site(buffer)] if kind else [])

    def _propagate(self) -> None:
        pending, queued = deque(self.definitions), set(self.definitions)
        while pending:
            queued.remove(source := pending.popleft())
            for buffer in self._derived[source]:
                if self._absorb(buffer, source) and buffer not in queued:
                    queued.add(buffer)
                    pending.append(buffer)

    def _absorb(self, buffer: Value, source: Value) -> bool:
        before = kinds, sites = self._kinds[buffer], self._sites[buffer]
        more = self._sites[source]
        sites = None if sites is None or more is None or len(sites | more) > _MOST_ORIGINS else sites | more
        after = self._kinds[buffer], self._sites[buffer] = kinds | self._kinds[source], sites
        return after != before


def _define_argument(argument: Value) -> Definition:
    block = argument.block
    assert block is not None and block.parent is not None
    if not block.is_entry:
        return Definition(Origin.UNKNOWN, [each for op, _ in block.incoming for each in buffers_among(op.operands)])
    if isinstance(block.parent, FunctionLike):
        return Definition(Origin.ARGUMENT)
    return Definition(Origin.UNKNOWN, buffers_among(block.parent.operands))


def _site(buffer: Value) -> Hashable:
    """What stands for the allocation: the name of a global, or else the buffer itself."""
    op = buffer.producer
    return op.global_name if isinstance(op, GlobalAccess) else buffer
