"""Vector accesses, views of bytes and DMAs reach the memory that they would in compiled code."""

import numpy as np
import pytest

from payload_ir import execute
from tests.support.functions import module_of

ROWS = "memref<3x2xi32, strided<[4, 1]>>"


def run(signature, body, *arguments):
    return execute(module_of(signature, body), "f", *arguments)


def kinds(execution):
    return [fault.kind for fault in execution.faults]


@pytest.mark.parametrize(("row", "faults"), [("%c1", []), ("%c2", ["out-of-bounds access"])])
def test_a_vector_may_leave_its_row_but_not_its_allocation(row, faults):
    body = f"%v = vector.load %m[{row}, %c1] : memref<3x2xi32>, vector<3xi32>\nreturn %v : vector<3xi32>"
    execution = run("(%m: memref<3x2xi32>) -> vector<3xi32>", body, np.arange(6).reshape(3, 2))
    assert (kinds(execution), [it.tolist() for it in execution.results]) == (faults, [] if faults else [[3, 4, 5]])


def test_a_transfer_pads_only_past_the_end():
    body = "%v = vector.transfer_read %m[%i], %x : memref<2xi32>, vector<2xi32>\nreturn"
    signature = "(%m: memref<2xi32>, %i: index, %x: i32)"
    assert [kinds(run(signature, body, [1, 2], at, 0)) for at in (1, -1)] == [[], ["out-of-bounds access"]]


@pytest.mark.parametrize("kind", ["memref", "tensor"])
def test_two_negative_sizes_make_no_shape(kind):
    body = f"%e = {kind}.expand_shape %m [[0, 1]] output_shape [%n, %n] : {kind}<?xi32> into {kind}<?x?xi32>\nreturn"
    assert kinds(run(f"(%m: {kind}<?xi32>, %n: index)", body, [1], -1)) == ["undefined behaviour"]


def test_the_gaps_of_an_argument_are_the_callers():
    body = f"vector.store %v, %m[%c0, %c1] : {ROWS}, vector<2xi32>\nreturn"
    assert kinds(run(f"(%m: {ROWS}, %v: vector<2xi32>)", body, np.ones((3, 2), int), [1, 2])) == [
        "out-of-bounds access"
    ]


@pytest.mark.parametrize(("type", "number"), [("i4", -2), ("i1", False), ("i7", 46)])
def test_a_narrow_integer_is_the_low_bits_of_its_byte(type, number):
    body = f"""%v = memref.view %m[%c0][] : memref<2xi8> to memref<2x{type}>
      %x = memref.load %v[%c1] : memref<2x{type}>
      %wide = arith.extui %x : {type} to i32
      return %v, %wide : memref<2x{type}>, i32"""
    view, wide = run(f"(%m: memref<2xi8>) -> (memref<2x{type}>, i32)", body, [0, 0xAE]).results
    assert (view[1], wide) == (number, number % (1 << int(type[1:])))


def test_a_flag_makes_overflow_poison_in_a_reduction():
    body = """%r = linalg.reduce ins(%a : tensor<12xi8>) outs(%z : tensor<i8>) dimensions = [0] (%x: i8, %sum: i8) {
        %next = arith.addi %x, %sum overflow<nsw> : i8
        linalg.yield %next : i8
      }
      return %r : tensor<i8>"""
    signature = "(%a: tensor<12xi8>, %z: tensor<i8>) -> tensor<i8>"
    assert kinds(run(signature, body, [100, -100] * 6, 0)) == []
    assert kinds(run(signature, body, [100, 100, -100, -100] * 3, 0)) == ["poison value"]


SLOW, FAST = "memref<8xi32>", "memref<8xi32, 1>"
DMAS = {
    "memref": (
        "memref.dma_start %from[%c1], %to[%c0], %count, %tag[%c0]{strides} : {types}, memref<2xi32>",
        "memref.dma_wait %tag[%c{tag}], %count : memref<2xi32>",
    ),
    "affine": (
        "affine.dma_start %from[1], %to[0], %tag[0], %count{strides} : {types}, memref<2xi32>",
        "affine.dma_wait %tag[{tag}], %count : memref<2xi32>",
    ),
}


def transfer(dialect, meanwhile="", *, strides="", source=SLOW, target=FAST, tag=0):
    start, wait = (it.format(strides=strides, types=f"{source}, {target}", tag=tag) for it in DMAS[dialect])
    body = f"""%count = arith.constant 4 : index
      %tag = memref.alloc() : memref<2xi32>
      {start}
      {meanwhile}
      {wait}
      memref.dealloc %tag : memref<2xi32>
      return"""
    return run(f"(%from: {source}, %to: {target}, %x: i32)", body, np.arange(8), np.full(8, -1), 0)


@pytest.mark.parametrize("dialect", DMAS)
def test_a_dma_is_strided_in_the_slower_memory(dialect):
    assert transfer(dialect).buffers[1].tolist() == [1, 2, 3, 4, -1, -1, -1, -1]
    assert transfer(dialect, strides=", %c3, %c2").buffers[1].tolist() == [1, 2, 4, 5, -1, -1, -1, -1]
    outward = transfer(dialect, strides=", %c3, %c2", source=FAST, target=SLOW)
    assert outward.buffers[1].tolist() == [1, 2, -1, 3, 4, -1, -1, -1]
    assert kinds(transfer(dialect, strides=", %c3, %c3")) == ["undefined behaviour"]


@pytest.mark.parametrize("dialect", DMAS)
@pytest.mark.parametrize(
    ("meanwhile", "faults"),
    [
        (f"%y = memref.load %from[%c1] : {SLOW}", []),
        (f"memref.store %x, %from[%c0] : {SLOW}", []),
        (f"%y = memref.load %to[%count] : {FAST}", []),
        (f"memref.store %x, %from[%c1] : {SLOW}", ["race"]),
        (f"%y = memref.load %to[%c3] : {FAST}", ["race"]),
        ("memref.dealloc %tag : memref<2xi32>", ["use after free"]),
    ],
)
def test_a_dma_is_in_flight_until_its_wait(dialect, meanwhile, faults):
    assert kinds(transfer(dialect, meanwhile)) == faults


def test_a_wait_on_another_tag_completes_nothing():
    assert kinds(transfer("memref", tag=1)) == ["use after free"]
