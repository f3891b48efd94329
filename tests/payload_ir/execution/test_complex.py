"""Complex numbers mean the same to numpy, the machine, the lowerings and compiled code."""

import itertools

import numpy as np
import pytest

import interpreter
import payload_ir
from payload_ir.analysis.evaluation import evaluator_of
from payload_ir.execution.equivalence.arrays import results_difference
from payload_ir.execution.machine.cells import decode, encode, number_of
from tests.generators.complex_programs import BINARY, COMPARISONS, NAMES, OPS, TO_REAL
from tests.support import mlir_runner
from tests.support.markers import needs_mlir_runner
from tests.support.passes import after

DTYPES = {"f32": np.complex64, "f64": np.complex128}


def numbers(*parts):
    return np.array([complex(*pair) for pair in itertools.product(parts, repeat=2)])


ORDINARY = numbers(-2.5, -0.25, 0.375, 1.75)
AWKWARD = numbers(0.0, -0.0, 1.0, -3.0, 1e-30, 1e30, 89.0, np.inf, -np.inf, np.nan)


def program(names, part):
    """Applies each op to all elements of two arrays."""
    number = f"complex<{part}>"
    types = [part if name in TO_REAL else "i1" if name in COMPARISONS else number for name in names]
    tensors, array = ", ".join(f"tensor<?x{type}>" for type in types), f"tensor<?x{number}>"

    def each(pattern, separator=", "):
        operands = ["%z, %w" if name in BINARY else "%z" for name in names]
        return separator.join(pattern.format(*row) for row in zip(itertools.count(), names, types, operands))

    return payload_ir.parse(f"""
    func.func @f(%a: {array}, %b: {array}) -> ({tensors}) {{
      %zero = arith.constant 0 : index
      %size = tensor.dim %a, %zero : {array}
      {each("%e{0} = tensor.empty(%size) : tensor<?x{2}>", " ")}
      {each("%r{0}")} = linalg.generic {{
        indexing_maps = [{", ".join(["affine_map<(i) -> (i)>"] * (len(names) + 2))}], iterator_types = ["parallel"]
      }} ins(%a, %b : {array}, {array}) outs({each("%e{0}")} : {tensors}) {{
      ^bb0(%z: {number}, %w: {number}, {each("%o{0}: {2}")}):
        {each("%x{0} = {1} {3} : " + number, " ")}
        linalg.yield {each("%x{0}")} : {each("{2}")}
      }} -> ({tensors})
      return {each("%r{0}")} : {tensors}
    }}""")


def pairs(values, part):
    return [each.ravel().astype(DTYPES[part]) for each in np.meshgrid(values, values)]


def run(module, *arguments):
    return payload_ir.execute(module, "f", *arguments).results


def assert_alike(actual, expected, name):
    """Infinities and NaNs must be in the same parts."""
    for part in (np.real, np.imag):
        old, new = (np.where(np.isfinite(part(each)), 0, part(each)) for each in (expected, actual))
        np.testing.assert_array_equal(new, old, name)
    finite = np.isfinite(expected)
    np.testing.assert_allclose(actual[finite] + 0, expected[finite] + 0, 1e-4, 1e-36, err_msg=name)


@pytest.mark.parametrize("part", DTYPES)
def test_the_machine_agrees_with_numpy(part):
    z, w = pairs(ORDINARY, part)
    for name, actual in zip(OPS, run(program(NAMES, part), z, w), strict=True):
        expected = OPS[name](*[each.astype(complex) for each in (z, w)[: 1 + (name in BINARY)]])
        np.testing.assert_allclose(actual, expected, 100 * np.finfo(z.dtype).eps, err_msg=name)


@pytest.mark.parametrize(
    ("name", "z", "w", "expected"),
    [
        ("complex.abs", 3e30 + 4e30j, 0, 5e30),
        ("complex.abs", 3e-30 + 4e-30j, 0, 5e-30),
        ("complex.abs", complex(np.nan, -np.inf), 0, np.inf),
        ("complex.div", 4e30 + 2e30j, 2e30j, 1 - 2j),
        ("complex.div", 1 - 1j, 0, complex(np.inf, -np.inf)),
        ("complex.div", 1 + 1j, complex(np.inf, np.inf), 0),
        ("complex.sqrt", complex(-4, -0.0), 0, -2j),
        ("complex.sqrt", complex(-4, 0.0), 0, 2j),
        ("complex.sqrt", 0, 0, 0),
        ("complex.sign", 0, 0, 0),
        ("complex.exp", 89 + 0.785j, 0, np.exp(89 + 0.785j)),
        ("complex.exp", 200, 0, np.inf),
        ("complex.expm1", 1e-20 + 1e-20j, 0, 1e-20 + 1e-20j),
        ("complex.log1p", 1e-20 + 1e-20j, 0, 1e-20 + 1e-20j),
        ("complex.log", 0, 0, -np.inf),
        ("complex.tanh", -200 + 1j, 0, -1),
        ("complex.cos", 200j, 0, np.inf),
        ("complex.pow", 0, 0, 1),
        ("complex.pow", 0, 2, 0),
    ],
)
def test_extreme_numbers(name, z, w, expected):
    (actual,) = run(program([name], "f32"), np.array([z], np.complex64), np.array([w], np.complex64))
    assert_alike(actual, np.array([expected]), name)


@pytest.mark.parametrize("part", DTYPES)
def test_compiled_code_agrees_with_the_machine(part):
    module, arguments = program(NAMES, part), pairs(np.concatenate([AWKWARD[::3], ORDINARY[:4]]), part)
    compiled = payload_ir.jit(module, "f")(*arguments)
    for name, actual, expected in zip(OPS, compiled, run(module, *arguments), strict=True):
        if name not in ("complex.pow", "complex.atan2"):  # which magnify the last digit of a huge number
            assert_alike(actual, expected, name)


def test_single_numbers_agree_with_arrays():
    module, z, w = program(NAMES, "f32"), AWKWARD.astype(np.complex64), np.roll(AWKWARD, 13).astype(np.complex64)
    ops = [op for op in module.walk() if op.dialect == "complex"]
    for op, expected in zip(ops, run(module, z, w), strict=True):
        columns = [encode(each, op.operands[0].type).tolist() for each in (z, w)[: len(op.operands)]]
        number = number_of(op.result.type)
        actual = np.array(list(map(evaluator_of(op), *columns)), encode(expected, number).dtype)
        assert_alike(decode(actual, number), expected, op.name)


@pytest.mark.parametrize("complex_range", ["improved", "basic"])
def test_lowering_to_standard_keeps_the_meaning(complex_range):
    module, arguments = program(NAMES, "f32"), pairs(ORDINARY, "f32")
    expected = run(module, *arguments)
    module = after(module, "convert-complex-to-standard", **{"complex-range": complex_range})
    assert {op.name for op in module.walk() if op.dialect == "complex"} == {*NAMES[:2], "complex.create"}
    assert results_difference(expected, run(module, *arguments)) is None


SCALARS = """
func.func @f(%z: complex<f32>, %n: i32) -> (complex<f32>, i64, complex<f32>) {
  %i = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %turned = complex.mul %z, %i : complex<f32>
  %power = complex.powi %turned, %n : complex<f32>, i32
  %bits = complex.bitcast %z : complex<f32> to i64
  %back = complex.bitcast %bits : i64 to complex<f32>
  return %power, %bits, %back : complex<f32>, i64, complex<f32>
}"""


@pytest.mark.parametrize(
    "lowering", [None, "convert-complex-to-standard", "convert-complex-to-llvm", "convert-to-llvm"]
)
def test_python_numbers_go_in_and_out(lowering):
    module = payload_ir.parse(SCALARS)
    expected = [pytest.approx((1j * (1 + 2j)) ** -3), np.complex64(1 + 2j).view(np.int64), 1 + 2j]
    assert run(module, 1 + 2j, -3) == expected
    if lowering:
        module = after(module, lowering)
    assert list(payload_ir.jit(module, "f")(1 + 2j, -3)) == expected


def test_a_complex_array_does_not_pass_for_a_real_one():
    module = payload_ir.parse("func.func @f(%x: tensor<1xf32>) { return }")
    with pytest.raises(payload_ir.DiagnosticError, match="elements of type complex128"):
        run(module, np.array([1j]))


def test_the_check_sees_a_wrong_imaginary_part():
    script = """
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %old = transform.structured.match ops{["complex.constant"]} in %root : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.replace %old { complex.constant [0.0 : f32, 1.5 : f32] : complex<f32> }
          : (!transform.any_op) -> !transform.any_op
        transform.yield
      }
    }"""
    (finding,) = interpreter.check_script(payload_ir.parse(SCALARS), script).findings
    assert finding.kind == "different behaviour"


PRINTING = """
func.func private @printMemrefC32(memref<*xcomplex<f32>>)
memref.global "private" constant @one : memref<complex<f32>> = dense<(1.0, -1.0)>
memref.global "private" @some : memref<2xcomplex<f32>> = dense<[(3.0, 4.0), (0.5, -2.0)]>
func.func @main() {
  %i = arith.constant 1 : index
  %one = memref.get_global @one : memref<complex<f32>>
  %some = memref.get_global @some : memref<2xcomplex<f32>>
  %z = memref.load %some[%i] : memref<2xcomplex<f32>>
  %w = memref.load %one[] : memref<complex<f32>>
  %quotient = complex.div %z, %w : complex<f32>
  memref.store %quotient, %some[%i] : memref<2xcomplex<f32>>
  %unranked = memref.cast %some : memref<2xcomplex<f32>> to memref<*xcomplex<f32>>
  call @printMemrefC32(%unranked) : (memref<*xcomplex<f32>>) -> ()
  return
}"""


@needs_mlir_runner
def test_mlir_runner_takes_the_lowered_program():
    module = payload_ir.parse(PRINTING)
    printed = payload_ir.execute(module, "main").printed
    for text in (printed, mlir_runner.output_of_lowered(str(after(module, "test-lower-to-llvm")))):
        assert text.endswith("data = \n[(3,4),  (1.25,-0.75)]\n")
