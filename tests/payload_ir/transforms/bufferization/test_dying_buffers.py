"""A tensor outlives the buffer that `bufferize_to_allocation` gave it, and a buffer outlives the tensor's updates."""

import pytest

import payload_ir
from payload_ir.dialects import func, memref, tensor
from payload_ir.execution import execute
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.bufferization.to_allocation import Allocation, bufferize_to_allocation
from tests.support.passes import after

T, M = "tensor<4xi32>", "memref<4xi32>"
MAKE = f"%u = tensor.insert %k into %t[%c0] : {T}"
TAKE = f"%m = bufferization.to_buffer %u read_only : {T} to {M}"
READ = f"%x = tensor.extract %r[%c0] : {T}"
LOAD = f"%x = memref.load %m[%c0] : {M}"
OUTLIVING = {
    "later block": f"{MAKE}\ncf.br ^next\n^next:\n%x = tensor.extract %u[%c0] : {T}",
    "block argument": f"{MAKE}\ncf.br ^next(%u : {T})\n^next(%r: {T}):\n{READ}",
    "slice in a later block": f"{MAKE}\n%s = tensor.extract_slice %u[0] [2] [1] : {T} to tensor<2xi32>\n"
    "cf.br ^next\n^next:\n%x = tensor.extract %s[%c0] : tensor<2xi32>",
    "buffer in a later block": f"{MAKE}\n{TAKE}\ncf.br ^next\n^next:\n{LOAD}",
    "branch": f"%r = scf.if %yes -> {T} {{\n{MAKE}\nscf.yield %u : {T}\n}} else {{\nscf.yield %t : {T}\n}}\n{READ}",
    "loop": f"%r = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %t) -> {T} "
    f"{{\n{MAKE}\nscf.yield %u : {T}\n}}\n{READ}",
    "yielded buffer": f"%b = scf.execute_region -> {M} {{\n{MAKE}\n{TAKE}\nscf.yield %m : {M}\n}}\n"
    f"%x = memref.load %b[%c0] : {M}",
    "returned": f"%r = call @tensor(%t, %k, %c0) : ({T}, i32, index) -> {T}\n{READ}",
    "returned buffer": f"%m = call @buffer(%t, %k, %c0) : ({T}, i32, index) -> {M}\n{LOAD}",
}
CALLEES = f"""
func.func private @tensor(%t: {T}, %k: i32, %c0: index) -> {T} {{\n{MAKE}\nreturn %u : {T}\n}}
func.func private @buffer(%t: {T}, %k: i32, %c0: index) -> {M} {{\n{MAKE}\n{TAKE}\nreturn %m : {M}\n}}
func.func private @view(%u: {T}) -> {M} {{\n{TAKE}\nreturn %m : {M}\n}}
"""
UPDATE = f"%later = tensor.insert %one into %u[%c0] : {T}\n%y = tensor.extract %later[%c1] : {T}\nvector.print %y : i32"
ESCAPING = {
    "from a callee": f"{MAKE}\n%m = call @view(%u) : ({T}) -> {M}\n{UPDATE}\n{LOAD}",
    "into a loop": f"{MAKE}\n{TAKE}\n%b, %x = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %m, %old = %k) "
    f"-> ({M}, i32) {{\n{UPDATE}\n%new = memref.load %a[%c0] : {M}\nscf.yield %a, %new : {M}, i32\n}}",
}


def program(body):
    return payload_ir.parse(f"""{CALLEES}
func.func @main() -> i32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %yes = arith.constant true
  %one = arith.constant 1 : i32
  %k = arith.constant 7 : i32
  %t = tensor.splat %one : {T}
  {body}
  return %x : i32
}}""")


def assert_gives_seven(module):
    options = {"bufferize-function-boundaries": "", "allow-return-allocs-from-loops": ""}
    options["function-boundary-type-conversion"] = "identity-layout-map"
    run = execute(after(module, "one-shot-bufferize", **options), "main")
    assert (run.faults, list(run.results)) == ([], [7])


@pytest.mark.parametrize("allocation", [Allocation(emit_dealloc=True), Allocation(alloc_op="memref.alloca")])
@pytest.mark.parametrize("name", OUTLIVING)
def test_a_tensor_outlives_its_buffer(name, allocation):
    module = program(OUTLIVING[name])
    for op in module.walk(tensor.Insert):
        bufferize_to_allocation(Rewriter(), op, allocation)
    assert_gives_seven(module)


def test_a_buffer_is_freed_on_one_path():
    make = f"%b = memref.alloc() : {M}\nmemref.store %k, %b[%c0] : {M}"
    view = f"%r = bufferization.to_tensor %b restrict : {M} to {T}"
    assert_gives_seven(program(f"{make}\n{view}\nscf.if %yes {{\nmemref.dealloc %b : {M}\n}}\n{READ}"))


@pytest.mark.parametrize("name", ESCAPING)
def test_an_update_does_not_show_in_a_buffer_that_was_taken_before(name):
    assert_gives_seven(program(ESCAPING[name]))


def test_a_slice_that_is_copied_after_its_insertion_was_bufferized():
    module = program(f"""%part = tensor.extract_slice %t[2] [2] [1] : {T} to tensor<2xi32>
        %new = tensor.insert %k into %part[%c0] : tensor<2xi32>
        %r = tensor.insert_slice %new into %t[2] [2] [1] : tensor<2xi32> into {T}
        %c2 = arith.constant 2 : index
        %seven = tensor.extract %r[%c2] : {T}
        %still_one = tensor.extract %t[%c2] : {T}
        %x = arith.muli %seven, %still_one : i32""")
    bufferize_to_allocation(Rewriter(), module.walk(tensor.InsertSlice)[0], Allocation())
    assert_gives_seven(module)


def test_a_buffer_that_is_stored_is_a_copy():
    store = f"%cell = memref.alloca() : memref<{M}>\nmemref.store %m, %cell[] : memref<{M}>"
    module = program(f"{MAKE}\n{TAKE}\n{store}\n{UPDATE}\n%x = arith.constant 0 : i32")
    main = after(module, "one-shot-bufferize", **{"allow-unknown-ops": ""}).walk(func.Func)[-1]
    (copy,) = main.walk(memref.Copy)
    assert [op.value for op in main.walk(memref.Store) if op.value.type is copy.target.type] == [copy.target]
