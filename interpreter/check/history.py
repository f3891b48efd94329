"""The states that the payload went through, kept as edits rather than as copies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from interpreter.core.engine import Engine, StepObserver
from payload_ir.dialects import func
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.location import UNKNOWN, Location
from payload_ir.rewriting.events import Edit, Event, PassFinished, PassStarted, Undone
from payload_ir.rewriting.listeners import Listener
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import qualified_name
from transform_ops.schema import TransformOp

_DEALLOCATING_OP = "transform.bufferization.buffer_deallocation"
_DEALLOCATING_PASSES = ("buffer-deallocation", "buffer-deallocation-pipeline", "ownership-based-buffer-deallocation")


class Step(NamedTuple):
    """A transform op as it ran once, or a pass."""

    name: str
    location: Location = UNKNOWN
    inside: tuple[TransformOp, ...] = ()
    """The steps that were running it, innermost first."""
    is_pass: bool = False
    number: int | None = None
    """Transform ops and passes are counted from 1 as they start."""

    def __str__(self) -> str:
        return f"the pass '{self.name}'" if self.is_pass else f"'{self.name}'"


class State(NamedTuple):
    """The payload after a step that changed it."""

    step: Step
    edit_count: int
    deallocated: frozenset[str]
    """The functions in which leaks count."""


class History(Listener, StepObserver):
    """Listens to a rewriter and observes an engine. What is rolled back leaves no trace here."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.states = [State(Step("the original"), 0, frozenset())]
        self._rewriter = rewriter
        self._edits: list[Edit] = []
        self._undone: list[tuple[Edit, Edit]] = []
        """Each edit that was travelled back over, with its inverse, last edit first."""
        self._running: list[tuple[TransformOp, int]] = []
        self._started = 0
        rewriter.attach(self)

    def on_event(self, event: Event) -> None:
        if isinstance(event, Edit):
            self._edits.append(event)
        elif isinstance(event, Undone):
            if self._edits and self._edits[-1] == event.edit:  # an interrupt may have kept it from being announced
                self._edits.pop()
        elif isinstance(event, PassStarted):
            self._started += 1
        elif isinstance(event, PassFinished):
            step = self._current_step() if self._running else Step(event.name, is_pass=True, number=self._started)
            self._mark(step, event.op.walk(func.Func) if event.name in _DEALLOCATING_PASSES else ())

    def step_started(self, op: TransformOp, engine: Engine) -> None:
        if self._running:
            self._mark(self._current_step())
        self._started += 1
        self._running.append((op, self._started))

    def step_finished(self, op: TransformOp, engine: Engine, failure: DiagnosticError | None) -> None:
        self._mark(self._current_step(), engine[op.results[0]] if op.name == _DEALLOCATING_OP else ())
        self._running.pop()

    def _current_step(self) -> Step:
        (op, number), *outer = reversed(self._running)
        return Step(op.name, op.location, tuple(each for each, _ in outer), number=number)

    def _mark(self, step: Step, deallocated: Iterable[Operation] = ()) -> None:
        last = self.states[-1]
        names = set(map(qualified_name, deallocated)) - last.deallocated
        if names or last.edit_count != len(self._edits):
            self._rewriter.on_roll_back(partial(self.states.__delitem__, slice(len(self.states), None)))
            self.states.append(State(step, len(self._edits), last.deallocated | names if names else last.deallocated))

    def bookmark(self) -> Callable[[], None]:
        """Gives a function that forgets all that happens from now on, also a step that an interrupt cut short."""
        edits, running = len(self._edits), len(self._running)

        def forget() -> None:
            del self._edits[edits:], self._running[running:]

        return forget

    @contextmanager
    def travelling(self) -> Iterator[None]:
        """Allows `visit`, and puts the payload back in its last state afterwards. No listener hears of it."""
        end = len(self._edits)
        try:
            yield
        finally:
            self._move_to(end)

    def visit(self, state: State) -> None:
        self._move_to(state.edit_count)

    def _move_to(self, edit_count: int) -> None:
        while len(self._edits) > edit_count:
            edit = self._edits.pop()
            self._undone.append((edit, edit.inverse()))
            edit.undo()
        while len(self._edits) < edit_count:
            edit, inverse = self._undone.pop()
            inverse.undo()
            self._edits.append(edit)
