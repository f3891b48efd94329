"""Random whole schedules keep what a payload computes. `python -m tests.random_schedules` tries more of them."""

from random import Random

import pytest

import payload_ir
from payload_ir.dialects import linalg
from payload_ir.execution import assert_same_behaviour
from tests.generators.varied_payloads import VariedPayload
from tests.random_schedules.__main__ import main
from tests.random_schedules.judges import assert_runner_agrees, check
from tests.random_schedules.schedule import Schedule
from tests.random_schedules.steps import all_steps, padding, tiling, vectorization
from tests.support.markers import needs_mlir_runner


def test_behaviour_is_kept():
    schedules = [check(seed) for seed in range(40)]
    applied, refused = (sum(getattr(each, tally).total() for each in schedules) for tally in ("applied", "refused"))
    assert applied > 3 * refused, "most steps should get past the refusals"


def test_every_step_applies():
    waiting, seeds = all_steps(), iter(range(1000, 1400))
    while waiting and (seed := next(seeds, None)):
        applied = check(seed, favoured=waiting).applied
        waiting = [step for step in waiting if step not in applied]
    assert not waiting, "these are always refused, or need a target that no payload and no other step makes"


@needs_mlir_runner
@pytest.mark.parametrize("seed", range(3))
def test_mlir_compiles_the_result(seed):
    """Of a tiling and a vectorization on tensors, which leaves MLIR the most to do."""
    random = Random(seed)
    payload = VariedPayload(random)
    schedule = Schedule(random, payload.text + payload.main)
    for op in schedule.function.walk(linalg.Relayout):
        schedule.lower(op)
    for step in (tiling.fuse, padding.pad, vectorization.vectorize_with_sizes):
        schedule.grow(step)
    assert schedule.applied
    assert_runner_agrees(payload, schedule)


@needs_mlir_runner
def test_mlir_runner_agrees_with_whole_schedules():
    assert main(["--seeds", "0:5", "--runner"]) == 0


def test_the_command_counts_the_steps_of_a_family(capsys):
    assert main(["--seeds", "0:2", "--only", "cleanup"]) == 0
    _, *rows, summary = capsys.readouterr().out.splitlines()
    assert all(row.startswith("cleanup.") for row in rows)
    assert sum(int(row.split()[1]) for row in rows) >= 2
    assert summary == "2 passed, 0 not compiled by MLIR, 0 failed"


def test_a_pack_is_fused_into_the_empty_tile_of_a_spare_thread():
    layout = "inner_dims_pos = [0] inner_tiles = [3]"
    text = f"""func.func @f(%a: tensor<5xi32>, %x: i32) -> tensor<5xi32> {{
      %e = tensor.empty() : tensor<2x3xi32>
      %p = linalg.pack %a padding_value(%x : i32) {layout} into %e : tensor<5xi32> -> tensor<2x3xi32>
      %u = linalg.unpack %p {layout} into %a : tensor<2x3xi32> -> tensor<5xi32>
      return %u : tensor<5xi32>
    }}"""
    schedule = Schedule(Random(0), text)
    pack, unpack = schedule.function.walk(linalg.Relayout)
    _, loop = schedule.apply("structured.tile_using_forall", unpack, static_num_threads=[4])
    schedule.apply("structured.fuse_into_containing_op", pack, *loop.ops)
    assert_same_behaviour(payload_ir.parse(text), schedule.module)
