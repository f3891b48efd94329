"""Every user of the data layout gives an element the room that compiled code does."""

import numpy as np
import pytest

import payload_ir
from payload_ir.dialects import linalg, memref
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.allocation.promotion import promote_buffers_to_stack
from payload_ir.transforms.allocation.storage import heap_to_stack_patterns
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.padding.promotion import PromotionOptions, promote

each_element = pytest.mark.parametrize(
    ("element", "stride"),
    [("i1", 1), ("i24", 4), ("f80", 16), ("complex<i24>", 8), ("vector<3xf32>", 16), ("vector<3x5xf32>", 96)],
)


@each_element
@pytest.mark.parametrize("spare", [0, 1])
def test_limits_on_the_stack(element, stride, spare):
    type, limit = f"memref<8x{element}>", 8 * stride + spare
    module = payload_ir.parse(f"func.func @f() {{ %a = memref.alloc() : {type} return }}")
    promote_buffers_to_stack.function(Rewriter(), module, max_alloc_size_in_bytes=limit - 1)
    assert len(module.walk(memref.Alloca)) == spare

    body = f'%a = memref.alloc() : {type} "some.use"(%a) : ({type}) -> () memref.dealloc %a : {type}'
    module = payload_ir.parse(f"func.func @f() {{ {body} return }}", allow_unregistered=True)
    apply_patterns(Rewriter(), module, heap_to_stack_patterns(limit))
    assert len(module.walk(memref.Alloca)) == spare


@each_element
def test_a_promoted_buffer_is_large_enough(element, stride):
    whole, part = f"memref<9x{element}>", f"memref<5x{element}, strided<[1]>>"
    module = payload_ir.parse(f"""func.func @f(%m: {whole}) {{
      %x = memref.subview %m[0] [5] [1] : {whole} to {part}
      linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}} outs(%x : {part}) {{
      ^bb0(%old: {element}):
        linalg.yield %old : {element}
      }}
      return
    }}""")
    promote(Rewriter(), *module.walk(linalg.Generic), PromotionOptions([0]))
    assert [op.type.shape for op in module.walk(memref.Alloc)] == [(5 * stride,)]


def viewed_as_vectors(size):
    """Stores into the second 2x3 vector of a byte buffer, and gives the floats that it covers."""
    bytes, vector = f"memref<{size}xi8>", "vector<2x3xf32>"
    module = payload_ir.parse(f"""func.func @f(%v: {vector}) -> vector<8xf32> {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c32 = arith.constant 32 : index
      %zeros = arith.constant dense<0.0> : vector<8xf32>
      %bytes = memref.alloca() : {bytes}
      %vectors = memref.view %bytes[%c0][] : {bytes} to memref<2x{vector}>
      %floats = memref.view %bytes[%c32][] : {bytes} to memref<8xf32>
      vector.store %zeros, %floats[%c0] : memref<8xf32>, vector<8xf32>
      memref.store %v, %vectors[%c1] : memref<2x{vector}>
      %r = vector.load %floats[%c0] : memref<8xf32>, vector<8xf32>
      return %r : vector<8xf32>
    }}""")
    return payload_ir.execute(module, "f", np.float32([[1, 2, 3], [4, 5, 6]]))


def test_the_machine_pads_the_rows_of_a_vector():
    assert viewed_as_vectors(64).results[0].tolist() == [1, 2, 3, 0, 4, 5, 6, 0]
    assert "out of bounds" in str(viewed_as_vectors(63).faults[0]).replace("-", " ")
