"""Each set of lowerings, with each strategy, keeps what a random op computes."""

import os
from random import Random

import pytest

import payload_ir
from interpreter import TransformError, apply
from payload_ir.execution import Settings, assert_same_behaviour
from tests.generators.vector_ops import VectorOp

SEEDS = range(int(os.environ.get("VECTOR_SEEDS", "6")))

LOWERINGS = [
    ("contract", "transform.apply_patterns.vector.lower_contraction"),
    ("contract", "transform.apply_patterns.vector.lower_contraction lowering_strategy = dot"),
    ("contract", "transform.apply_patterns.vector.lower_contraction lowering_strategy = parallelarith"),
    ("contract", "transform.apply_patterns.vector.lower_contraction lowering_strategy = llvmintr"),
    ("outerproduct", "transform.apply_patterns.vector.lower_outerproduct"),
    ("multi_reduction", "transform.apply_patterns.vector.lower_multi_reduction"),
    ("multi_reduction", "transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = innerreduction"),
    ("transpose", "transform.apply_patterns.vector.lower_transpose"),
    ("transpose", "transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_1d"),
    ("matrix_transpose", "transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_16x16"),
    ("matrix_transpose", "transform.apply_patterns.vector.lower_transpose avx2_lowering_strategy = true"),
    ("shape_cast", "transform.apply_patterns.vector.lower_shape_cast"),
    ("broadcast", "transform.apply_patterns.vector.lower_broadcast"),
    ("create_mask", "transform.apply_patterns.vector.lower_create_mask"),
    ("constant_mask", "transform.apply_patterns.vector.lower_masks"),
    ("create_mask", "transform.apply_patterns.vector.materialize_masks"),
    ("scan", "transform.apply_patterns.vector.lower_scan"),
    ("bitcast", "transform.apply_patterns.vector.lower_bitcast"),
    ("interleave", "transform.apply_patterns.vector.lower_interleave"),
    ("deinterleave", "transform.apply_patterns.vector.lower_interleave"),
    ("interleave", "transform.apply_patterns.vector.interleave_to_shuffle"),
    ("gather", "transform.apply_patterns.vector.lower_gather"),
    ("from_elements", "transform.apply_patterns.vector.unroll_from_elements"),
    ("to_elements", "transform.apply_patterns.vector.unroll_to_elements"),
]
FIXED_ONLY = ("gather", "from_elements", "to_elements")


def lowered(text, patterns):
    script = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        transform.apply_patterns to %root {{ {patterns} }} : !transform.any_op
        transform.yield
      }}
    }}"""
    module = payload_ir.parse(text)
    apply(module, payload_ir.parse(script))
    return payload_ir.parse(str(module))


@pytest.mark.parametrize(("name", "patterns"), LOWERINGS, ids=lambda text: text.rpartition(".")[2])
def test_lowering_keeps_the_result(name, patterns):
    changed = 0
    for seed in SEEDS:
        scalable = seed % 3 == 2 and name not in FIXED_ONLY
        text = VectorOp(Random(f"{patterns}{seed}"), name, scalable=scalable).function()
        before, after = payload_ir.parse(text), lowered(text, patterns)
        try:
            assert_same_behaviour(before, after, settings=Settings(trials=2))
        except AssertionError as error:
            error.add_note(f"{before}{after}")
            raise
        changed += str(before) != str(after)
    assert changed


def test_a_huge_op_is_refused_before_anything_is_built():
    type = "vector<4096x4096xf32>"
    text = f"""func.func @f(%v: {type}) -> {type} {{
      %t = vector.transpose %v, [1, 0] : {type} to {type}
      return %t : {type}
    }}"""
    with pytest.raises(TransformError, match="would create about 33,554,432 ops"):
        lowered(text, "transform.apply_patterns.vector.lower_transpose")
