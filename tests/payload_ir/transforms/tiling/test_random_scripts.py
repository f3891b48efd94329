"""Random tilings and fusions keep what a payload computes. `RANDOM_SCHEDULES=2000 pytest` tries more of them."""

import os
from random import Random

import numpy as np
import pytest

import payload_ir
from payload_ir.execution import execute
from tests.generators.payloads import Payload
from tests.generators.tiling_scripts import STEPS, random_schedule

COUNT = int(os.environ.get("RANDOM_SCHEDULES", "50"))
BATCH = 50


def check(seed):
    random = Random(seed)
    schedule = random_schedule(random, payload := Payload(random))
    before, after = (
        execute(each, "f", *payload.inputs()) for each in (payload_ir.parse(payload.text), schedule.module)
    )
    case = f"seed {seed}\n{payload.text}{schedule.text}"
    assert not before.faults and not after.faults, case
    assert all(np.array_equal(old, new) for old, new in zip(before.results, after.results, strict=True)), case
    return schedule.applied


@pytest.mark.parametrize("first", range(0, COUNT, BATCH))
def test_behaviour_is_kept(first):
    applied = {step for seed in range(first, first + BATCH) for step in check(seed)}
    assert len(applied) >= len(set(STEPS)) - 1, "nearly every kind of step should get past the refusals"
