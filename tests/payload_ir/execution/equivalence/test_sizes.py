"""The dynamic sizes that a comparison tries: those that reach further tiles, and those that ops must agree on."""

import pytest

from payload_ir.execution import assert_same_behaviour, compare
from payload_ir.execution.equivalence.settings import Settings
from payload_ir.execution.machine.limits import Limits
from tests.support.functions import module_of
from tests.support.passes import after

M = "memref<?x?xi32>"
START = f"""%tile = arith.constant 32 : index
%k = arith.constant 77 : i32
%rows = memref.dim %m, %c0 : {M}
%columns = memref.dim %m, %c1 : {M}"""
LOOPS = {
    "for": "scf.for %i = %c0 to %rows step %tile {",
    "affine": "affine.for %i = 0 to %rows step 32 {",
    "forall": """%count = affine.apply affine_map<()[n] -> (n ceildiv 32)>()[%rows]
        scf.forall (%t) in (%count) {
        %i = arith.muli %t, %tile : index""",
}
RIGHT = "32, n - i"
WRONG = {
    "only the first tile is cut short": "32, n",
    "the second tile is empty": "32, n - i, 32 - i mod 64",
}


def filled_at_once():
    return module_of(f"(%m: {M})", f"{START}\nlinalg.fill ins(%k : i32) outs(%m : {M})\nreturn")


def filled_in_tiles(loop, height):
    view = "memref<?x?xi32, strided<[?, 1], offset: ?>>"
    body = f"""%height = affine.min affine_map<(i)[n] -> ({height})>(%i)[%rows]
        %view = memref.subview %m[%i, 0] [%height, %columns] [1, 1] : {M} to {view}
        linalg.fill ins(%k : i32) outs(%view : {view})"""
    return module_of(f"(%m: {M})", f"{START}\n{LOOPS[loop]}\n{body}\n}}\nreturn")


@pytest.mark.parametrize("loop", LOOPS)
def test_right_tiles_pass(loop):
    assert assert_same_behaviour(filled_at_once(), filled_in_tiles(loop, RIGHT))[0].trials == 11


@pytest.mark.parametrize("mistake", WRONG)
@pytest.mark.parametrize("loop", LOOPS)
def test_a_mistake_past_the_first_tile_is_found_by_growing_only_the_tiled_size(loop, mistake):
    (verdict,) = compare(filled_at_once(), filled_in_tiles(loop, WRONG[mistake]))
    rows, columns = verdict.witness.inputs.arrays[0].shape
    assert columns < 32 < rows


def test_tiles_are_seen_in_a_loop_of_blocks():
    assert compare(filled_at_once(), after(filled_in_tiles("for", "32, n"), "convert-scf-to-cf"))[0].fault


def test_a_given_number_of_trials_is_kept():
    assert compare(filled_at_once(), filled_in_tiles("for", RIGHT), settings=Settings(trials=10))[0].trials == 10


def test_sizes_beyond_a_bound_leave_the_verdict_alone():
    settings = Settings(limits=Limits(memory=600))
    assert_same_behaviour(filled_at_once(), filled_in_tiles("for", RIGHT), settings=settings)


@pytest.mark.parametrize("result", ["tensor<3x?xf32>", "tensor<3x9xf32>"])
def test_the_inputs_of_a_concat_are_made_to_fit(result):
    types = "tensor<?x?xf32>, tensor<3x?xf32>"
    body = f"%r = tensor.concat dim(1) %a, %b : ({types}) -> {result}\nreturn %r : {result}"
    module = module_of(f"(%a: tensor<?x?xf32>, %b: tensor<3x?xf32>) -> {result}", body)
    assert_same_behaviour(module, module, strict=True)


ACCESSES = {
    "affine": (
        "(%m: memref<?xf32>, %x: f32)",
        "affine.for %i = 0 to 100 {\naffine.store %x, %m[%i * 2 + 3] : memref<?xf32>\n}",
    ),
    "view": (
        "(%m: memref<?xi8>, %x: f32)",
        "%v = memref.view %m[%c0][] : memref<?xi8> to memref<99xf32>\n"
        "linalg.fill ins(%x : f32) outs(%v : memref<99xf32>)",
    ),
}


@pytest.mark.parametrize("name", ACCESSES)
def test_a_buffer_gets_room_for_its_accesses(name):
    signature, body = ACCESSES[name]
    module = module_of(signature, f"{body}\nreturn")
    assert_same_behaviour(module, module, strict=True)


def test_an_integer_is_tried_negative_though_a_branch_takes_it_for_a_size():
    signature, new = "(%n: index, %m: memref<?xi32>)", "%a = memref.alloc(%n) : memref<?xi32>"
    body = """{}
        %fits = arith.cmpi sgt, %n, %c0 : index
        %r = scf.if %fits -> memref<?xi32> {{
          {}
          scf.yield %a : memref<?xi32>
        }} else {{
          scf.yield %m : memref<?xi32>
        }}
        return"""
    (verdict,) = compare(module_of(signature, body.format("", new)), module_of(signature, body.format(new, "")))
    assert "negative size" in verdict.fault.message
