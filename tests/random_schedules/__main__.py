"""Runs random schedules, and prints how often each step applied. Exits with 1 if one fails, or none is judged."""

import argparse
import sys
import traceback
from collections import Counter

from tests.generators.fragile_payloads import FragilePayload
from tests.generators.varied_payloads import VariedPayload
from tests.random_schedules.judges import check
from tests.random_schedules.steps import all_steps
from tests.support.mlir_runner import OPT, RUNNER, NotCompiled


def seed_range(text):
    first, end = text.split(":")
    return range(int(first), int(end))


def parse_arguments(words):
    parser = argparse.ArgumentParser(prog="python -m tests.random_schedules", description=__doc__)
    parser.add_argument("--seeds", type=seed_range, required=True, metavar="A:B", help="from A up to, but without, B")
    parser.add_argument(
        "--only",
        choices=sorted({step.family for step in all_steps()}),
        help="try a step of this family at every turn, and list it alone; the others still run, to make its targets",
    )
    parser.add_argument("--runner", action="store_true", help="judge by mlir-runner, not by the reference machine")
    parser.add_argument("--native", action="store_true", help="also compile each result, and judge that")
    arguments = parser.parse_args(words)
    if arguments.runner and not (OPT and RUNNER):
        parser.error("--runner needs mlir-opt-22 and mlir-runner-22")
    return arguments


def print_steps(steps, schedules):
    applied = sum((each.applied for each in schedules), Counter())
    refused = sum((each.refused for each in schedules), Counter())
    print(f"{'step':45} applied refused  commonest reason")
    for step in steps:
        reasons = Counter({reason: count for (each, reason), count in refused.items() if each == step})
        print(f"{step!r:45} {applied[step]:7} {reasons.total():7}  {max(reasons, key=reasons.get, default=''):.100}")


def main(words=None):
    arguments = parse_arguments(words)
    favoured = [step for step in all_steps() if step.family == arguments.only]
    passed, failed, not_compiled = [], [], []
    for seed in arguments.seeds:
        try:
            payloads = VariedPayload if seed % 3 else FragilePayload
            passed.append(check(seed, favoured, payloads=payloads, runner=arguments.runner, native=arguments.native))
        except NotCompiled as error:
            not_compiled.append(seed)
            print(f"seed {seed} is not judged: {str(error).splitlines()[0]:.200}", file=sys.stderr)
        except Exception:
            failed.append(seed)
            traceback.print_exc()
    print_steps(favoured or all_steps(), passed)
    print(f"{len(passed)} passed, {len(not_compiled)} not compiled by MLIR, {len(failed)} failed", *failed)
    return int(bool(failed or not passed))


if __name__ == "__main__":
    sys.exit(main())
