"""Numbers the ops of a payload, and knows for each which step created it and what it replaced."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from interpreter.records import as_text
from interpreter.report.places import Places
from interpreter.report.trace import PayloadOp
from payload_ir.analysis.aliasing import reachable_from
from payload_ir.ir.graph import Operation
from payload_ir.ir.location import UNKNOWN, Location
from payload_ir.rewriting.events import Event, OpErased, OpInserted, ReplacingOp, ReplacingValue
from payload_ir.schema import Loop
from payload_ir.schema.symbols import symbol_name


class Origins:
    """An op gets a number when it is first shown, so those that a step both creates and erases get none."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self.records: list[PayloadOp] = []
        self.numbers: dict[Operation, int] = {}
        self._creators: dict[Operation, int | None] = {}
        self._successors: dict[Operation, list[Operation]] = {}
        self._inserted: list[Operation] = []
        self._erased: list[Operation] = []

    def number_of(self, op: Operation) -> int:
        if op not in self.numbers:
            self.numbers[op] = len(self.records)
            symbol = next(filter(None, map(symbol_name, (op, *op.ancestors()))), None)
            self.records.append(
                PayloadOp(
                    name=as_text(op.name),
                    location=self._places.place(op.location),
                    function=symbol and as_text(symbol),
                    created_by=self._creators.get(op),
                    is_loop=isinstance(op, Loop),
                )
            )
        return self.numbers[op]

    def note(self, event: Event, step: int | None) -> None:
        match event:
            case OpInserted(op):
                self._inserted += (members := op.walk())
                self._creators.update(dict.fromkeys(members, step))
            case OpErased(op):
                self._erased += op.walk()
            case ReplacingOp(op, values, by):
                self._successors[op] = [by] if by else [value.producer for value in values if value.producer]
            case ReplacingValue(old, new) if old.producer and new.producer:
                self._successors.setdefault(old.producer, [new.producer])

    def settle(self) -> None:
        """Links the ops that are gone since the last call to those that stand in their place."""
        gone = [op for op in dict.fromkeys(self._erased) if op.erased and op in self.numbers]
        namesakes: dict[tuple[str, Location], list[Operation]] = defaultdict(list)
        for op in self._inserted if gone else ():
            if not op.erased and op.location is not UNKNOWN:
                namesakes[op.name, op.location].append(op)
        for op in gone:
            # A clone takes over no uses, but it has the name and the location of its model.
            for heir in self.shown(self.survivors([op])) or self.shown(namesakes.get((op.name, op.location), ())):
                if self.numbers[op] not in (replaces := self.records[heir].replaces):
                    replaces.append(self.numbers[op])
        self._successors, self._inserted, self._erased = {}, [], []

    def survivors(self, ops: Iterable[Operation]) -> list[Operation]:
        """The ops themselves or, for those that were replaced since the last `settle`, what they have become."""
        reached = reachable_from(ops, lambda op: self._successors.get(op, ()) if op.erased else ())
        return [op for op in reached if not op.erased]

    def shown(self, ops: Iterable[Operation]) -> list[int]:
        return [self.numbers[op] for op in ops if op in self.numbers]
