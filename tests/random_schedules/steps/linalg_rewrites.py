"""Pattern sets and passes for all the structured ops of a function."""

from payload_ir.dialects import linalg
from tests.random_schedules.steps import step


def run_pass(schedule, name, **fields):
    schedule.on_function("apply_registered_pass", pass_name=name, **fields)


@step(reshaping=3, tidying=1)
def fold_unit_dims(schedule):
    op = schedule.structured(lambda op: 1 in op.static_loop_ranges)
    schedule.apply("structured.generalize", op)
    if schedule.chance():
        way = schedule.random.choice(["slices", "reshapes"])
        schedule.on_function("apply_patterns", body=[f"linalg.fold_unit_extent_dims_via_{way}"])
    else:
        run_pass(schedule, "linalg-fold-unit-extent-dims", options={"use-rank-reducing-slices": schedule.chance()})


@step(buffers=2)
def to_other_loops(schedule):
    schedule.pick(linalg.Structured, lambda op: not op.results)
    run_pass(schedule, f"convert-linalg-to-{schedule.random.choice(['affine', 'parallel'])}-loops")
