"""The child process, the order of timed calls, and the count of operations."""

import os

import numpy as np
import pytest

from payload_ir import DiagnosticError
from payload_ir.native import Contender, Crash, Timing, run_in_child, time_interleaved, timing
from payload_ir.native.flops import FlopCounter
from tests.support.functions import MATMUL, module_of


def test_a_child_gives_its_value_and_its_output_and_changes_nothing_here():
    numbers = [1]
    outcome = run_in_child(lambda _: numbers.append(2) or print("hello", end="") or numbers)
    assert (outcome.result(), outcome.printed, numbers) == ([1, 2], "hello", [1])


def test_a_child_that_dies_or_raises_gives_an_error():
    with pytest.raises(Crash, match="SIGABRT: last words"):
        run_in_child(lambda _: os.write(2, b"last words\n") and os.abort()).result()
    with pytest.raises(Crash, match="ended the process with status 0"):
        run_in_child(lambda _: os._exit(0)).result()
    with pytest.raises(DiagnosticError, match="internal error: ZeroDivisionError"):
        run_in_child(lambda _: 1 / 0).result()


def test_contenders_take_turns_and_resets_are_not_timed(monkeypatch):
    clock, calls = [0.0], []
    monkeypatch.setattr(timing, "perf_counter", lambda: clock[0])

    def taking(seconds, name=""):
        def call():
            clock[0] += seconds
            calls.append(name)

        return call

    slow, quick = time_interleaved([Contender(taking(2, "s")), Contender(taking(1 / 8, "q"), taking(5))], 0.75)
    assert (slow.samples, quick.samples) == ([2] * 3, [1 / 8] * 6)
    assert "".join(calls) == "s" + "qq" + "qq" + "sqq" * 2


def test_a_timing_shows_its_median_and_spread():
    assert str(Timing([0.001, 0.0018, 0.002, 0.0022, 0.5])) == "2 ms ± 10.0%"


def test_operations_are_counted_at_the_sizes_of_the_call():
    counter = FlopCounter(module_of(MATMUL[0], f"{MATMUL[1]}\nreturn %r : tensor<?x?xf32>"), "f")
    assert counter.count([np.ones(shape, np.float32) for shape in ((3, 5), (5, 7), (3, 7))]) == 2 * 3 * 5 * 7
