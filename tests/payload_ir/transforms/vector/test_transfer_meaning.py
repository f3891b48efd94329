"""Every rewrite of a random transfer moves the same elements as the transfer did."""

from random import Random

import pytest

from payload_ir import execute, parse, verify
from payload_ir.dialects import func, vector
from payload_ir.ir.diagnostics import Refusal
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.conversion.vector_to_scf.driver import vector_to_scf_patterns
from payload_ir.transforms.vector.leading_unit_dims import DROP_LEADING_UNIT_DIMS
from payload_ir.transforms.vector.transfer_lowering import transfer_lowering_patterns
from payload_ir.transforms.vector.transfer_splitting import split_transfer_patterns
from payload_ir.transforms.vector.transfer_unit_dims import DROP_INNERMOST_UNIT_DIMS, RANK_REDUCING_SUBVIEWS
from tests.generators.transfers import RandomTransfer
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_text
from tests.support.passes import after
from tests.support.shares import Shares

SEEDS = 25

PLAIN = {"tensors": 0, "plain": 1}
PATTERNS = {
    "loops": (vector_to_scf_patterns(lower_tensors=True), {}),
    "unrolled": (vector_to_scf_patterns(lower_tensors=True, full_unroll=True), {}),
    "loops to rank 0": (vector_to_scf_patterns(target_rank=0), {}),
    "unrolled to rank 0": (vector_to_scf_patterns(target_rank=0, full_unroll=True), {}),
    "unrolled to rank 2": (vector_to_scf_patterns(target_rank=2, full_unroll=True), {"plain": 0, "tensors": 0}),
    "loads and stores": (transfer_lowering_patterns(), {"tensors": 0, "plain": 0.7}),
    "leading unit dims": (DROP_LEADING_UNIT_DIMS, {"units": 0.6}),
    "innermost unit dims": (DROP_INNERMOST_UNIT_DIMS, {**PLAIN, "units": 0.8, "masks": 0}),
    "rank-reducing subviews": (RANK_REDUCING_SUBVIEWS, {**PLAIN, "units": 0.6, "at_origin": 1}),
    "split with a transfer": (split_transfer_patterns("vector-transfer"), {**PLAIN, "masks": 0}),
    "split with a copy": (split_transfer_patterns("linalg-copy"), {**PLAIN, "masks": 0}),
}


def rewritten(text, patterns):
    """The module with `@f` rewritten, and whether that touched its transfer."""
    module = parse(text)
    function = module.walk(func.Func)[0]
    before = [(op, op.base) for op in function.walk(vector.Transfer)]
    assert apply_patterns(Rewriter(), function, patterns).converged, text
    verify(module)
    return module, before != [(op, op.base) for op in function.walk(vector.Transfer)]


def output_of(module):
    run = execute(module, "main")
    assert (run.faults, run.leaks) == ([], []), module
    return run.printed


@pytest.mark.parametrize("name", PATTERNS)
def test_patterns_keep_the_meaning(name):
    (patterns, odds), shares = PATTERNS[name], Shares()
    for seed in range(SEEDS):
        text = RandomTransfer(Random(f"{name} {seed}"), **odds).text
        module, changed = rewritten(text, patterns)
        assert output_of(module) == output_of(parse(text)), text
        shares.record("changed", changed)
    shares.assert_at_least(changed=0.1)


@pytest.mark.parametrize("full_unroll", ["true", "false"])
def test_the_pass_leaves_only_rows_and_scalar_prints(full_unroll):
    for seed in range(SEEDS // 3):
        module = parse(RandomTransfer(Random(seed), tensors=0).text)
        lowered = after(module, "convert-vector-to-scf", **{"full-unroll": full_unroll})
        assert all(op.vector_type.rank <= 1 for op in lowered.walk(vector.Transfer))
        assert not any(op.source and vector.dims_of(op.source.type) for op in lowered.walk(vector.Print))
        assert output_of(lowered) == output_of(module), module


@needs_mlir_runner
@pytest.mark.parametrize("name", ["loops", "split with a transfer", "split with a copy"])
def test_mlir_runner_agrees(name):
    for seed in range(SEEDS // 8):
        text = RandomTransfer(Random(seed), **PLAIN, masks=0).text
        module, _ = rewritten(text, PATTERNS[name][0])
        assert printed_text(str(module)) == output_of(parse(text)), text


def test_unrolling_a_huge_transfer_is_refused_at_once():
    module = parse("""func.func @f(%m: memref<?x?x?xi8>, %v: vector<9999x9999x4xi8>, %i: index) {
      vector.transfer_write %v, %m[%i, %i, %i] : vector<9999x9999x4xi8>, memref<?x?x?xi8>
      return
    }""")
    with pytest.raises(Refusal, match="unrolling the transfer would create about"):
        after(module, "convert-vector-to-scf", **{"full-unroll": "true"})
