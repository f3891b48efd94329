"""What a second worker gains on a search for memory, next to what a second, independent process gains."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.tables import print_header, print_row

SCRIPT = """
!op = !transform.any_op
!size = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %rows = transform.tune.knob<"rows"> options = [4, 5, 6, 7, 8, 9, 10] -> !size
    %columns = transform.tune.knob<"columns"> options = [8, 9, 10, 11, 12, 14, 16] -> !size
    %square = transform.structured.match ops{["linalg.square"]} in %root : (!op) -> !op
    %sum = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    %tile, %tiles = transform.structured.tile_using_forall %sum tile_sizes [%rows, %columns]
        : (!op, !size, !size) -> (!op, !op)
    transform.tune.alternatives<"fuse"> {
      transform.yield
    }, {
      %fused, %loop = transform.structured.fuse_into_containing_op %square into %tiles : (!op, !op) -> (!op, !op)
      transform.yield
    }
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.fold_tensor_empty } : !op
    %module = transform.bufferization.one_shot_bufferize %root {bufferize_function_boundaries = true} : (!op) -> !op
    %g = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    %freed = transform.bufferization.buffer_deallocation %g : (!op) -> !op
    transform.yield
  }
}"""


def payload(size: int) -> str:
    """The squares need a buffer: a whole one, or one for a tile if they are fused."""
    t = f"tensor<{size}x{size}xf32>"
    return f"""func.func @f(%a: {t}, %b: {t}, %out: {t}) -> {t} {{
      %empty = tensor.empty() : {t}
      %squares = linalg.square ins(%a : {t}) outs(%empty : {t}) -> {t}
      %sum = linalg.add ins(%squares, %b : {t}, {t}) outs(%out : {t}) -> {t}
      return %sum : {t}
    }}"""


def seconds_side_by_side(commands: Sequence[Sequence[str]]) -> float:
    start, environment = perf_counter(), os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    running = [subprocess.Popen(it, stdout=DEVNULL, stderr=PIPE, text=True, env=environment) for it in commands]
    for process in running:
        _, complaints = process.communicate()
        if process.returncode:
            sys.exit(complaints)
    return perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tuning", description=__doc__)
    parser.add_argument("--trials", type=int, default=40, help="of each search (default: 40)")
    parser.add_argument("--size", type=int, default=128, help="of the square payload (default: 128)")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, "payload.mlir")).write_text(payload(options.size) + SCRIPT, encoding="utf-8")
        search = [sys.executable, "-m", "interpreter", str(path), "--tune=f", "--tune-objective=peak-memory"]
        seconds_side_by_side([[*search, "--tune-trials=1"]])  # fills the caches of bytecode and of grammar tables
        one, two = ([*search, f"--tune-trials={options.trials}", f"--tune-workers={count}"] for count in (1, 2))
        alone, shared, independent = map(seconds_side_by_side, ([one], [two], [one, one]))
    gain, possible = alone / shared, 2 * alone / independent
    print_header("searches", "workers of each", "time", "gain")
    print_row(1, 1, f"{alone:.1f} s", "")
    print_row(1, 2, f"{shared:.1f} s", f"{gain:.2f}x")
    print_row(2, 1, f"{independent:.1f} s", f"{possible:.2f}x")
    print(f"\nTwo workers gain {gain / possible:.2f}x as much as two independent processes.")


if __name__ == "__main__":
    main()
