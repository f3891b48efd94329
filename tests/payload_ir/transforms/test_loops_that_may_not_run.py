"""Work that is valid only if its loop runs must not run without it, and must still be hoisted."""

import pytest

import interpreter
import payload_ir
from payload_ir.dialects import memref, scf, tensor, vector
from payload_ir.execution import execute
from tests.support.passes import after

LOOPS = {
    "for": "scf.for %i = %c0 to %n step %c1 iter_args(%acc = %d) -> (tensor<4xi32>) {{\n{}\nscf.yield %next",
    "affine": "affine.for %i = 0 to min affine_map<()[n] -> (n, 9)>()[%n] iter_args(%acc = %d) -> (tensor<4xi32>) {{\n"
    "{}\naffine.yield %next",
    "nest": "scf.for %j = %c0 to %m step %c1 iter_args(%outer = %d) -> (tensor<4xi32>) {{\n"
    "%inner = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %outer) -> (tensor<4xi32>) {{\n{}\n"
    "scf.yield %next : tensor<4xi32>\n}}\nscf.yield %inner",
}
KEEP = "\n%next = tensor.insert %x into %acc[%c0] : tensor<4xi32>"
FROM_INDEX = "\n%x = arith.index_cast %k : index to i32" + KEEP
FIRST = "\n%x = tensor.extract %part[%c0] : tensor<2xi32>" + KEEP

INVARIANT = [
    "%x = tensor.extract %d[%at] : tensor<4xi32>" + KEEP,
    "%next = tensor.insert %one into %d[%at] : tensor<4xi32>",
    "%part = tensor.extract_slice %d[%at] [2] [1] : tensor<4xi32> to tensor<2xi32>" + FIRST,
    "%e = tensor.splat %one[%at] : tensor<?xi32>\n%part = tensor.cast %e : tensor<?xi32> to tensor<2xi32>" + FIRST,
    "%k = affine.apply affine_map<()[a, n] -> (a mod n)>()[%at, %n]" + FROM_INDEX,
    "%k = affine.min affine_map<()[a, n] -> (a ceildiv n, 3)>()[%at, %n]" + FROM_INDEX,
    "%k, %l = affine.delinearize_index %c1 into (4, %n) : index, index" + FROM_INDEX,
    "%v = vector.transfer_read %d[%at], %one {in_bounds = [true]} : tensor<4xi32>, vector<2xi32>\n"
    "%x = vector.extract %v[0] : i32 from vector<2xi32>" + KEEP,
]
SLICE = """%old = tensor.extract_slice %acc[%at] [2] [1] : tensor<4xi32> to tensor<2xi32>
%new = arith.addi %old, %old : tensor<2xi32>
%next = tensor.insert_slice %new into %acc[%at] [2] [1] : tensor<2xi32> into tensor<4xi32>"""
VIEW = "memref<2xi32, strided<[1], offset: ?>>"
TRANSFER = f"""%view = memref.subview %buffer[%at] [2] [1] : memref<4xi32> to {VIEW}
%old = vector.transfer_read %view[%c0], %one {{in_bounds = [true]}} : {VIEW}, vector<2xi32>
%new = arith.addi %old, %old : vector<2xi32>
vector.transfer_write %new, %view[%c0] {{in_bounds = [true]}} : vector<2xi32>, {VIEW}
%next = tensor.insert %one into %acc[%c0] : tensor<4xi32>"""
SCRATCH = """%scratch = memref.{}(%at) : memref<?xi32>
memref.store %one, %scratch[%c0] : memref<?xi32>
%x = memref.load %scratch[%c0] : memref<?xi32>"""
PAD = """%piece = tensor.extract_slice %d[%at] [1] [1] : tensor<4xi32> to tensor<1xi32>
%part = tensor.pad %piece low[0] high[1] {
^bb0(%p: index):
  tensor.yield %one : i32
} : tensor<1xi32> to tensor<2xi32>"""


def program(loop, body):
    return payload_ir.parse(f"""
func.func @f(%m: index, %n: index, %at: index) -> (tensor<4xi32>, i32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %d = arith.constant dense<[5, 6, 7, 8]> : tensor<4xi32>
  %buffer = memref.alloca() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%buffer : memref<4xi32>)
  %r = {LOOPS[loop].format(body)} : tensor<4xi32>
  }}
  %cell = memref.load %buffer[%c2] : memref<4xi32>
  return %r, %cell : tensor<4xi32>, i32
}}""")


def assert_same(before, changed):
    for arguments in (2, 3, 2), (2, 0, -7), (2, 0, 1000), (0, 0, -7):
        old, new = (execute(payload_ir.parse(str(module)), "f", *arguments) for module in (before, changed))
        assert not old.faults and not new.faults, (*old.faults, *new.faults)
        assert str(old.results) == str(new.results)


def is_outside_loops(module, kind):
    ancestors = [parent for op in module.walk(kind) for parent in op.ancestors()]
    return bool(ancestors) and not any(parent.name.endswith(".for") for parent in ancestors)


@pytest.mark.parametrize("body", INVARIANT)
@pytest.mark.parametrize("loop", ["for", "nest"])
def test_licm_leaves_what_may_fault(loop, body):
    before = program(loop, body)
    assert_same(before, after(before, "loop-invariant-code-motion"))


def test_licm_moves_what_cannot_fault():
    moved = after(program("nest", INVARIANT[0].replace("%at", "%c2")), "loop-invariant-code-motion")
    assert is_outside_loops(moved, tensor.Extract)


def test_licm_moves_anything_pure_out_of_a_loop_that_runs():
    before = payload_ir.parse(str(program("for", INVARIANT[0])).replace("to %arg1", "to %c2"))
    assert is_outside_loops(after(before, "loop-invariant-code-motion"), tensor.Extract)


@pytest.mark.parametrize("loop", LOOPS)
def test_a_subset_leaves_under_a_guard(loop):
    before = program(loop, SLICE)
    session = interpreter.Session(module := before.clone())
    loops = session.apply("structured.match", session.root, ops=["scf.for", "affine.for"])
    session.apply("loop.hoist_loop_invariant_subsets", loops)
    assert is_outside_loops(module, tensor.ExtractSlice)
    assert_same(before, module)


@pytest.mark.parametrize("loop", LOOPS)
def test_a_transfer_leaves_with_its_view(loop):
    before = program(loop, TRANSFER)
    session = interpreter.Session(module := before.clone())
    session.apply(
        "structured.hoist_redundant_vector_transfers",
        session.apply("structured.match", session.root, ops=["func.func"]),
    )
    assert is_outside_loops(module, vector.Transfer)
    assert_same(before, module)


@pytest.mark.parametrize("kind", ["alloc", "alloca"])
@pytest.mark.parametrize("loop", LOOPS)
def test_a_buffer_is_empty_unless_the_loop_runs(loop, kind):
    before = program(loop, SCRATCH.format(kind) + KEEP)
    hoisted = after(before, "buffer-loop-hoisting")
    assert is_outside_loops(hoisted, memref.Alloc | memref.Alloca)
    assert_same(before, hoisted)


@pytest.mark.parametrize("loop", ["for", "nest"])
def test_tiles_are_padded_only_if_the_loop_runs(loop):
    before = program(loop, PAD + FIRST)
    session = interpreter.Session(module := before.clone())
    session.apply(
        "structured.hoist_pad", session.apply("structured.match", session.root, ops=["tensor.pad"]), num_loops=2
    )
    assert is_outside_loops(module, tensor.Pad)
    assert_same(before, module)


def test_a_loop_runs_if_the_loop_around_it_has_its_bounds():
    before = payload_ir.parse(str(program("nest", INVARIANT[0])).replace("to %arg0", "to %arg1"))
    moved = after(before, "loop-invariant-code-motion")
    (extract,), (outer, _) = moved.walk(tensor.Extract), moved.walk(scf.For)
    assert extract.parent is outer
