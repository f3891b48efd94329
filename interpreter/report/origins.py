"""Numbers the ops of a payload, and knows for each which step created it and what it replaced."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from interpreter.records import as_text
from interpreter.report.places import Places
from interpreter.report.trace import PayloadOp
from payload_ir.ir.graph import Operation
from payload_ir.ir.location import UNKNOWN, Location
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.events import Event, OpErased, OpInserted, ReplacingOp, ReplacingValue
from payload_ir.schema import Loop
from payload_ir.schema.symbols import symbol_name


class _Birth(NamedTuple):
    step: int | None = None
    made_for: int | None = None


class Origins:
    """An op gets a number when it is first shown, so those that a step both creates and erases get none."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self.records: list[PayloadOp] = []
        self.numbers: dict[Operation, int] = {}
        self._births: dict[Operation, _Birth] = {}
        self._latest_alike: dict[tuple[str, Location], int] = {}
        # The rest is since the last `settle`.
        self._products: dict[Operation, list[Operation]] = defaultdict(list)
        self._successors: dict[Operation, list[Operation]] = {}
        self._inserted: dict[Operation, None] = {}
        self._erased: list[Operation] = []

    def number_of(self, op: Operation) -> int:
        if op not in self.numbers:
            self.numbers[op] = self._latest_alike[op.name, op.location] = len(self.records)
            birth = self._births.get(op, _Birth())
            symbol = next(filter(None, map(symbol_name, (op, *op.ancestors()))), None)
            self.records.append(
                PayloadOp(
                    name=as_text(op.name),
                    location=self._places.place(op.location),
                    function=symbol and as_text(symbol),
                    created_by=birth.step,
                    made_for=birth.made_for,
                    is_loop=isinstance(op, Loop),
                )
            )
        return self.numbers[op]

    def note(self, event: Event, step: int | None) -> None:
        match event:
            case OpInserted(op, place):
                self._note_insertion(op, place, step)
            case OpErased(op):
                self._erased += op.walk()
            case ReplacingOp(op, values, by):
                self._successors[op] = [by] if by else [value.producer for value in values if value.producer]
            case ReplacingValue(old, new) if old.producer and new.producer:
                self._successors.setdefault(old.producer, [new.producer])

    def _note_insertion(self, op: Operation, place: Operation | None, step: int | None) -> None:
        if place is None or (place in self.numbers and place is op.parent):
            made_for = None  # the start or the end of a block says nothing of the purpose
        else:
            made_for = self._births[place].made_for if place in self._inserted else self.numbers.get(place)
            self._products[place].append(op)
        for member in op.walk():
            # An op with a location of its own is a clone, and says more about itself than its place does.
            is_clone = member.location is not UNKNOWN and (place is None or member.location != place.location)
            model = self._latest_alike.get((member.name, member.location), made_for) if is_clone else made_for
            self._inserted[member], self._births[member] = None, _Birth(step, model)

    def settle(self) -> None:
        """Links the ops that are gone since the last call to those that stand in their place."""
        made_for: dict[int | None, list[Operation]] = defaultdict(list)
        namesakes: dict[tuple[str, Location], list[Operation]] = defaultdict(list)
        for op in self._inserted:
            if not op.erased and op in self.numbers:
                made_for[self._births[op].made_for].append(op)
                namesakes[op.name, op.location].append(op)
        for op in self._erased:
            if op.erased and (number := self.numbers.get(op)) is not None:
                for heir in self._heirs(op, made_for[number], namesakes[op.name, op.location]):
                    if number not in (replaces := self.records[heir].replaces):
                        replaces.append(number)
        self._successors, self._products, self._inserted, self._erased = {}, defaultdict(list), {}, []

    def _heirs(self, op: Operation, made_for_it: list[Operation], namesakes: list[Operation]) -> list[int]:
        """Those that took over its uses, and its clones. Or else the last op made for it, or its one namesake."""
        clones = [new for new in made_for_it if new.name == op.name]
        sure = self.shown([*self._survivors([op], self._successors), *clones])
        return sure or self.shown(made_for_it[-1:] or (namesakes if len(namesakes) == 1 else ()))

    def outcome_of(self, ops: Iterable[Operation]) -> list[Operation]:
        """The ops themselves or, for those that were rewritten since the last `settle`, what was made for them."""
        return self._survivors(ops, self._products)

    @staticmethod
    def _survivors(ops: Iterable[Operation], following: Mapping[Operation, list[Operation]]) -> list[Operation]:
        reached = reachable_from(ops, lambda op: following.get(op, ()) if op.erased else ())
        return [op for op in reached if not op.erased]

    def shown(self, ops: Iterable[Operation]) -> list[int]:
        return [self.numbers[op] for op in ops if op in self.numbers]
