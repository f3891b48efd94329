"""What ops compute, against numpy, and what the memory checker sees."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from payload_ir import ExecutionError, execute
from payload_ir.execution.semantics.linalg import structured
from tests.support.functions import CONVOLUTION, MATMUL, T2, module_of


def run(signature, body, *arguments, around="", **options):
    return execute(module_of(signature, body, around), "f", *arguments, **options)


def result(signature, body, *arguments):
    execution = run(signature, f"{body}\nreturn %r : {signature.rpartition('-> ')[2]}", *arguments)
    assert not execution.faults
    return execution.results[0]


def numbers(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


@pytest.mark.parametrize(
    ("type", "lhs", "rhs", "product"), [("i3", 3, 3, 1), ("i8", 100, 2, -56), ("i100", 1 << 70, -4, -(1 << 72))]
)
def test_integers_have_their_exact_width(type, lhs, rhs, product):
    for shaped, wrap in ((type, lambda x: x), (f"tensor<1x{type}>", lambda x: [x])):
        signature = f"(%a: {shaped}, %b: {shaped}) -> {shaped}"
        assert result(signature, f"%r = arith.muli %a, %b : {shaped}", wrap(lhs), wrap(rhs)).item() == product


@pytest.mark.parametrize(("type", "dtype"), [("bf16", ml_dtypes.bfloat16), ("f8E4M3FN", ml_dtypes.float8_e4m3fn)])
def test_small_floats(type, dtype):
    a, vector = numbers(5).astype(dtype), f"vector<5x{type}>"
    square = result(f"(%a: {vector}) -> {vector}", f"%r = arith.mulf %a, %a : {vector}", a)
    assert square.dtype == dtype
    assert square.tolist() == (a * a).tolist()


def test_a_large_matmul_runs_as_arrays():
    a = numbers(256, 256)
    execution = run(MATMUL[0], f"{MATMUL[1]}\nreturn %r : {T2}", a, a, a, max_steps=100_000)
    np.testing.assert_allclose(execution.results[0], a @ a + a, atol=1e-3)


def test_a_strided_dilated_convolution():
    image, kernel = numbers(2, 10, 3), numbers(2, 3, 5)
    expected = image[:, 0:7:2] @ kernel[0] + image[:, 3:10:2] @ kernel[1]
    np.testing.assert_allclose(result(*CONVOLUTION, image, kernel, np.zeros((2, 4, 5))), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("program", "shapes"), [(MATMUL, [(3, 12), (12, 2), (3, 2)]), (CONVOLUTION, [(1, 8, 5), (2, 5, 2), (1, 3, 2)])]
)
def test_every_way_to_run_a_structured_op_rounds_alike(monkeypatch, program, shapes):
    arrays = [numbers(*shape) for shape in shapes]
    at_once = result(*program, *arrays)
    monkeypatch.setattr(structured, "_AT_ONCE", 0)
    assert_array_equal(result(*program, *arrays), at_once)
    monkeypatch.setattr(structured, "runs_in_lockstep", lambda _: False)
    assert_array_equal(result(*program, *arrays), at_once)


def test_overlapping_buffers_see_earlier_writes():
    body = """
      %from = memref.subview %m[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
      %to = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
      linalg.copy ins(%from : memref<3xi32, strided<[1]>>) outs(%to : memref<3xi32, strided<[1], offset: 1>>)
      return"""
    given = np.array([7, 1, 2, 3])
    execution = run("(%m: memref<4xi32>)", body, given)
    assert (execution.buffers[0].tolist(), given.tolist()) == ([7, 7, 7, 7], [7, 1, 2, 3])
    assert (execution.memory.copies, execution.memory.copied_bytes) == (1, 12)


def test_pack_pads_and_unpack_restores():
    tiling, packed = "outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 3]", "tensor<2x2x2x3xf32>"
    body = f"""
      %nine = arith.constant 9.0 : f32
      %e = tensor.empty() : {packed}
      %p = linalg.pack %a padding_value(%nine : f32) {tiling} into %e : tensor<5x4xf32> -> {packed}
      %o = tensor.empty() : tensor<5x4xf32>
      %u = linalg.unpack %p {tiling} into %o : {packed} -> tensor<5x4xf32>
      return %p, %u : {packed}, tensor<5x4xf32>"""
    a = numbers(5, 4)
    tiles, restored = run(f"(%a: tensor<5x4xf32>) -> ({packed}, tensor<5x4xf32>)", body, a).results
    assert_array_equal(tiles, np.pad(a, [(0, 1), (0, 0)], constant_values=9).reshape(2, 3, 2, 2).transpose(2, 0, 3, 1))
    assert_array_equal(restored, a)


def test_gather_scatter_concat_and_softmax():
    a, at = numbers(3, 4), [[2], [0]]
    given = "(%a: tensor<3x4xf32>, %i: tensor<2x1xindex>)"
    gather = "tensor.gather %a[%i] gather_dims([1]) : (tensor<3x4xf32>, tensor<2x1xindex>) -> tensor<2x3xf32>"
    assert_array_equal(result(f"{given} -> tensor<2x3xf32>", f"%r = {gather}", a, at), a.T[[2, 0]])
    scatter = f"""%g = {gather}
      %n = arith.negf %g : tensor<2x3xf32>
      %r = tensor.scatter %n into %a[%i] scatter_dims([1]) unique
        : (tensor<2x3xf32>, tensor<3x4xf32>, tensor<2x1xindex>) -> tensor<3x4xf32>"""
    assert_array_equal(result(f"{given} -> tensor<3x4xf32>", scatter, a, at), a * [-1, 1, -1, 1])
    concat = "%r = tensor.concat dim(1) %a, %a : (tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3x8xf32>"
    assert_array_equal(result(f"{given} -> tensor<3x8xf32>", concat, a, at), np.hstack([a, a]))
    softmax = "%r = linalg.softmax dimension(0) ins(%a : tensor<3x4xf32>) outs(%a : tensor<3x4xf32>) -> tensor<3x4xf32>"
    np.testing.assert_allclose(
        result(f"{given} -> tensor<3x4xf32>", softmax, a, at), np.exp(a) / np.exp(a).sum(0), 1e-5
    )


def test_views_of_bytes_share_them_and_keep_what_is_defined():
    body = """
      %bytes = memref.alloca() : memref<8xi8>
      %words = memref.view %bytes[%c0][] : memref<8xi8> to memref<2xi32>
      %one = arith.constant 1 : i8
      memref.store %one, %bytes[%c0] : memref<8xi8>
      %word = arith.constant 0x0A0B0C0D : i32
      memref.store %word, %words[%c1] : memref<2xi32>
      %r = vector.load %bytes[%c0] : memref<8xi8>, vector<8xi8>
      return %r : vector<8xi8>"""
    assert run("() -> vector<8xi8>", body).results[0].tolist() == [1, None, None, None, 13, 12, 11, 10]


def test_dealloc_frees_aliases_once_and_hands_over_what_is_retained():
    body = """
      %yes = arith.constant true
      %no = arith.constant false
      %a = memref.alloc() : memref<2xf32>
      %b = memref.alloc() : memref<2xf32>
      %c = memref.alloc() : memref<2xf32>
      %r:2 = bufferization.dealloc (%a, %a, %b, %c : memref<2xf32>, memref<2xf32>, memref<2xf32>, memref<2xf32>)
        if (%yes, %yes, %yes, %no) retain (%b, %c : memref<2xf32>, memref<2xf32>)
      return %r#0, %r#1 : i1, i1"""
    execution = run("() -> (i1, i1)", body)
    assert (execution.results, execution.faults, len(execution.leaks)) == ([True, False], [], 2)
    assert (execution.memory.allocations, execution.memory.frees, execution.memory.peak_bytes) == (3, 1, 24)


UNSET = "%m = memref.alloca() : memref<4xi32>\n%u = memref.load %m[%c0] : memref<4xi32>\n%zero = arith.constant 0 : i32"
FORALL = """%e = tensor.empty() : tensor<4xf32>
  %t = arith.constant dense<1.0> : tensor<2xf32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %e) -> tensor<4xf32> {
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[%i] [2] [1] : tensor<2xf32> into tensor<4xf32> }
  }"""
IN_PARALLEL = f"{UNSET}\nmemref.store %zero, %m[%c0] : memref<4xi32>\nscf.forall (%i) in (3) {{ BODY }}"
ATOMIC = "%old = memref.atomic_rmw addi %zero, %m[%c0] : (i32, memref<4xi32>) -> i32"
TRANSFER = f"{UNSET}\n%v = vector.transfer_read %m[%c2], %zero {{in_bounds = [FLAG]}} : memref<4xi32>, vector<4xi32>"


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (UNSET, None),
        (f"{UNSET}\n%v = arith.andi %u, %zero : i32\nvector.print %v : i32", None),
        (f"{UNSET}\n%v = arith.addi %u, %zero : i32\nvector.print %v : i32", "uninitialized value"),
        (f"{UNSET}\n%b = arith.cmpi eq, %u, %zero : i32\nscf.if %b {{}}", "uninitialized value"),
        (
            f"{UNSET}\n%i = arith.index_cast %u : i32 to index\nmemref.store %u, %m[%i] : memref<4xi32>",
            "uninitialized value",
        ),
        (
            "%a = arith.constant 127 : i8\n%b = arith.addi %a, %a overflow<nsw> : i8\nvector.print %b : i8",
            "poison value",
        ),
        ("%q = arith.divui %c1, %c0 : index", "undefined behaviour"),
        ("%s = arith.subi %c1, %c1 : index\nscf.for %i = %c0 to %c1 step %s {}", "undefined behaviour"),
        (FORALL, "race"),
        (IN_PARALLEL.replace("BODY", ATOMIC), None),
        (IN_PARALLEL.replace("BODY", f"{ATOMIC}\n%x = memref.load %m[%c0] : memref<4xi32>"), "race"),
        (
            IN_PARALLEL.replace(
                "BODY", "%x = memref.load %m[%c3] : memref<4xi32>\nmemref.store %x, %m[%i] : memref<4xi32>"
            ),
            None,
        ),
        (
            IN_PARALLEL.replace(
                "BODY", "%x = memref.load %m[%c2] : memref<4xi32>\nmemref.store %x, %m[%i] : memref<4xi32>"
            ),
            "race",
        ),
        (TRANSFER.replace("FLAG", "false"), None),
        (TRANSFER.replace("FLAG", "true"), "out-of-bounds access"),
        (
            "%m = memref.alloca() : memref<2x2xf32>\n%v = memref.load %m[%c0, %c2] : memref<2x2xf32>",
            "out-of-bounds access",
        ),
        (
            "%m = memref.alloca(%c3) : memref<?xf32>\n%v = memref.cast %m : memref<?xf32> to memref<4xf32>",
            "shape mismatch",
        ),
        ("%m = call @local() : () -> memref<f32>\n%v = memref.load %m[] : memref<f32>", "use after free"),
        ("%g = memref.get_global @one : memref<index>\nmemref.store %c0, %g[] : memref<index>", "write to constant"),
        ("%g = memref.get_global @one : memref<index>\nmemref.dealloc %g : memref<index>", "invalid free"),
        (
            """%a = memref.alloc() : memref<2xi8>
            %b = memref.realloc %a : memref<2xi8> to memref<4xi8>
            memref.dealloc %a : memref<2xi8>""",
            "double free",
        ),
    ],
)
def test_faults(body, kind):
    around = """
      memref.global constant @one : memref<index> = dense<1>
      func.func @local() -> memref<f32> {
        %m = memref.alloca() : memref<f32>
        return %m : memref<f32>
      }"""
    assert [fault.kind for fault in run("()", f"{body}\nreturn", around=around).faults] == [kind] * bool(kind)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('"my.op"() : () -> ()', "cannot run 'my.op'"),
        ("call @f() : () -> ()", "calls nest more than 1,000 deep"),
        ("%t = tensor.empty() : tensor<1000000x1000000xf32>", "needs more than 268,435,456 bytes"),
        ("%t = arith.constant dense<(1, 2)> : tensor<complex<i8>>", "no values of type 'tensor<complex<i8>>'"),
    ],
)
def test_what_stops_the_machine_is_named(body, message):
    with pytest.raises(ExecutionError, match=message):
        run("()", f"{body}\nreturn")


def test_only_live_tensors_count_against_the_bound():
    type = "tensor<8192xf32>"
    chain = "\n".join(f"%t{at + 1} = arith.negf %t{at} : {type}" for at in range(10))
    signature, options = f"(%t0: {type}) -> {type}", {"max_memory": 100_000}
    assert run(signature, f"{chain}\nreturn %t10 : {type}", np.ones(8192), **options).results[0][0] == 1
    late_uses = "\n".join(f"%u{at} = arith.negf %t{at} : {type}" for at in range(10))
    with pytest.raises(ExecutionError, match="more than 100,000 bytes"):
        run(signature, f"{chain}\n{late_uses}\nreturn %t10 : {type}", np.ones(8192), **options)
