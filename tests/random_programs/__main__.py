"""Transforms random programs of one kind, and compares what they compute. Exits with 1 if one differs."""

import argparse
import sys
import traceback
from collections import Counter

from tests.random_programs.judges import CHECKS
from tests.random_schedules.__main__ import seed_range
from tests.support.mlir_runner import OPT, RUNNER, NotCompiled


def main(words=None):
    parser = argparse.ArgumentParser(prog="python -m tests.random_programs", description=__doc__)
    parser.add_argument("kind", choices=CHECKS)
    parser.add_argument("--seeds", type=seed_range, required=True, metavar="A:B", help="from A up to, but without, B")
    parser.add_argument("--runner-every", type=int, default=5, metavar="N", help="judge every Nth by mlir-runner too")
    arguments = parser.parse_args(words)
    every = arguments.runner_every if OPT and RUNNER else 0
    outcomes, failed = Counter(), []
    for seed in arguments.seeds:
        runner = bool(every) and seed % every == 0
        try:
            outcomes.update(CHECKS[arguments.kind](seed, runner=runner))
            outcomes.update(["passed", *["passed under mlir-runner too"] * runner])
        except NotCompiled as error:
            outcomes["not compiled by MLIR"] += 1
            print(f"seed {seed} is not compiled: {str(error).splitlines()[0]:.200}", file=sys.stderr)
        except Exception:
            failed.append(seed)
            traceback.print_exc()
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:6} {outcome}")
    print(f"{len(failed):6} failed", *failed)
    return int(bool(failed or not outcomes["passed"]))


if __name__ == "__main__":
    sys.exit(main())
