"""mlir-opt's `--mlir-print-ir-*` and `--mlir-timing`, in its formats, on standard error."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from interpreter.cli.arguments import Arguments
from interpreter.cli.pass_titles import title_of
from interpreter.cli.printing import print_ir
from payload_ir import Operation
from payload_ir.rewriting.events import Event, PassFinished, PassStarted
from payload_ir.rewriting.listeners import Listener
from payload_ir.rewriting.rewriter import Rewriter

_RULE = f"==={'-' * 73}==="


class Instrumentation(Listener):
    """Follows the passes of the command line. A pass that another one or a script runs counts as part of that."""

    def __init__(self, arguments: Arguments) -> None:
        self._arguments = arguments
        self._root: Operation | None = None
        self._running: list[PassStarted] = []
        self._text_before: str | None = None
        self._started = self._last_lap = perf_counter()
        self._seconds: dict[tuple[str, ...], float] = defaultdict(float)
        """By the rows of the table that lead to it."""

    def follow(self, root: Operation, rewriter: Rewriter) -> None:
        """The input has been read. A listener costs time at each edit, so it listens only if a flag needs it."""
        self._root, arguments = root, self._arguments
        self._lap("Parser")
        dumps_all = arguments.mlir_print_ir_before_all or arguments.mlir_print_ir_after_all
        if dumps_all or arguments.mlir_print_ir_before or arguments.mlir_print_ir_after or arguments.mlir_timing:
            rewriter.attach(self)

    def on_event(self, event: Event) -> None:
        if isinstance(event, PassStarted):
            self._running.append(event)
            if len(self._running) == 1:
                self._before(event)
        elif isinstance(event, PassFinished):
            started = PassStarted(*event)
            while self._running.pop() != started:  # a pass inside it that failed never announced its end
                pass
            if not self._running:
                self._after(started)

    @contextmanager
    def printing(self) -> Iterator[None]:
        self._last_lap = perf_counter()
        yield
        self._lap("Output")

    def stopped(self) -> None:
        if self._running:
            self._after(self._running[0], failed=True)
        if self._arguments.mlir_timing:
            print(*self._timing_report(), sep="\n", file=sys.stderr)

    def _before(self, started: PassStarted) -> None:
        arguments = self._arguments
        if arguments.mlir_print_ir_before_all or started.name in arguments.mlir_print_ir_before:
            _dump(f"Before {title_of(started.name)} ({started.name})", self._print(started.op))
        if arguments.mlir_print_ir_after_change and self._dumps_after(started.name):
            self._text_before = self._print(started.op)
        self._last_lap = perf_counter()

    def _after(self, started: PassStarted, *, failed: bool = False) -> None:
        name, op = started
        self._lap(*([] if op is self._root else [f"'{op.name}' Pipeline"]), title_of(name))
        if self._dumps_after(name) and ((text := self._print(op)) != self._text_before or failed):
            _dump(f"After {title_of(name)}{' Failed' * failed} ({name})", text)

    def _dumps_after(self, name: str) -> bool:
        return self._arguments.mlir_print_ir_after_all or name in self._arguments.mlir_print_ir_after

    def _print(self, op: Operation) -> str:
        return print_ir(op, self._arguments, as_file=op is self._root)

    def _lap(self, *rows: str) -> None:
        seconds = perf_counter() - self._last_lap
        for depth in range(len(rows)):
            self._seconds[rows[: depth + 1]] += seconds

    def _timing_report(self) -> Iterator[str]:
        total = perf_counter() - self._started
        rest = total - sum(seconds for rows, seconds in self._seconds.items() if len(rows) == 1)
        yield from (_RULE, f"{' ' * 25}... Execution time report ...", _RULE)
        yield f"  Total Execution Time: {total:.4f} seconds\n\n  ----Wall Time----  ----Name----"
        order = list(self._seconds)
        tree = sorted(self._seconds.items(), key=lambda entry: order.index(entry[0][:1]))
        for rows, seconds in (*tree, (("Rest",), rest), (("Total",), total)):
            yield f"  {seconds:8.4f} ({seconds / total:6.1%})  {'  ' * (len(rows) - 1)}{rows[-1]}"


def _dump(heading: str, text: str) -> None:
    sys.stderr.write(f"// -----// IR Dump {heading} //----- //\n{text}\n\n")
