"""What `--report` costs for 1,000 steps on 5,000 ops. Needs Playwright and `chromium`."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.measuring import cheapest_run

_LOOPS = 1000
_KEY_PRESSES = 20
_LOOP = """
  %c{0} = arith.constant {0} : index
  scf.for %i = %c{0} to %n step %n {{
    %a = memref.alloc() : memref<8xf32>
    memref.copy %m, %a : memref<8xf32> to memref<8xf32>
    %x = arith.addi %c{0}, %n : index
  }}"""
_SCRIPT = """
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.foreach %loops : !op {
    ^bb0(%loop: !op):
      transform.apply_licm to %loop : !op
    }
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.bufferization.buffer_loop_hoisting %f : !op
    %freed = transform.bufferization.buffer_deallocation %f : (!op) -> !op
    transform.yield
  }
}"""


def _browser_seconds(report: Path) -> tuple[float, float]:
    """The CPU time of the page's main thread, to open it and to go to the next step."""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def clock() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(float(metric["value"]) for metric in metrics if metric["name"] == "TaskDuration")

        def seconds(action: Callable[[], object]) -> float:
            start = clock()
            action()
            page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
            return clock() - start

        opening = seconds(lambda: page.goto(report.as_uri()))
        return opening, sum(seconds(lambda: page.keyboard.press("n")) for _ in range(_KEY_PRESSES)) / _KEY_PRESSES


def main() -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        source, report = scratch / "loops.mlir", scratch / "report.html"
        body = "".join(map(_LOOP.format, range(_LOOPS)))
        source.write_text(f"func.func @f(%m: memref<8xf32>, %n: index) {{{body}\n  return\n}}{_SCRIPT}")
        command = [sys.executable, "-m", "interpreter", str(source)]
        plain, recorded = (cheapest_run([*command, *flags], 3, scratch) for flags in ([], ["--report", str(report)]))
        opening, stepping = _browser_seconds(report)
        print("| Plain run | With `--report` | Size of the page | Opening it | Going to the next step |")
        print("|---|---|---|---|---|")
        print(
            f"| {plain.seconds:.1f} s | {recorded.seconds:.1f} s | {report.stat().st_size / 1e6:.1f} MB "
            f"| {opening:.1f} s | {stepping * 1000:.0f} ms |"
        )


if __name__ == "__main__":
    main()
