"""Times memory planning on functions with many buffers, and with ten times as many."""

from __future__ import annotations

import argparse
import random
import time
from collections.abc import Callable, Iterator

import interpreter
import payload_ir
from benchmarks.tables import print_header, print_row
from benchmarks.workloads import PLAN_MEMORY

_GROWTH = 10


def _lifetimes(size: int, lifetime: Callable[[random.Random], int]) -> Iterator[str]:
    """Buffers of many sizes. Each is read and freed after some more have been allocated."""
    generator = random.Random(0)
    ends: dict[int, list[str]] = {}
    for number in range(size):
        type = f"memref<{generator.randrange(1, 4096)}xf32>"
        yield f"%b{number} = memref.alloc() {{alignment = 64}} : {type}\nmemref.store %x, %b{number}[%i] : {type}\n"
        end = f"%x{number} = memref.load %b{number}[%i] : {type}\nmemref.dealloc %b{number} : {type}\n"
        ends.setdefault(min(number + lifetime(generator), size - 1), []).append(end)
        yield from ends.pop(number, ())


def layers(size: int) -> Iterator[str]:
    return _lifetimes(size, lambda generator: generator.randint(1, 8))


def long_lived(size: int) -> Iterator[str]:
    return _lifetimes(size, lambda generator: generator.randrange(size))


def all_alive(size: int) -> Iterator[str]:
    return _lifetimes(size, lambda _: size)


_STATE = "memref<16xf32>"


def _stages(size: int, stage: Callable[[int], str]) -> Iterator[str]:
    yield f"%s0 = memref.alloc() : {_STATE}\n"
    yield from (f"%s{number + 1} = {stage(number)}\n" for number in range(size - 1))


def _renewed(old: str) -> str:
    return (
        f"%new = memref.alloc() : {_STATE}\nmemref.copy {old}, %new : {_STATE} to {_STATE}\nscf.yield %new : {_STATE}"
    )


def joins(size: int) -> Iterator[str]:
    return _stages(
        size, lambda n: f"scf.if %c -> {_STATE} {{{_renewed(f'%s{n}')}}} else {{scf.yield %s{n} : {_STATE}}}"
    )


def loops(size: int) -> Iterator[str]:
    header = "scf.for %k = %i to %n step %n iter_args(%old = %s{})"
    return _stages(size, lambda n: f"{header.format(n)} -> {_STATE} {{{_renewed('%old')}}}")


SHAPES = layers, long_lived, all_alive, joins, loops


def function_of(shape: Callable[[int], Iterator[str]], size: int) -> str:
    return f"func.func @f(%x: f32, %i: index, %n: index, %c: i1) {{\n{''.join(shape(size))}return\n}}"


def seconds_to_plan(text: str, repeats: int) -> float:
    """The least CPU time of the script, without reading and printing."""
    original, script = payload_ir.parse(text), payload_ir.parse(PLAN_MEMORY)
    times = []
    for _ in range(repeats):
        module, start = original.clone(), time.process_time()
        interpreter.apply(module, script)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.planning", description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="the smaller number of buffers (default: 1000)")
    parser.add_argument("--repeats", type=int, default=3, help="the runs of each (default: 3)")
    options = parser.parse_args()
    sizes = options.size, options.size * _GROWTH
    print_header("shape", *(f"{size:,} buffers" for size in sizes), "time grows")
    for shape in SHAPES:
        small, large = (seconds_to_plan(function_of(shape, size), options.repeats) for size in sizes)
        print_row(shape.__name__.replace("_", " "), f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}x")


if __name__ == "__main__":
    main()
