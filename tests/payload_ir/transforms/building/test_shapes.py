import pytest

import payload_ir
from payload_ir.dialects import affine, func, memref, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.canonicalization.driver import apply_patterns, canonicalize
from payload_ir.transforms.canonicalization.tensor.empty import fold_empty_patterns


def function(body):
    """A function that makes `%r` from an empty 6x4 tensor `%e`, whose type hides the 6."""
    module = payload_ir.parse(
        f"""func.func @f(%m: memref<?x4xf32>, %x: f32) {{
          %c6 = arith.constant 6 : index
          %e = tensor.empty(%c6) : tensor<?x4xf32>
          {body}
          "test.keep"(%r) : ({body.rpartition(" ")[2]}) -> ()
          return
        }}""",
        allow_unregistered=True,
    )
    return module.walk(func.Func)[0]


def keeper(function):
    return function.regions[0].entry.terminator.previous


def number(size):
    if isinstance(size, int) or not isinstance(apply := size.producer, affine.Apply):
        return constant_int(size)
    return apply.map.evaluate(list(map(number, apply.operands)))[0]


SLICE = "%r = tensor.extract_slice %e[0, 0] [%c6, 1] [1, 1] : tensor<?x4xf32> to tensor<?xf32>"
REARRANGED = [
    (SLICE, [6]),
    ("%r = tensor.collapse_shape %e [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>", [24]),
    (
        "%r = tensor.expand_shape %e [[0], [1, 2]] output_shape [%c6, 2, 2] : tensor<?x4xf32> into tensor<?x2x2xf32>",
        [6, 2, 2],
    ),
    ("%r = tensor.concat dim(0) %e, %e : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>", [12, 4]),
]
OTHERS = [
    ("%r = tensor.insert %x into %e[%c6, %c6] : tensor<?x4xf32>", [6, 4]),
    (
        "%r = tensor.pad %e low[1, 0] high[%c6, 1] { ^bb0(%i: index, %j: index): tensor.yield %x : f32 }"
        " : tensor<?x4xf32> to tensor<?x5xf32>",
        [13, 5],
    ),
]


@pytest.mark.parametrize(("body", "expected"), REARRANGED + OTHERS)
def test_result_shapes(body, expected):
    root, rewriter = function(body), Rewriter()
    keep = keeper(root)
    builder = rewriter.before(keep)
    (sizes,) = shapes.result_shapes(builder, keep.operands[0].producer)
    rewriter.modify(keep, operands=as_values(builder, sizes))
    canonicalize(rewriter, root)
    assert list(map(number, keep.operands)) == expected


@pytest.mark.parametrize(("body", "expected"), REARRANGED)
def test_rearranged_empty_tensors_become_empty(body, expected):
    root = function(body)
    apply_patterns(Rewriter(), root, fold_empty_patterns())
    canonicalize(Rewriter(), root)
    assert [list(map(number, empty.sizes)) for empty in root.walk(tensor.Empty)] == [expected]


def test_a_shared_empty_tensor_can_be_left_alone():
    root = function(f'"test.keep"(%e) : (tensor<?x4xf32>) -> ()\n{SLICE}')
    apply_patterns(Rewriter(), root, fold_empty_patterns(single_use_only=True))
    assert root.walk(tensor.ExtractSlice)


def test_sizes_and_slices_of_a_buffer():
    root = function(SLICE)
    builder, buffer = Rewriter().before(keeper(root)), root.regions[0].entry.arguments[0]
    rows, columns = shapes.sizes(builder, buffer)
    assert isinstance(rows.producer, memref.Dim) and columns == 4
    column = shapes.take_slice(builder, buffer, Slice.of([0, 2], [rows, 1]), (DYNAMIC,))
    assert str(column.type) == "memref<?xf32, strided<[4], offset: 2>>"


def test_a_size_that_is_at_hand_is_reused():
    root = function("%r = tensor.extract_slice %e[0, 0] [%c6, 2] [1, 1] : tensor<?x4xf32> to tensor<?x2xf32>")
    keep = keeper(root)
    assert constant_int(shapes.dim(Rewriter().before(keep), keep.operands[0], 0)) == 6
    assert not root.walk(tensor.Dim)
