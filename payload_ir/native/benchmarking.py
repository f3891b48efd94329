"""How much faster a function has become."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from payload_ir.execution.equivalence.settings import Function
from payload_ir.execution.machine.cells import Array
from payload_ir.ir.graph import Operation
from payload_ir.native.backend import require_llvm
from payload_ir.native.flops import FlopCounter
from payload_ir.native.inputs import arguments_for, generate_inputs, restore
from payload_ir.native.isolation import DEFAULT_TIME_LIMIT, Limited, run_in_child
from payload_ir.native.kernel import jit
from payload_ir.native.preparation import find_definition
from payload_ir.native.timing import Contender, Timing, time_interleaved


class Benchmark(NamedTuple):
    name: str
    before: Timing
    after: Timing
    flops: int
    """Of one call of the function as it was, so that padding and recomputation earn nothing."""

    @property
    def speedup(self) -> float:
        return self.before.median / self.after.median

    def gflops(self, timing: Timing) -> float:
        """Billions of operations a second."""
        return self.flops / timing.median / 1e9

    def __str__(self) -> str:
        def row(label: str, timing: Timing) -> str:
            rate = f"{self.gflops(timing):8.2f} GFLOP/s" if self.flops else ""
            return f"  {label:9}{timing!s:18}{rate}  ({len(timing.samples)} samples)"

        rows = row("before", self.before), row("after", self.after), f"  speed-up {self.speedup:.2f}x"
        return "\n".join([f"@{self.name}", *rows])


def contender(
    module: Operation, name: str, inputs: Sequence[Array], threads: int | None = None, like: Function | None = None
) -> Contender:
    """The compiled function, on its own copies of the inputs. `like` tells their types where it is already lowered."""
    function = find_definition(module, name)
    arguments = arguments_for(function, inputs, like)
    pristine = [argument.copy() for argument in arguments]
    return Contender(partial(jit(module, name, threads=threads), *arguments), partial(restore, arguments, pristine))


def benchmark(
    before: Operation,
    after: Operation,
    name: str,
    inputs: Sequence[Array] | None = None,
    *,
    threads: int | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    seconds_each: float = 0.5,
) -> Benchmark:
    """Compiles and times a function of two modules, in a child process. `time_limit` is for each call.

    Raises DiagnosticError, also for a crash, a failed assertion and the time limit.
    """
    require_llvm()
    original, function = find_definition(before, name), find_definition(after, name)
    values = generate_inputs(original) if inputs is None else inputs

    def measure(limited: Limited) -> Benchmark:
        contenders = [contender(module, name, values, threads, original) for module in (before, after)]
        counter = FlopCounter(before, name)
        with limited():
            flops = counter.count(arguments_for(original, values))
        old, new = time_interleaved(contenders, seconds_each, limited)
        return Benchmark(name.removeprefix("@"), old, new, flops)

    return run_in_child(measure, time_limit, location=function.location).result()
