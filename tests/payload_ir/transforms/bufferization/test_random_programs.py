"""Bufferizing keeps the meaning of random programs, and the analysis does about linear work."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import payload_ir
from payload_ir.analysis.verifier import verify
from payload_ir.execution import Settings, assert_same_behaviour
from payload_ir.ir.diagnostics import Refusal
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.bufferization.analysis import OneShotAnalysis
from payload_ir.transforms.bufferization.conflict_detection import ConflictDetector
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.one_shot import one_shot_bufferize
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.bufferization.range_index import RangeIndex
from tests.generators.tensor_programs import tensor_program

WHOLE_MODULE = Options(bufferize_function_boundaries=True, allow_return_allocs_from_loops=True)
VARIANTS = {
    "bottom-up": WHOLE_MODULE,
    "top-down": WHOLE_MODULE._replace(analysis_heuristic="top-down"),
    "from-terminators": WHOLE_MODULE._replace(analysis_heuristic="bottom-up-from-terminators"),
    "shuffled": WHOLE_MODULE._replace(analysis_heuristic="fuzzer", analysis_fuzzer_seed=7),
    "identity-layouts": WHOLE_MODULE._replace(function_boundary_type_conversion="identity-layout-map"),
    "no-analysis": WHOLE_MODULE._replace(copy_before_write=True),
    "bodies-only": WHOLE_MODULE._replace(bufferize_function_boundaries=False),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("variant", VARIANTS)
def test_meaning_is_kept(variant, seed):
    module = payload_ir.parse(tensor_program(Random(f"{variant} {seed}"), steps=5))
    before = module.clone()
    one_shot_bufferize(Rewriter(), module, VARIANTS[variant])
    verify(module)
    assert "tensor.insert" not in str(module)
    assert_same_behaviour(before, module, leaks=False, settings=Settings(trials=4, seed=seed))


def test_a_refusal_leaves_the_payload_as_it_was():
    module = payload_ir.parse("""
        func.func @first() -> tensor<2xi32> {
          %ones = arith.constant dense<1> : tensor<2xi32>
          return %ones : tensor<2xi32>
        }
        func.func @second(%t: tensor<2xi32>) -> tensor<2xi32> {
          %sum = arith.addi %t, %t : tensor<2xi32>
          return %sum : tensor<2xi32>
        }""")
    before = str(module)
    with pytest.raises(Refusal, match="allow-unknown-ops"):
        one_shot_bufferize(Rewriter(), module, WHOLE_MODULE)
    assert str(module) == before


UPDATES = {
    "elements": """%x{n} = tensor.extract %t{n}[%i] : tensor<8xf32>
        %t{next} = tensor.insert %x{n} into %t{n}[%i] : tensor<8xf32>""",
    "slices": """%s{n} = tensor.extract_slice %t{n}[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
        %u{n} = tensor.insert %f into %s{n}[%i] : tensor<4xf32>
        %t{next} = tensor.insert_slice %u{n} into %t{n}[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>""",
    "one source": "%t{next} = tensor.insert %f into %t0[%i] : tensor<8xf32>",
}


@pytest.mark.parametrize("update", UPDATES)
def test_each_write_meets_only_a_few_reads(update, monkeypatch):
    length, pairs, overwrite = 200, [], ConflictDetector.overwrite
    monkeypatch.setattr(
        ConflictDetector, "overwrite", lambda *arguments: pairs.append(arguments) or overwrite(*arguments)
    )
    body = "\n".join(UPDATES[update].format(n=n, next=n + 1) for n in range(length))
    module = payload_ir.parse(
        f"func.func @f(%t0: tensor<8xf32>, %i: index, %f: f32) -> tensor<8xf32> {{\n{body}\n"
        f"return %t{length} : tensor<8xf32>\n}}"
    )
    analysis = OneShotAnalysis(module, TensorFlow(WHOLE_MODULE))
    assert len(analysis.out_of_place) == (length - 1 if update == "one source" else 0)
    assert len(pairs) < 15 * length


RANGES = st.builds(lambda first, length: range(first, first + length + 1), st.integers(0, 60), st.integers(0, 40))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(RANGES), RANGES)
def test_the_index_finds_exactly_what_overlaps(spans, query):
    index = RangeIndex()
    for span in spans:
        index.add(span, span)
    expected = [span for span in spans if set(span) & set(query)]
    assert Counter(index.overlapping(query)) == Counter(expected)
