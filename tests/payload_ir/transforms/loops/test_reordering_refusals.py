"""Transforms that would break a dependence, or make too many ops, say so and leave the payload as it was."""

import pytest

import payload_ir
from interpreter import Session, TransformError
from payload_ir.ir.attributes import UNIT
from transform_ops.schema.handles import NamedOp


def nest(body, rows=8):
    return f"""func.func private @work()
    func.func @f(%m: memref<?x8xi32>, %x: i32) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c6 = arith.constant 6 : index
      %rows = arith.constant {rows} : index
      scf.for %i = %c0 to %rows step %c1 {{ {body} }} {{target}}
      return
    }}"""


def inner(body, upper="%c6"):
    return f"scf.for %j = %c0 to {upper} step %c1 {{ {body} }}"


def copy(source, target):
    return f"""%below = arith.addi %i, %c2 : index
      %right = arith.addi %j, %c1 : index
      %v = memref.load %m[{source}] : memref<?x8xi32>
      memref.store %v, %m[{target}] : memref<?x8xi32>"""


def session_and_target(text):
    session = Session(payload_ir.parse(text))
    target = session.apply("structured.match", session.root, op_attrs={"target": UNIT})
    return session, target


def assert_refuses(session, reason, *arguments, **fields):
    before = str(session.module)
    with pytest.raises(TransformError, match=reason):
        session.apply(*arguments, **fields)
    assert str(session.module) == before


SKEWED = inner(copy("%i, %right", "%below, %j"))
LONG_ROW = """%v = vector.load %m[%i, %j] : memref<?x8xi32>, vector<4xi32>
  memref.store %x, %m[%i, %j] : memref<?x8xi32>"""


@pytest.mark.parametrize(
    ("text", "factor", "reason"),
    [
        (nest(SKEWED), 3, "use a factor of at most 2"),
        (nest(inner(LONG_ROW)), 2, "may use the same memory"),
        (nest(inner("func.call @work() : () -> ()")), 2, "may use the same memory"),
        (nest(inner("", upper="%i")), 2, "bounds of an inner loop"),
        (nest(SKEWED, rows=10**9), 10**6, "the limit is 1,000,000"),
    ],
)
def test_unroll_and_jam(text, factor, reason):
    session, loop = session_and_target(text)
    assert_refuses(session, reason, "loop.unroll_and_jam", loop, factor=factor)


@pytest.mark.parametrize(("body", "factor"), [(SKEWED, 2), (inner(copy("%i, %j", "%below, %right")), 4)])
def test_a_dependence_that_keeps_its_order_is_no_obstacle(body, factor):
    session, loop = session_and_target(nest(body))
    session.apply("loop.unroll_and_jam", loop, factor=factor)
    assert str(session.module).count("memref.store") == factor


READ = """%v = vector.transfer_read %m[%i, %c0], %x : memref<?x8xi32>, vector<8xi32>
  %w = arith.addi %v, %v : vector<8xi32>
  vector.print %w : vector<8xi32>"""
RECURRENCE = """%v = memref.load %m[%c0, %c0] : memref<?x8xi32>
  %w = arith.addi %v, %v : i32
  memref.store %w, %m[%c0, %c0] : memref<?x8xi32>"""


@pytest.mark.parametrize(
    ("text", "latency", "reason"),
    [
        (
            nest(READ, rows=5).replace("step %c1", "step %c2"),
            10,
            "it has 3 iterations, and filling the pipeline takes 6",
        ),
        (nest(RECURRENCE), 1, "no op that could run ahead"),
        (nest("%s = memref.alloca() : memref<i32>"), 1, "stack buffer"),
        (nest(""), 1, "its body is empty"),
        (nest(READ, rows=10**9), 10**6, "the limit is 1,000,000"),
    ],
)
def test_pipeline(text, latency, reason):
    session, loop = session_and_target(text)
    loop = session.apply("cast", loop, results=[NamedOp("scf.for")])
    assert_refuses(session, reason, "loop.pipeline", loop, read_latency=latency)


def layer(consumer):
    return f"""!t = tensor<8x8xf32>
    func.func @f(%a: !t, %row: tensor<8xf32>, %packed: tensor<2x8x4xf32>) {{
      %m = linalg.matmul {{target}} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
      %r = {consumer}
      return
    }}"""


ADD = "linalg.add ins(%m, %a : !t, !t) outs(%a : !t) -> !t"
BOTH_WAYS = """linalg.elementwise kind = #linalg.elementwise_kind<add>
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]
  ins(%m, %m : !t, !t) outs(%a : !t) -> !t"""
PACK = "linalg.pack %m inner_dims_pos = [0] inner_tiles = [4] into %packed : !t -> tensor<2x8x4xf32>"


@pytest.mark.parametrize(
    ("consumer", "order", "loop", "reason"),
    [
        (ADD, [2, 0, 1], 0, "is not final, since a later iteration"),
        (ADD, [0, 1, 2], 2, "is not final in any iteration of this loop"),
        (ADD.replace("%m", "%a"), [0, 1, 2], 0, "none of its operands"),
        (BOTH_WAYS, [0, 1, 2], 0, "reads just those tiles"),
        (PACK, [0, 1, 2], 0, "cut through the inner tiles"),
        ("linalg.softmax dimension(1) ins(%m : !t) outs(%a : !t) -> !t", [0, 1, 2], 0, "cannot be cut"),
        (f"linalg.exp ins(%m : !t) outs(%a : !t) -> !t %s = {ADD.replace('%a :', '%r :')}", [0, 1, 2], 0, "only after"),
    ],
)
def test_fuse_consumer(consumer, order, loop, reason):
    session, matmul = session_and_target(layer(consumer))
    last = session.apply("structured.match", session.root, ops=[matmul.ops[0].block.ops[-2].name])
    fields = {"static_sizes": [2, 2, 2], "scalable_sizes": [False] * 3, "interchange": order}
    _, *loops = session.apply("structured.tile_using_for", matmul, results=4, **fields)
    assert_refuses(session, reason, "structured.fuse_consumer", last, loops[loop])


def test_vectorize_counts_the_taps_first():
    session, convolution = session_and_target("""
    func.func @f(%a: memref<1000003xf32>, %taps: memref<1000000xf32>, %out: memref<4xf32>) {
      linalg.conv_1d {target} ins(%a, %taps : memref<1000003xf32>, memref<1000000xf32>) outs(%out : memref<4xf32>)
      return
    }""")
    assert_refuses(session, "1,000,000 taps would create", "structured.vectorize", convolution)
