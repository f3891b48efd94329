"""Takes the program of a seed through random steps, and compares what it computes before and after them."""

import re
from contextlib import contextmanager, suppress
from itertools import product
from random import Random

import numpy as np

import payload_ir
from interpreter import Session
from payload_ir.dialects import func, linalg, scf, tensor, vector
from payload_ir.execution import execute
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.types import i64
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.bufferization.to_allocation import ALLOC_OPS, MEMCPY_OPS, Allocation, bufferize_to_allocation
from payload_ir.transforms.functions.signatures import deduplicate_arguments, permute_signature
from tests.generators import complex_programs
from tests.generators.affine_nests import BUFFER, LONGEST, SIDE, affine_nest, vectorizer_options
from tests.generators.calling_programs import calling_program
from tests.generators.leaky_programs import leaky_program
from tests.generators.tensor_programs import WHOLE, tensor_program
from tests.support.mlir_runner import printed_numbers, printed_text
from tests.support.passes import after, checked_run

LICM, FREE, HOIST = "loop-invariant-code-motion", "buffer-deallocation", "buffer-loop-hoisting"
FLAGS = list(product([False, True], repeat=2))
INPUTS = np.arange(16, dtype=np.float32).reshape(2, 8)
PAIRS = [(0, 1), (2, 2), (3, -5)]
GRIDS = (np.arange(3 * SIDE * SIDE, dtype=np.int32) * 37 % 101 - 20).reshape(3, SIDE, SIDE)
DESTINATIONS = linalg.Structured | tensor.Insert | tensor.InsertSlice | vector.TransferWrite | scf.For


def check_tensors(seed, *, runner=False):
    """Gives the steps that applied, and those that were refused."""
    random = Random(seed)
    text = tensor_program(random)
    with _noting(seed, text) as steps:
        expected = _results(payload_ir.parse(text), may_leak=True)
        module = payload_ir.parse(text + _TENSOR_MAIN * runner)
        if random.random() < 0.5:
            module = _after(module, steps, LICM)
        if random.random() < 0.5:
            _apply(module, steps, "loop.hoist_loop_invariant_subsets", "scf.for")
        for _ in range(random.choice([0, 1, 2, 4])):
            _allocate_one(random, module, steps, spaces=not runner)
        layout = random.choice(["infer-layout-map", "identity-layout-map"])
        options = {"bufferize-function-boundaries": "", "allow-return-allocs-from-loops": ""}
        try:
            module = _after(module, steps, "one-shot-bufferize", **options, **{_LAYOUT: layout})
        except Refusal:
            if not any("memory_space" in step for step in steps):  # a join of two memory spaces has no type
                raise
            return [*steps, "one-shot-bufferize refused"]
        frees = random.random() < 0.5
        for name in [HOIST] * (random.random() < 0.5) + [FREE] * frees + ["canonicalize"] * (random.random() < 0.3):
            module = _after(module, steps, name)
        np.testing.assert_array_equal(_results(module, may_leak=not frees), expected)
        if runner:
            np.testing.assert_allclose(printed_numbers(str(module)), expected, rtol=1e-5)
    return steps


def check_buffers(seed, *, runner=False):
    random = Random(seed)
    text = leaky_program(seed, without=("dma", "scope") if runner else ())  # MLIR cannot lower these
    with _noting(seed, text) as steps:
        module = payload_ir.parse(text)
        before = execute(module, "main")
        assert not before.faults, before.faults[0]
        if random.random() < 0.5:
            _apply(module, steps, "structured.hoist_redundant_vector_transfers", "func.func")
        early = random.sample([LICM, HOIST, "buffer-hoisting", "promote-buffers-to-stack"], random.randrange(3))
        late = random.sample([HOIST, "optimize-allocation-liveness", "canonicalize", FREE], random.randrange(3))
        for name in (*early, FREE, *late):
            module = _after(module, steps, name)
        checked_run(module, before)
        if runner:
            printed = printed_text(_with_main(module, _BUFFER_MAIN))
            assert int(printed) == before.results[0]
    return steps


def check_calls(seed, *, runner=False):
    random = Random(seed)
    text = calling_program(random)
    with _noting(seed, text) as steps:
        module = payload_ir.parse(text)
        expected = [int(_sound_run(module, *pair).results[0]) for pair in PAIRS]
        for _ in range(random.randint(1, 3)):
            _change_signature(random, module, steps)
            name = random.choice(["inline", "sccp", "duplicate-function-elimination"])
            options = {"default-pipeline": random.choice(["canonicalize", "", "sccp,cse"])} if name == "inline" else {}
            module = _after(module, steps, name, **options)
        assert [int(_sound_run(module, *pair).results[0]) for pair in PAIRS] == expected
        if runner:
            assert _printed_integers(module, _CALLS_MAIN) == expected
    return steps


def check_affine_nests(seed, *, runner=False):
    random = Random(seed)
    text = affine_nest(random)
    with _noting(seed, text) as steps:
        module = payload_ir.parse(text)
        vectorized = _after(module, steps, "affine-super-vectorize", **vectorizer_options(random))
        steps += ["vectorized"] * (str(vectorized) != str(module))
        for length in (0, LONGEST - 1, LONGEST):
            expected = _nest_outcome(module, length)
            assert _nest_outcome(vectorized, length) == expected
        if runner:
            assert _printed_integers(vectorized, _NEST_MAIN) == expected
    return steps


def check_complex_numbers(seed, *, runner=False):
    random = Random(seed)
    text, expected = complex_programs.complex_program(random)
    with _noting(seed, text) as steps:
        module = payload_ir.parse(text + _COMPLEX_MAIN * runner)
        names = ["linalg-fuse-elementwise-ops", "canonicalize", "cse", "sccp", "convert-complex-to-standard"]
        for name in random.sample(names, random.randint(1, len(names))):
            module = _after(module, steps, name)
        module = _after(module, steps, "one-shot-bufferize", **{"bufferize-function-boundaries": ""})
        np.testing.assert_allclose(_sound_run(module, *complex_programs.INPUTS).results, expected, atol=1e-8)
        if runner:
            printed = printed_numbers(str(_after(module, steps, "test-lower-to-llvm")))
            np.testing.assert_allclose(printed, expected[-1].view(float), rtol=1e-5, atol=1e-8)
    return steps


CHECKS = {
    "tensors": check_tensors,
    "buffers": check_buffers,
    "calls": check_calls,
    "affine": check_affine_nests,
    "complex": check_complex_numbers,
}

_LAYOUT = "function-boundary-type-conversion"


@contextmanager
def _noting(seed, text):
    steps = []
    try:
        yield steps
    except Exception as error:
        error.add_note(f"{text}\nseed {seed}: {', '.join(steps)}")
        raise


def _after(module, steps, name, **options):
    steps.append(name)
    return after(module, name, **options)


def _apply(module, steps, name, target):
    session = Session(module)
    session.apply(name, session.apply("structured.match", session.root, ops=[target]))
    steps.append(name)


def _allocate_one(random, module, steps, *, spaces):
    """Bufferizes one op to an allocation, with any of the options."""
    ops = [op for op in module.walk(DESTINATIONS) if op.results]
    allocation = Allocation(
        memory_space=IntegerAttr(3, i64) if spaces and random.random() < 0.05 else None,
        memcpy_op=random.choice(MEMCPY_OPS),
        alloc_op=random.choice(list(ALLOC_OPS)),
        destination_only=random.random() < 0.4,
        emit_dealloc=random.random() < 0.5,
    )
    try:
        if ops:
            with (rewriter := Rewriter()).transaction():  # as the interpreter does around a step
                bufferize_to_allocation(rewriter, random.choice(ops), allocation)
            steps += (f"bufferize_to_allocation {key}={value}" for key, value in allocation._asdict().items() if value)
    except Refusal:
        steps.append("bufferize_to_allocation refused")


def _change_signature(random, module, steps):
    """Of a function other than `@f`, whose callers are outside."""
    if not (functions := [op for op in module.walk(func.Func) if op.sym_name != "f"]):
        return
    function = random.choice(functions)
    types = function.function_type.inputs, function.function_type.results
    orders = (random.sample(range(len(each)), len(each)) for each in types)
    permute_signature(Rewriter(), function, *orders, adjust_calls=True)
    steps.append("replace_func_signature")
    for function in functions:
        with suppress(Refusal):
            deduplicate_arguments(Rewriter(), function)
            steps.append("deduplicate_func_args")


def _sound_run(module, *arguments):
    run = execute(module, "f", *arguments)
    assert not run.faults, run.faults[0]
    return run


def _nest_outcome(module, length):
    run = _sound_run(module, *GRIDS, length, 11)
    return [number for array in (*run.results, *run.buffers.values()) for number in np.ma.ravel(array).tolist()]


def _with_main(module, main):
    functions = str(module).replace("@main", "@hash").rstrip().removesuffix("}")
    return f"{functions}{main}}}"


def _printed_integers(module, main):
    return list(map(int, re.findall(r"-?\d+", printed_text(_with_main(module, main)))))


def _results(module, *, may_leak):
    numbers = []
    for flags in FLAGS:
        run = execute(module, "f1", *INPUTS.copy(), *flags)
        assert not run.faults, run.faults[0]
        assert may_leak or not run.leaks, run.leaks[0]
        numbers += (number for result in run.results for number in np.ma.filled(np.ma.ravel(result), np.nan))
    return numbers


def _printing_call(number, flags):
    first, second, scalar = (f"%r{number}#{position}" for position in range(3))
    passed = ", ".join(f"%{str(flag).lower()}" for flag in flags)
    lines = [f"%r{number}:3 = call @f1(%a, %b, {passed}) : ({WHOLE}, {WHOLE}, i1, i1) -> ({WHOLE}, {WHOLE}, f32)"]
    for lanes, result in (f"%x{number}", first), (f"%y{number}", second):
        lines += [f"{lanes} = vector.transfer_read {result}[%c0], {scalar} : {WHOLE}, vector<8xf32>"]
        lines += [f"vector.print {lanes} : vector<8xf32>"]
    return "\n".join([*lines, f"vector.print {scalar} : f32\n"])


_TENSOR_MAIN = f"""
func.func @main() {{
%c0 = arith.constant 0 : index
%true = arith.constant true
%false = arith.constant false
%a = arith.constant dense<{INPUTS[0].tolist()}> : {WHOLE}
%b = arith.constant dense<{INPUTS[1].tolist()}> : {WHOLE}
{"".join(map(_printing_call, range(len(FLAGS)), FLAGS))}return
}}"""

_BUFFER_MAIN = """
func.func @main() {
  %hash = call @hash() : () -> i64
  vector.print %hash : i64
  return
}"""


def _printing_pair(number, pair):
    return f"""
%x{number} = arith.constant {pair[0]} : i32
%y{number} = arith.constant {pair[1]} : i32
%r{number} = call @f(%x{number}, %y{number}) : (i32, i32) -> i32
vector.print %r{number} : i32"""


_CALLS_MAIN = f"""
func.func @main() {{{"".join(map(_printing_pair, range(len(PAIRS)), PAIRS))}
return
}}"""


def _for_each_grid(template):
    return "\n".join(template.format(number=number, numbers=grid.tolist()) for number, grid in enumerate(GRIDS))


_NEST_MAIN = f"""
{_for_each_grid(f"memref.global @grid{{number}} : {BUFFER} = dense<{{numbers}}>")}
func.func @show(%grid: {BUFFER}) {{
  affine.for %i = 0 to {SIDE} {{
    %row = affine.vector_load %grid[%i, 0] : {BUFFER}, vector<{SIDE}xi32>
    vector.print %row : vector<{SIDE}xi32>
  }}
  return
}}
func.func @main() {{
{_for_each_grid(f"%g{{number}} = memref.get_global @grid{{number}} : {BUFFER}")}
%n = arith.constant {LONGEST} : index
%x = arith.constant 11 : i32
%r = call @f(%g0, %g1, %g2, %n, %x) : ({BUFFER}, {BUFFER}, {BUFFER}, index, i32) -> i32
vector.print %r : i32
{_for_each_grid(f"call @show(%g{{number}}) : ({BUFFER}) -> ()")}
return
}}"""


def _complex_constant(numbers):
    pairs = ", ".join(f"({number.real}, {number.imag})" for number in numbers)
    return f"arith.constant dense<[{pairs}]> : {complex_programs.TENSOR}"


_COMPLEX_MAIN = f"""
!t = {complex_programs.TENSOR}
func.func @main() {{
%a = {_complex_constant(complex_programs.INPUTS[0])}
%b = {_complex_constant(complex_programs.INPUTS[1])}
%r:3 = call @f(%a, %b) : (!t, !t) -> (!t, !t, !t)
affine.for %i = 0 to 3 {{
  %z = tensor.extract %r#2[%i] : !t
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  vector.print %re : f64
  vector.print %im : f64
}}
return
}}"""
