"""The speed of compiled code next to MLIR's and numpy's, and what compiling and calling cost."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.tables import print_header, print_row
from interpreter import apply
from payload_ir import Module, jit, parse
from payload_ir.execution.machine.cells import Array
from payload_ir.native import Contender, time_interleaved
from payload_ir.native.inputs import arguments_for, generate_inputs
from payload_ir.native.preparation import find_definition
from payload_ir.native.timing import print_seconds

_SCHEDULES = Path(__file__).with_name("schedules.mlir")
_MLIR_LOWERING = (
    "--buffer-deallocation-pipeline --convert-bufferization-to-memref --convert-linalg-to-loops --scf-forall-to-for "
    "--convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm "
    "--convert-to-llvm --reconcile-unrealized-casts"
)
_NUMPY_MATMUL = """
import sys, timeit, numpy
a = numpy.ones((int(sys.argv[1]),) * 2, numpy.float32)
print(min(timeit.repeat(lambda: a @ a, number=1, repeat=30)))"""


class Case(NamedTuple):
    name: str
    """Also that of its schedule."""
    size: int
    text: str
    by_numpy: Callable[..., Array]


def matmul(size: int) -> Case:
    t = f"tensor<{size}x{size}xf32>"
    text = f"""func.func private @f(%a: {t}, %b: {t}, %c: {t}) -> {t} {{
      %r = linalg.matmul ins(%a, %b : {t}, {t}) outs(%c : {t}) -> {t}
      return %r : {t}
    }}"""
    return Case("matmul", size, text, lambda a, b, c: c + a @ b)


def leaky_relu(size: int) -> Case:
    t, same = f"tensor<{size}x{size}xf32>", "affine_map<(i, j) -> (i, j)>"
    text = f"""func.func private @f(%a: {t}, %out: {t}) -> {t} {{
      %slope = arith.constant 0.125 : f32
      %r = linalg.generic {{indexing_maps = [{same}, {same}], iterator_types = ["parallel", "parallel"]}}
          ins(%a : {t}) outs(%out : {t}) {{
      ^bb0(%x: f32, %unused: f32):
        %scaled = arith.mulf %x, %slope : f32
        %y = arith.maxnumf %x, %scaled : f32
        linalg.yield %y : f32
      }} -> {t}
      return %r : {t}
    }}"""
    return Case("leaky_relu", size, text, lambda a, _: np.maximum(a, a * np.float32(0.125)))


def scheduled(case: Case) -> Module:
    apply(module := parse(case.text), _SCHEDULES, entry_point=case.name)
    return module


def _lowered_by_mlir(case: Case, mlir_opt: str) -> Module:
    """It then goes through the same LLVM, so that a ratio measures the transforms and the lowering alone."""
    script = [f"--transform-preload-library=transform-library-paths={_SCHEDULES}"]
    script += [f"--transform-interpreter=entry-point={case.name}", "--drop-equivalent-buffer-results"]
    return parse(subprocess.check_output([mlir_opt, *script, *_MLIR_LOWERING.split()], input=case.text, text=True))


def _arguments(case: Case) -> list[Array]:
    function = find_definition(parse(case.text), "f")
    return arguments_for(function, generate_inputs(function))


def _checked(kernel: Callable[..., object], case: Case) -> Callable[[], object]:
    """The call to time. Each kernel leaves its result in its last argument."""
    arguments = _arguments(case)
    expected = case.by_numpy(*arguments)
    kernel(*arguments)
    np.testing.assert_allclose(arguments[-1], expected, rtol=1e-5)
    return partial(kernel, *arguments)


def _best_seconds(calls: Sequence[Callable[[], object]], seconds_each: float) -> list[float]:
    return [timing.best for timing in time_interleaved([Contender(call) for call in calls], seconds_each)]


def compare(case: Case, mlir_opt: str | None, seconds_each: float = 1) -> None:
    start = time.process_time()
    kernel = jit(scheduled(case), "f", threads=1)
    compiling = time.process_time() - start
    calls: list[Callable[[], object]] = [_checked(kernel, case), partial(case.by_numpy, *_arguments(case))]
    if mlir_opt:
        calls.append(_checked(jit(_lowered_by_mlir(case, mlir_opt), "f"), case))
    ours, *rivals = _best_seconds(calls, seconds_each)
    ratios = [f"{theirs / ours:.2f}x" for theirs in rivals]
    print_row(f"{case.name} {case.size}", f"{compiling:.1f} s", print_seconds(ours), *ratios, *[""] * (not mlir_opt))


def _second_thread(size: int) -> None:
    def by_numpy(threads: int) -> float:
        environment = os.environ | {"OPENBLAS_NUM_THREADS": str(threads)}
        return float(subprocess.check_output([sys.executable, "-c", _NUMPY_MATMUL, str(size)], env=environment))

    case = matmul(size)
    module = scheduled(case)
    one, two = _best_seconds([_checked(jit(module, "f", threads=count), case) for count in (1, 2)], 1.5)
    ours, theirs = one / two, by_numpy(1) / by_numpy(2)
    print_header("gain from a second thread", "transform-opt", "numpy", "ratio")
    print_row(f"matmul {size}", f"{ours:.2f}x", f"{theirs:.2f}x", f"{ours / theirs:.2f}")


def _overhead() -> None:
    case = matmul(1)
    arguments = _arguments(case)
    m = "memref<1x1xf32>"
    in_place = parse(f"func.func @f(%a: {m}, %b: {m}, %c: {m}) {{ return }}")
    calls = [partial(jit(module, "f"), *arguments) for module in (in_place, parse(case.text))]
    *ours, theirs = _best_seconds([*calls, partial(case.by_numpy, *arguments)], 0.2)
    print_header("a call with three arrays", "time", "over that of c + a @ b in numpy")
    for label, seconds in zip(("memrefs", "tensors, and a new result"), ours, strict=True):
        print_row(label, print_seconds(seconds), f"{seconds / theirs:.1f}x")


def main() -> None:
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":  # numpy has read it already
        os.execve(sys.executable, sys.orig_argv, os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    print_header("on one thread", "applied and compiled in", "time", "speed over numpy's", "speed over MLIR's")
    for case in matmul(512), leaky_relu(256):
        compare(case, shutil.which("mlir-opt-22"))
    _second_thread(1024)
    _overhead()


if __name__ == "__main__":
    main()
