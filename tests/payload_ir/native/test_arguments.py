"""What a kernel takes."""

import ml_dtypes
import numpy as np
import pytest

from payload_ir import DiagnosticError, jit, parse
from payload_ir.native import ArgumentError
from tests.support.functions import MATMUL, module_of

STRIDED = "memref<?x?xf32, strided<[?, ?], offset: ?>>"


def kernel_of(signature, body, around=""):
    return jit(module_of(signature, body, around), "f")


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.fixture(scope="module")
def copy():
    """From a dense buffer to one of any layout, by way of a callee."""
    return kernel_of(
        f"(%a: memref<2x?xf32>, %b: {STRIDED})",
        f"call @copy(%a, %b) : (memref<2x?xf32>, {STRIDED}) -> ()\nreturn",
        f"""func.func private @copy(%a: memref<2x?xf32>, %b: {STRIDED}) {{
          memref.copy %a, %b : memref<2x?xf32> to {STRIDED}
          return
        }}""",
    )


def test_a_memref_is_used_in_place(copy):
    source, whole = read_only(np.arange(6, dtype=np.float32).reshape(2, 3)), np.zeros((7, 4), np.float32)
    assert copy(source, whole[1::2, 1:3].T) is None
    assert whole[1::2, 1:3].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert whole.sum() == 15
    copy(np.zeros((2, 0), np.float32), np.zeros((2, 0), np.float32))


GOOD = np.zeros((2, 3), np.float32)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([GOOD], "@f takes 2 arguments, but 1 were given"),
        ([GOOD.astype(float), GOOD], r"argument #0 of @f is a 'memref<2x\?xf32>', .* dtype float64, not float32"),
        ([GOOD.astype(">f4"), GOOD], "argument #0 .* dtype >f4"),
        ([GOOD.T, GOOD], "argument #0 .* the shape 3x2"),
        ([GOOD, GOOD[0]], "argument #1 .* the shape 3"),
        ([np.asfortranarray(GOOD), GOOD], r"argument #0 .* layout has the strides \[1, 2\]"),
        ([GOOD, GOOD[::-1]], r"argument #1 .* strides \[-3, 1\]"),
        ([GOOD, read_only(GOOD.copy())], "argument #1 .* read-only array"),
        ([GOOD.tolist(), GOOD], "argument #0 .* a list"),
        ([np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3), GOOD], "argument #0 .* not aligned to 4 bytes"),
    ],
)
def test_a_misfit_is_named(copy, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        copy(*arguments)


def test_a_tensor_is_never_changed_and_may_have_any_layout():
    module = module_of(MATMUL[0], f"{MATMUL[1]}\nreturn %r : tensor<?x?xf32>")
    text = str(module)
    a, c = np.arange(6, dtype=np.float32).reshape(2, 3), np.ones((2, 2), np.float32)
    kernel = jit(module, "f")
    assert kernel(a, a.T, c).tolist() == [[6, 15], [15, 51]]
    assert kernel([[1]], [[2.5]], read_only(c[:1, :1])).tolist() == [[3.5]]
    assert c.tolist() == [[1, 1], [1, 1]]
    assert str(module) == text
    with pytest.raises(ArgumentError, match=r"argument #2 .* has the size 2 in dimension 1, but argument #1 has 3"):
        kernel(a, a, c)


def test_a_tensor_keeps_its_value_while_a_memref_over_it_is_written():
    kernel = kernel_of(
        "(%t: tensor<1xi32>, %m: memref<1xi32>, %x: i32) -> i32",
        "memref.store %x, %m[%c0] : memref<1xi32>\n%r = tensor.extract %t[%c0] : tensor<1xi32>\nreturn %r : i32",
    )
    both = np.array([1], np.int32)
    assert (kernel(both, both, 7), both[0]) == (1, 7)


def test_numbers_and_vectors_come_back_as_they_went():
    given = {
        "i1": True,
        "i8": -3,
        "ui8": 200,
        "i4": -8,
        "index": -(2**62),
        "i128": -(2**100),
        "f16": 1.5,
        "bf16": -2.25,
        "f32": 0.5,
        "f64": 0.1,
        "vector<2x3xf32>": [[1, 2, 3], [4, 5, 6]],
        "vector<3xi1>": [True, False, True],
        "vector<2xi4>": [-2, 7],
    }
    names = [f"%a{position}" for position in range(len(given))]
    kernel = kernel_of(
        f"({', '.join(map(': '.join, zip(names, given, strict=True)))}) -> ({', '.join(given)})",
        f"return {', '.join(names)} : {', '.join(given)}",
    )
    values = list(given.values())
    returned = [each.tolist() if isinstance(each, np.ndarray) else each for each in kernel(*values)]
    assert returned == values
    assert list(map(type, returned)) == list(map(type, values))
    assert kernel(np.True_, 255, *values[2:])[:2] == (True, -1)
    for position, wrong, message in (1, 256, "the number 256"), (2, -1, "-1"), (4, 1.0, "a float"), (8, "1", "a str"):
        with pytest.raises(ArgumentError, match=f"argument #{position} .*{message}"):
            kernel(*values[:position], wrong, *values[position + 1 :])


@pytest.mark.parametrize(
    ("element", "dtype"), [("bf16", ml_dtypes.bfloat16), ("f16", np.float16), ("i1", bool), ("index", np.int64)]
)
def test_element_types(element, dtype):
    add = "arith.addf" if "f" in element else "arith.ori"
    type = f"tensor<3x{element}>"
    kernel = kernel_of(f"(%a: {type}, %b: {type}) -> {type}", f"%r = {add} %a, %b : {type}\nreturn %r : {type}")
    result = kernel(np.array([0, 1, 0], dtype), np.array([0, 0, 1], dtype))
    assert (result.dtype, result.tolist()) == (dtype, [0, 1, 1])


def test_a_static_offset_and_padded_vectors():
    type = "memref<2xvector<3xf32>, strided<[2], offset: 5>>"
    kernel = kernel_of(
        f"(%m: {type}) -> vector<3xf32>", f"%r = memref.load %m[%c1] : {type}\nreturn %r : vector<3xf32>"
    )
    assert kernel(np.arange(16, dtype=np.float32).reshape(4, 4)[::2, :3]).tolist() == [8, 9, 10]


def test_an_unranked_buffer_must_be_what_it_is_cast_to():
    kernel = kernel_of(
        "(%u: memref<*xi32>) -> (index, i32)",
        """%rank = memref.rank %u : memref<*xi32>
        %m = memref.cast %u : memref<*xi32> to memref<?x2xi32>
        %r = memref.load %m[%c1, %c1] : memref<?x2xi32>
        return %rank, %r : index, i32""",
    )
    assert kernel(np.arange(4, dtype=np.uint32).reshape(2, 2)) == (2, 3)
    with pytest.raises(ArgumentError, match="the shape 4"):
        kernel(np.arange(4, dtype=np.int32))


def test_a_function_that_frees_its_argument_leaves_the_array_alone():
    kernel = kernel_of("(%m: memref<4xf32>)", "memref.dealloc %m : memref<4xf32>\nreturn")
    kernel(array := np.ones(4, np.float32))
    assert array.sum() == 4


def test_what_cannot_be_called_is_refused():
    with pytest.raises(DiagnosticError, match="argument #0 is a 'memref<4xi3>', for which"):
        kernel_of("(%m: memref<4xi3>)", "return")
    with pytest.raises(DiagnosticError, match="did you mean 'matmul'"):
        jit(parse("func.func @matmul() { return }"), "matmull")
