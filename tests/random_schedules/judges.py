"""Runs the schedule of a seed, and compares what the payload computes before and after it."""

from random import Random

import numpy as np

import payload_ir
from payload_ir.dialects import bufferization, linalg, memref
from payload_ir.execution import execute
from payload_ir.native import run_in_child
from tests.generators.varied_payloads import VariedPayload
from tests.random_schedules.phases import grow_randomly
from tests.random_schedules.schedule import Schedule
from tests.support.mlir_runner import printed_numbers
from tests.support.passes import after


def check(seed, favoured=(), *, payloads=VariedPayload, runner=False, native=False):
    """Gives the schedule. What it raises has the payload and the script as a note."""
    random = Random(seed)
    payload = payloads(random)
    text = payload.text + payload.main if runner else payload.text
    schedule = Schedule(random, text, for_runner=runner)
    try:
        grow_randomly(schedule, favoured)
        (assert_runner_agrees if runner else assert_machine_agrees)(payload, schedule)
        if native:
            assert_compiled_code_agrees(payload, schedule)
    except Exception as error:
        error.add_note(f"seed {seed}\n{text}{schedule.session.script}")
        raise
    return schedule


def assert_machine_agrees(payload, schedule):
    """Elements that the original leaves undefined may become anything."""
    run = execute(payload_ir.parse(str(schedule.module)), "f", *payload.inputs())
    assert not run.faults, run.faults[0]
    for old, new in zip(_original_results(payload), run.results, strict=True):
        assert old.shape == new.shape
        defined = ~np.ma.getmaskarray(old)
        assert not np.ma.getmaskarray(new)[defined].any(), "a result has become undefined"
        np.testing.assert_allclose(np.asarray(new)[defined], np.asarray(old)[defined], rtol=1e-12)
    if any("deallocation" in step.phases for step in schedule.applied):
        assert not run.leaks, run.leaks[0]


def assert_runner_agrees(payload, schedule):
    """The schedule's module must have the payload's `@main`. MLIR can't bufferize packs, so they are lowered first."""
    for op in schedule.module.walk(linalg.Relayout):
        schedule.lower(op)
    module = schedule.module
    if module.walk(memref.Dealloc) and module.walk(bufferization.ToTensor):
        # MLIR's bufferization would not copy a tensor that outlives its buffer.
        options = {"bufferize-function-boundaries": "", "allow-return-allocs-from-loops": ""}
        module = after(module, "one-shot-bufferize", **options)
    expected = np.ma.concatenate(list(map(np.ma.ravel, _original_results(payload))))
    printed = np.ma.array(printed_numbers(str(module)), mask=np.ma.getmaskarray(expected))
    np.testing.assert_allclose(printed.compressed(), expected.compressed(), rtol=1e-5)


def assert_compiled_code_agrees(payload, schedule):
    def call(limited):
        kernel = payload_ir.jit(schedule.module, "f", threads=2)
        with limited():
            return kernel(*map(np.array, payload.inputs()))

    results = run_in_child(call).result()
    for old, new in zip(_original_results(payload), results if isinstance(results, tuple) else [results], strict=True):
        assert old.shape == new.shape
        defined = ~np.ma.getmaskarray(old)
        np.testing.assert_allclose(new[defined], np.asarray(old)[defined], rtol=1e-12)


def _original_results(payload):
    run = execute(payload_ir.parse(payload.text), "f", *payload.inputs())
    assert not run.faults, run.faults[0]
    return run.results
