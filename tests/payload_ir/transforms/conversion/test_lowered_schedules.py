"""What random schedules leave, bufferized and lowered here, computes under mlir-runner what the payload did."""

import re
from random import Random

import numpy as np
import pytest

from payload_ir import execute, parse
from tests.generators.varied_payloads import VariedPayload
from tests.random_schedules.phases import grow_randomly
from tests.random_schedules.schedule import Schedule
from tests.support.lowering import lowered_output
from tests.support.markers import needs_mlir_runner
from tests.support.passes import after

BUFFERIZATION = {"bufferize-function-boundaries": "true", "allow-return-allocs-from-loops": "true"}


@needs_mlir_runner
@pytest.mark.parametrize("seed", range(4))
def test_lowered_schedule(seed):
    random = Random(seed)
    payload = VariedPayload(random)
    schedule = Schedule(random, payload.text + payload.main, for_runner=True)
    grow_randomly(schedule)
    printed = lowered_output(after(parse(str(schedule.module)), "one-shot-bufferize", **BUFFERIZATION))
    results = execute(parse(payload.text), "f", *payload.inputs()).results
    expected = np.ma.concatenate(list(map(np.ma.ravel, results)))
    numbers = np.ma.array(list(map(float, re.findall(r"[^\s(),]+", printed))), mask=np.ma.getmaskarray(expected))
    np.testing.assert_allclose(numbers.compressed(), expected.compressed(), rtol=1e-5)
