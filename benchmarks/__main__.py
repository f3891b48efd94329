"""Runs the workloads, and prints the results as Markdown tables."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Cost, cheapest_run, seconds_to_clone_and_apply
from benchmarks.shapes import SHAPES
from benchmarks.tables import print_header, print_row
from benchmarks.workloads import HOIST_AND_FREE, WORKLOADS, Workload, functions, payload

_OURS = (sys.executable, "-m", "interpreter")
_GROWTH = 10
_ROUNDS_IN_PROCESS = 200


class Bench:
    def __init__(self, scratch: Path, repeats: int, mlir_opt: str | None, xdsl_opt: str | None) -> None:
        self._scratch = scratch
        self._repeats = repeats
        self._mlir_opt = mlir_opt
        self._xdsl_opt = xdsl_opt

    def cost(self, tool: Sequence[str], workload: Workload) -> Cost:
        path = self._scratch / f"{workload.name}.mlir"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(workload.make(workload.size))
        flags = ["--transform-interpreter"] if workload.has_script else []
        return cheapest_run([*tool, str(path), *flags], self._repeats, self._scratch)

    def compare(self, workloads: Sequence[Workload]) -> dict[Workload, Cost]:
        """Gives our own costs."""
        print_header("workload", "size", "transform-opt", "mlir-opt", "time ratio", "xdsl-opt", "time ratio")
        costs = {}
        for workload in workloads:
            self.cost(_OURS, workload._replace(size=1))  # fills the caches of bytecode and of grammar tables
            ours = costs[workload] = self.cost(_OURS, workload)
            xdsl_opt = None if workload.has_script else self._xdsl_opt
            rivals = [*self._rival(self._mlir_opt, workload, ours), *self._rival(xdsl_opt, workload, ours)]
            print_row(workload.name, workload.size, _print(ours), *rivals)
        return costs

    def _rival(self, tool: str | None, workload: Workload, ours: Cost) -> tuple[str, str]:
        if tool is None:
            return "", ""
        try:
            theirs = self.cost([tool], workload)
        except subprocess.CalledProcessError:
            return "failed", ""
        return _print(theirs), _ratio(ours.seconds, theirs.seconds)

    def grow(self, costs: dict[Workload, Cost]) -> None:
        print_header("workload", "size", "transform-opt", "time grows", "memory grows")
        for workload, small in costs.items():
            large = self.cost(_OURS, workload._replace(size=workload.size * _GROWTH))
            growth = (f"{after / before:.1f}x" for after, before in zip(large, small, strict=True))
            print_row(workload.name, workload.size * _GROWTH, _print(large), *growth)

    def grow_shapes(self, shapes: Sequence[Workload]) -> None:
        for shape in shapes:
            self.cost(_OURS, shape._replace(size=2))  # fills the caches
        self.grow({shape: self.cost(_OURS, shape) for shape in shapes})

    def embed(self) -> None:
        print_header("one small function", "in process", "mlir-opt as a process", "time ratio")
        theirs = self.cost([self._mlir_opt], Workload("small", functions, 1)).seconds if self._mlir_opt else None
        ours = seconds_to_clone_and_apply("".join(payload(1)), HOIST_AND_FREE, _ROUNDS_IN_PROCESS)
        rival = ("", "") if theirs is None else (f"{theirs * 1000:.1f} ms", _ratio(ours, theirs))
        print_row("clone, hoist, deallocate", f"{ours * 1000:.1f} ms", *rival)


def _print(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def _ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.1f}x slower" if ours > theirs else f"{theirs / ours:.1f}x faster"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = [workload.name for workload in (*WORKLOADS, *SHAPES)]
    parser.add_argument("--only", nargs="+", choices=names, metavar="NAME", help="these workloads or shapes")
    parser.add_argument("--shapes", action="store_true", help="measure how awkward shapes grow, and nothing else")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size (default: 1)")
    parser.add_argument("--repeats", type=int, default=5, help="the most runs of one command (default: 5)")
    parser.add_argument("--no-growth", action="store_true", help=f"skip the runs at {_GROWTH} times the size")
    parser.add_argument("--mlir-opt", default="mlir-opt-22", metavar="COMMAND", help="left out if not installed")
    parser.add_argument("--xdsl-opt", default="xdsl-opt", metavar="COMMAND", help="left out if not installed")
    options = parser.parse_args()
    workloads = [
        workload._replace(size=max(1, round(workload.size * options.scale)))
        for workload in (SHAPES if options.shapes else WORKLOADS)
        if options.only is None or workload.name in options.only
    ]
    with TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.repeats, shutil.which(options.mlir_opt), shutil.which(options.xdsl_opt))
        if options.shapes:
            bench.grow_shapes(workloads)
            return
        costs = bench.compare(workloads)
        if not options.no_growth:
            bench.grow(costs)
        bench.embed()


if __name__ == "__main__":
    main()
