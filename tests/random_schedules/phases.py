"""The order in which a random schedule takes its steps, from tensors down to freed buffers."""

from tests.random_schedules.steps import RECURRING_PHASES, steps_of

MOST_OPS = 250


def grow_randomly(schedule, favoured=()):
    """Goes through the usual phases, with any other step mixed in. A favoured step is tried after each of them."""
    for phases in _plan(schedule):
        if phases[0] not in RECURRING_PHASES or _is_small(schedule):
            _take_one(schedule, steps_of(*phases))
        if phases == ["deallocation"]:
            favoured = ()  # what they allocate would not be freed
        if _is_small(schedule):
            _take_one(schedule, [step for step in favoured if step.recurs])


def _plan(schedule):
    """For each step, the phases that it is drawn from."""
    random = schedule.random
    plan = [["tiling"]] * random.randint(1, 3)
    for phases in (["reshaping"], ["loops", "tidying"], ["vectorizing"], ["loops", "tidying"]):
        plan += [phases] * random.randint(0, 2)
    plan = [phases if schedule.chance(0.8) else RECURRING_PHASES for phases in plan]
    if schedule.chance(0.7):
        plan.insert(len(plan) if schedule.chance(0.7) else random.randrange(len(plan)), ["bufferization"])
        plan += random.choices([["buffers"], ["buffers"], ["tidying"], RECURRING_PHASES], k=random.randint(0, 4))
        plan += [["deallocation"], *[["tidying"]] * random.randint(0, 1)]
    return plan


def _take_one(schedule, steps):
    for step in schedule.random.sample(steps, len(steps)):
        if schedule.grow(step):
            break


def _is_small(schedule):
    return len(schedule.function.walk()) <= MOST_OPS
