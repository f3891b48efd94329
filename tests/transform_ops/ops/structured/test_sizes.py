"""A size that a handle or a param cannot give is reported in the words that scripts' tests expect of each op."""

import pytest

import payload_ir
from interpreter import TransformError, apply

PAYLOAD = """func.func @f(%a: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %sum = arith.addi %n, %n : index
  %half = arith.constant 0.5 : f32
  %r = linalg.fill ins(%half : f32) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}"""

ANY = "!transform.any_op"
FOR = f"tile_using_for %op tile_sizes [%size] : ({ANY}, {ANY}) -> ({ANY}, {ANY})"
FORALL = f"tile_using_forall %op tile_sizes [%size] : ({ANY}, {ANY}) -> ({ANY}, {ANY})"
VECTORIZE = f"vectorize %op vector_sizes [%size] : {ANY}, {ANY}"


@pytest.mark.parametrize(
    ("step", "sizes", "message", "notes"),
    [
        (FOR, '"arith.constant"', "with a single index-type result", ["size producer op", "for this handle"]),
        (FORALL, '"arith.constant"', "must have exactly 1 index result", ["has 1 results"]),
        (VECTORIZE, '"arith.constant"', "result of op with 1 index result", []),
        (VECTORIZE, '"arith.addi"', "the result of a constant like op", ["the size"]),
        (VECTORIZE, '"arith.addi", "arith.constant"', "mapped to 1 payload op, not 2", []),
    ],
)
def test_unfit_size(step, sizes, message, notes):
    script = f"""transform.sequence failures(propagate) {{
      ^bb0(%root: {ANY}):
        %op = transform.structured.match ops{{["linalg.fill"]}} in %root : ({ANY}) -> {ANY}
        %size = transform.structured.match ops{{[{sizes}]}} in %root : ({ANY}) -> {ANY}
        transform.structured.{step}
    }}"""
    with pytest.raises(TransformError, match=message) as failure:
        apply(payload_ir.parse(PAYLOAD), script)
    assert [note.message for note in failure.value.diagnostics[0].notes] == notes
