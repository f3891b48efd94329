"""Numbers the ops of a payload, and knows for each which step created it and what it replaced."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from interpreter.records import as_text
from interpreter.report.places import Places
from interpreter.report.trace import PayloadOp, UndoneReplacement
from payload_ir.ir.graph import Operation
from payload_ir.ir.location import UNKNOWN, Location
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.events import Cloned, Event, OpErased, OpInserted, ReplacingOp, ReplacingValue, Undone
from payload_ir.schema import Loop
from payload_ir.schema.symbols import symbol_name


class _Birth(NamedTuple):
    step: int | None = None
    made_for: int | None = None
    is_clone: bool = False


class Origins:
    """An op gets a number when it is first shown, so those that a step both creates and erases get none."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self.records: list[PayloadOp] = []
        self.numbers: dict[Operation, int] = {}
        self._births: dict[Operation, _Birth] = {}
        self.undone_replacements: list[UndoneReplacement] = []
        self._alike: dict[tuple[str, Location], list[Operation]] = defaultdict(list)
        self._undone: set[Operation] = set()
        """The ops whose creation was rolled back."""
        self._deaths: dict[Operation, tuple[int, list[int]]] = {}
        """The moment at which each erased op was gone, and its heirs."""
        # The rest is since the last `settle`.
        self._products: dict[Operation, list[Operation]] = defaultdict(list)
        self._successors: dict[Operation, list[Operation]] = {}
        self._inserted: dict[Operation, None] = {}
        self._originals: dict[Operation, Operation] = {}
        self._erased: list[Operation] = []
        self._restored: list[Operation] = []

    def number_of(self, op: Operation) -> int:
        if op not in self.numbers:
            self.numbers[op] = len(self.records)
            self._alike[op.name, op.location].append(op)
            birth = self._births.get(op, _Birth())
            symbol = next(filter(None, map(symbol_name, (op, *op.ancestors()))), None)
            self.records.append(
                PayloadOp(
                    name=as_text(op.name),
                    location=self._places.place(op.location),
                    function=symbol and as_text(symbol),
                    created_by=birth.step,
                    made_for=birth.made_for,
                    is_clone=birth.is_clone or None,
                    is_loop=isinstance(op, Loop),
                )
            )
        return self.numbers[op]

    def note(self, event: Event, step: int | None) -> None:
        match event:
            case OpInserted(op, place):
                self._note_insertion(op, place, step)
            case Cloned(original, copy):
                self._originals.update(zip(copy.walk(), original.walk(), strict=True))
            case OpErased(op):
                self._erased += op.walk()
            case Undone(OpInserted(op)):
                self._undone.update(op.walk())
            case Undone(OpErased(op)):
                self._restored += op.walk()
                self._successors.pop(op, None)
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
            self._births[member] = self._birth_of(member, place, _Birth(step, made_for))
            self._inserted[member] = None

    def _birth_of(self, op: Operation, place: Operation | None, by_place: _Birth) -> _Birth:
        """A clone says more about itself than its place does. So does an op that brings its own location."""
        if (original := self._originals.pop(op, None)) is not None:
            if original in self.numbers:
                return _Birth(by_place.step, self.numbers[original], is_clone=True)
            return self._births.get(original, by_place)
        if op.location is not UNKNOWN and (place is None or op.location != place.location):
            for model in reversed(self._alike.get((op.name, op.location), ())):
                if model not in self._undone:
                    return _Birth(by_place.step, self.numbers[model])
        return by_place

    def settle(self, moment: int) -> None:
        """Links the ops that are gone since the last call to those that stand in their place."""
        for op in filter(self._deaths.__contains__, self._restored):
            since, heirs = self._deaths.pop(op)
            for heir in heirs:
                self.records[heir].replaces.remove(old := self.numbers[op])
                self.undone_replacements.append(UndoneReplacement(since=since, until=moment, old=old, new=heir))
        made_for: dict[int | None, list[Operation]] = defaultdict(list)
        namesakes: dict[tuple[str, Location], list[Operation]] = defaultdict(list)
        for op in self._inserted:
            if not op.erased and op in self.numbers:
                made_for[self._births[op].made_for].append(op)
                namesakes[op.name, op.location].append(op)
        for op in self._erased:
            if op.erased and op not in self._deaths and (number := self.numbers.get(op)) is not None:
                heirs = [] if op in self._undone else self._heirs(op, made_for[number], namesakes[op.name, op.location])
                self._deaths[op] = moment, heirs
                for heir in heirs:
                    self.records[heir].replaces.append(number)
        self._successors, self._products, self._inserted = {}, defaultdict(list), {}
        self._erased, self._restored = [], []

    def _heirs(self, op: Operation, made_for_it: list[Operation], namesakes: list[Operation]) -> list[int]:
        """Those that took over its uses, and its clones. Or else the last op made for it, or its one namesake."""
        clones = [new for new in made_for_it if new.name == op.name]
        sure = self.shown(dict.fromkeys([*self._survivors([op], self._successors), *clones]))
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
