"""Random whole schedules keep what a payload computes. `RANDOM_SCHEDULES=2000 pytest` tries more of them."""

import os
from random import Random

import numpy as np
import pytest

import payload_ir
from payload_ir.dialects import linalg
from payload_ir.execution import assert_same_behaviour, execute
from tests.generators.varied_payloads import VariedPayload
from tests.random_schedules.whole_schedules import WholeSchedule, random_steps
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_numbers

COUNT = int(os.environ.get("RANDOM_SCHEDULES", "40"))
FIRST = int(os.environ.get("FIRST_SEED", "0"))
BATCH = 40


def start(seed):
    random = Random(seed)
    payload = VariedPayload(random)
    return payload, WholeSchedule(random, payload.text)


def assert_same_results(payload, schedule):
    """Elements that the original leaves undefined may become anything."""
    reread = payload_ir.parse(str(schedule.module))
    before, after = (execute(each, "f", *payload.inputs()) for each in (payload_ir.parse(payload.text), reread))
    assert not before.faults, before.faults[0]
    assert not after.faults, after.faults[0]
    for old, new in zip(before.results, after.results, strict=True):
        assert old.shape == new.shape
        defined = ~np.ma.getmaskarray(old)
        assert not np.ma.getmaskarray(new)[defined].any(), "a result has become undefined"
        np.testing.assert_allclose(np.asarray(new)[defined], np.asarray(old)[defined], rtol=1e-12)
    assert not (schedule.applied["buffer_deallocation"] and after.leaks), after.leaks[0]


def check(seed):
    payload, schedule = start(seed)
    try:
        list(random_steps(schedule))
        assert_same_results(payload, schedule)
    except Exception as error:
        error.add_note(f"seed {seed}\n{payload.text}{schedule.session.script}")
        raise
    return schedule


@pytest.mark.parametrize("first", range(FIRST, FIRST + COUNT, BATCH))
def test_behaviour_is_kept(first):
    schedules = [check(seed) for seed in range(first, first + BATCH)]
    applied, refused = (sum(getattr(each, tally).total() for each in schedules) for tally in ("applied", "refused"))
    assert applied > 3 * refused, "most steps should get past the refusals"


@needs_mlir_runner
@pytest.mark.parametrize("seed", range(FIRST, FIRST + 3))
def test_mlir_compiles_the_result(seed):
    """Of a tiling and a vectorization on tensors, which leaves MLIR the most to do."""
    random = Random(seed)
    payload = VariedPayload(random)
    schedule = WholeSchedule(random, payload.text + payload.main)
    for op in schedule.function.walk(linalg.Relayout):
        schedule.lower(op)
    for step in (WholeSchedule.fuse, WholeSchedule.pad, WholeSchedule.vectorize_with_sizes):
        schedule.grow(step)
    results = execute(payload_ir.parse(payload.text), "f", *payload.inputs()).results
    expected = np.ma.concatenate(list(map(np.ma.ravel, results)))
    printed = np.ma.array(printed_numbers(str(schedule.module)), mask=np.ma.getmaskarray(expected))
    np.testing.assert_allclose(printed.compressed(), expected.compressed(), rtol=1e-5)


def test_a_pack_is_fused_into_the_empty_tile_of_a_spare_thread():
    layout = "inner_dims_pos = [0] inner_tiles = [3]"
    text = f"""func.func @f(%a: tensor<5xi32>, %x: i32) -> tensor<5xi32> {{
      %e = tensor.empty() : tensor<2x3xi32>
      %p = linalg.pack %a padding_value(%x : i32) {layout} into %e : tensor<5xi32> -> tensor<2x3xi32>
      %u = linalg.unpack %p {layout} into %a : tensor<2x3xi32> -> tensor<5xi32>
      return %u : tensor<5xi32>
    }}"""
    schedule = WholeSchedule(Random(0), text)
    pack, unpack = schedule.function.walk(linalg.Relayout)
    _, loop = schedule.apply("structured.tile_using_forall", unpack, static_num_threads=[4])
    schedule.apply("structured.fuse_into_containing_op", pack, *loop.ops)
    assert_same_behaviour(payload_ir.parse(text), schedule.module)
