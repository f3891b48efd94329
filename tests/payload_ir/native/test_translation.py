"""The llvm dialect as LLVM IR."""

import numpy as np
import pytest

from payload_ir import DiagnosticError, jit, parse
from payload_ir.native.backend import object_code, optimized_ir
from payload_ir.native.kernel import Kernel
from payload_ir.native.lowering import lower_function
from payload_ir.native.translation.modules import translate
from tests.support.functions import module_of


def test_two_edges_to_one_block_pass_different_values():
    text = """llvm.func @f(%n: i32, %a: i64, %b: i64, %p: i1) -> i64 {
      llvm.switch %n : i32, ^choose [-1: ^end(%a : i64), 2: ^end(%b : i64)]
    ^choose:
      llvm.cond_br %p, ^end(%b : i64), ^end(%a : i64)
    ^unreached:
      llvm.br ^end(%a : i64)
    ^end(%r: i64):
      llvm.return %r : i64
    }"""
    kernel = jit(parse(text), "f")
    assert [kernel(n, 10, 20, p) for n, p in ((-1, True), (2, False), (0, True), (0, False))] == [10, 20, 20, 10]


def test_constants_keep_their_bits():
    bits = {"f16": 0x7D01, "bf16": 0x0001, "f32": 0x7F800001, "f64": 0x7FF0000000000001, "f80": 0x3FFF << 64 | 3 << 62}
    bits["f128"] = 0x3FFF << 112 | 5
    types = {name: f"i{name.lstrip('bf')}" for name in bits}
    lines = [
        f"%{name} = llvm.mlir.constant({number:#x} : {name}) : {name}\n"
        f"%r{name} = llvm.bitcast %{name} : {name} to {types[name]}"
        for name, number in bits.items()
    ]
    results = ", ".join(types.values())
    body = "\n".join([*lines, f"return {', '.join(f'%r{name}' for name in bits)} : {results}"])
    assert jit(module_of(f"() -> ({results})", body), "f")() == tuple(bits.values())


def test_a_global_is_put_together_by_its_initializer():
    text = """
    llvm.mlir.global private constant @numbers(sparse<[[0, 1], [1, 0]], [7, 8]> : tensor<2x2xi32>)
        : !llvm.array<2 x array<2 x i32>>
    llvm.mlir.global private constant @pair() : !llvm.struct<(i8, ptr)> {
      %blank = llvm.mlir.zero : !llvm.struct<(i8, ptr)>
      %numbers = llvm.mlir.addressof @numbers : !llvm.ptr
      %third = llvm.getelementptr %numbers[2] : (!llvm.ptr) -> !llvm.ptr, i32
      %pair = llvm.insertvalue %third, %blank[1] : !llvm.struct<(i8, ptr)>
      llvm.return %pair : !llvm.struct<(i8, ptr)>
    }
    llvm.func @f() -> i32 {
      %address = llvm.mlir.addressof @pair : !llvm.ptr
      %pair = llvm.load %address : !llvm.ptr -> !llvm.struct<(i8, ptr)>
      %third = llvm.extractvalue %pair[1] : !llvm.struct<(i8, ptr)>
      %r = llvm.load %third : !llvm.ptr -> i32
      llvm.return %r : i32
    }"""
    assert jit(parse(text), "f")() == 8


def test_intrinsics_take_their_flags_alignments_and_immediates():
    text = """llvm.func @f(%p: !llvm.ptr, %mask: vector<4xi1>, %other: vector<4xf32>, %n: i32) -> f32 {
      %v = llvm.intr.masked.load %p, %mask, %other {alignment = 4 : i32}
          : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
      %zeros = "llvm.intr.ctlz"(%n) <{is_zero_poison = false}> : (i32) -> i32
      %start = llvm.uitofp nneg %zeros : i32 to f32
      %r = "llvm.intr.vector.reduce.fadd"(%start, %v) <{fastmathFlags = #llvm.fastmath<reassoc>}>
          : (f32, vector<4xf32>) -> f32
      llvm.return %r : f32
    }"""
    assert "call reassoc float @llvm.vector.reduce.fadd.v4f32" in translate(parse(text)).text
    numbers = np.arange(5, dtype=np.float32)[1:]
    assert jit(parse(text), "f")(numbers, [True, False, True, False], [100] * 4, 0) == 32 + 204


@pytest.mark.parametrize(("element", "size"), [("i32", 4), ("i24", 3)])
def test_weights_stay_out_of_the_text(element, size):
    data = "".join(number.to_bytes(size, "little").hex() for number in range(1000))
    text = f"""
    llvm.mlir.global private constant @w(dense<"0x{data}"> : tensor<1000x{element}>) : !llvm.array<1000 x {element}>
    llvm.func @f(%at: i64) -> {element} {{
      %w = llvm.mlir.addressof @w : !llvm.ptr
      %place = llvm.getelementptr %w[%at] : (!llvm.ptr, i64) -> !llvm.ptr, {element}
      %r = llvm.load %place : !llvm.ptr -> {element}
      llvm.return %r : {element}
    }}"""
    assert len(translate(parse(text)).text) < 400
    assert jit(parse(text), "f")(777) == 777


def test_a_resource_without_data_is_an_error():
    module = module_of(
        "() -> tensor<4xf32>", "%w = arith.constant dense_resource<gone> : tensor<4xf32>\nreturn %w : tensor<4xf32>"
    )
    with pytest.raises(DiagnosticError, match="no data for the resource 'gone'"):
        jit(module, "f")


def test_intrinsics_that_only_compiled_code_runs():
    overflowing = ["sadd", "uadd", "ssub", "usub", "smul", "umul"]
    lines = [
        f"""%{name} = "llvm.intr.{name}.with.overflow"(%a, %b) : (i8, i8) -> !llvm.struct<(i8, i1)>
        %r{name} = llvm.extractvalue %{name}[1] : !llvm.struct<(i8, i1)>"""
        for name in overflowing
    ]
    rounding = ["lround", "llround", "lrint", "llrint"]
    lines += ["%y = llvm.intr.ldexp(%x, %n) : (f32, i32) -> f32"]
    lines += [f"%r{name} = llvm.intr.{name}(%y) : (f32) -> i64" for name in rounding]
    types = ", ".join(["i1"] * len(overflowing) + ["i64"] * len(rounding))
    lines += [f"return {', '.join(f'%r{name}' for name in overflowing + rounding)} : {types}"]
    kernel = jit(module_of(f"(%a: i8, %b: i8, %x: f32, %n: i32) -> ({types})", "\n".join(lines)), "f")
    assert kernel(100, -100, 0.625, 2) == (False, True, True, True, True, True, 3, 3, 2, 2)


def test_predicated_accesses_touch_only_their_lanes():
    text = """llvm.func @f(%from: !llvm.ptr, %to: !llvm.ptr, %mask: vector<4xi1>, %n: i32) {
      %slot = llvm.alloca %n x f32 : (i32) -> !llvm.ptr
      llvm.intr.lifetime.start %slot : !llvm.ptr
      %v = "llvm.intr.vp.load"(%from, %mask, %n) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xf32>
      "llvm.intr.vp.store"(%v, %to, %mask, %n) : (vector<4xf32>, !llvm.ptr, vector<4xi1>, i32) -> ()
      llvm.intr.lifetime.end %slot : !llvm.ptr
      llvm.return
    }"""
    kernel, (source, target) = jit(parse(text), "f"), np.float32([[1, 2, 3, 4], [0, 0, 0, 0]])
    kernel(source, target, [True, False, True, True], 3)
    assert list(target) == [1, 0, 3, 0]
    target.flags.writeable = False
    with pytest.raises(DiagnosticError, match=r"argument #1 .* read-only"):
        kernel(source, target, [True] * 4, 3)


@pytest.mark.parametrize(("kind", "is_loaded"), [("", True), ("constant", False)])
def test_only_constant_globals_are_folded(kind, is_loaded):
    text = f"""
    memref.global "private" {kind} @g : memref<i32> = dense<7>
    func.func @f() -> i32 {{
      %g = memref.get_global @g : memref<i32>
      %r = memref.load %g[] : memref<i32>
      return %r : i32
    }}"""

    def generate(*texts):
        assert ("load i32, ptr @g" in optimized_ir(*texts)) is is_loaded
        return object_code(*texts)

    assert Kernel(lower_function(parse(text), "f", threads=1), generate=generate)() == 7
