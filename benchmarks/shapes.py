"""Inputs that are large in one awkward way each. Ten times the size should take about ten times as long."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from benchmarks.workloads import Workload

_ALIASES = """\
!op = !transform.any_op
!row = memref<16xi32>
!grid = memref<16x16xf32>
!list = tensor<16xi32>
!batch = tensor<?xf32>
"""
_COUNTING = "  %zero = arith.constant 0 : index\n  %one = arith.constant 1 : index\n"

_DEALLOCATE = "%freed = transform.bufferization.buffer_deallocation %functions : (!op) -> !op"
_BUFFERIZE = (
    "%new = transform.bufferization.one_shot_bufferize %root {bufferize_function_boundaries = true} : (!op) -> !op"
)
_TILE_AND_PROMOTE = """\
%tiles, %loops:2 = transform.structured.tile_using_for %targets tile_sizes [8, 8] : (!op) -> (!op, !op, !op)
%promoted = transform.structured.promote %tiles {operands_to_promote = [0]} : (!op) -> !op"""


def _script(steps: str, targets: str = "func.return", others: Iterable[str] = ()) -> str:
    """The steps may use `%root`, `%functions`, and `%targets`, which are the ops of that name."""
    return f"""\
module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%root: !op) {{
%functions = transform.structured.match ops{{["func.func"]}} in %root : (!op) -> !op
%targets = transform.structured.match ops{{["{targets}"]}} in %root : (!op) -> !op
{steps}
transform.yield
}}
{"".join(others)}}}
"""


def _run_pass(name: str) -> str:
    return f'%after = transform.apply_registered_pass "{name}" to %functions : (!op) -> !op'


def _listed(pattern: str, size: int) -> str:
    return ", ".join(pattern.format(number) for number in range(size))


SHAPES: list[Workload] = []


def _shape(size: int) -> Callable[[Callable[[int], Iterator[str]]], None]:
    def register(pieces: Callable[[int], Iterator[str]]) -> None:
        def make(size: int) -> Iterator[str]:
            yield _ALIASES
            yield from pieces(size)

        SHAPES.append(Workload(pieces.__name__.replace("_", "-"), make, size))

    return register


# Deallocation


@_shape(100)
def sliding_window(size: int) -> Iterator[str]:
    """A loop carries the latest rows. Each iteration drops the oldest and adds a new one."""
    rows = _listed("!row", size)
    yield f"func.func @window(%steps: index, %input: !row) {{\n{_COUNTING}"
    yield from (f"  %first{age} = memref.alloc() : !row\n" for age in range(size))
    carried = _listed("%age{0} = %first{0}", size)
    yield f"""\
  %last:{size} = scf.for %step = %zero to %steps step %one iter_args({carried}) -> ({rows}) {{
    %latest = memref.alloc() : !row
    memref.copy %input, %latest : !row to !row
    scf.yield %latest, {_listed("%age{}", size - 1)} : {rows}
  }}
  memref.copy %last#{size - 1}, %input : !row to !row
  return
}}
"""
    yield _script(_DEALLOCATE)


@_shape(200)
def long_lives(size: int) -> Iterator[str]:
    """Each stage has two blocks and a buffer, and all the buffers live to the end."""
    yield "func.func @stages(%skip: i1, %log: !row) {\n"
    for stage in range(size):
        yield f"""\
  %saved{stage} = memref.alloc() : !row
  cf.cond_br %skip, ^done{stage}, ^save{stage}
^save{stage}:
  memref.copy %log, %saved{stage} : !row to !row
  cf.br ^done{stage}
^done{stage}:
"""
    yield from (f"  memref.copy %saved{stage}, %log : !row to !row\n" for stage in range(size))
    yield "  return\n}\n"
    yield _script(_DEALLOCATE)


@_shape(50)
def choices(size: int) -> Iterator[str]:
    """Each step chooses between a new buffer and the last choice, and MLIR's pipeline frees them."""
    yield "func.func @choose(%is_new: i1, %log: !row) {\n  %chosen0 = memref.alloc() : !row\n"
    for step in range(size):
        yield f"""\
  %new{step} = memref.alloc() : !row
  %chosen{step + 1} = arith.select %is_new, %new{step}, %chosen{step} : !row
  memref.copy %chosen{step + 1}, %log : !row to !row
"""
    yield "  return\n}\n"
    yield _script(_run_pass("buffer-deallocation-pipeline"))


@_shape(100)
def call_chain(size: int) -> Iterator[str]:
    """Each function passes a new buffer to the next, and the script takes them one at a time."""
    for depth in range(size):
        yield f"""\
func.func @level{depth}(%given: !row) {{
  %own = memref.alloc() : !row
  memref.copy %given, %own : !row to !row
  call @level{depth + 1}(%own) : (!row) -> ()
  return
}}
"""
    yield f"func.func private @level{size}(!row)\n"
    yield _script(
        f"transform.foreach %functions : !op {{\n^bb0(%one: !op):\n{_DEALLOCATE.replace('%functions', '%one')}\n}}"
    )


# Structured ops


@_shape(50)
def products(size: int) -> Iterator[str]:
    """One function with many matmuls on buffers, each tiled and promoted."""
    yield "func.func @power(%base: !grid, %power0: !grid) {\n"
    for exponent in range(size):
        yield f"  %power{exponent + 1} = memref.alloca() : !grid\n"
        yield f"  linalg.matmul ins(%power{exponent}, %base : !grid, !grid) outs(%power{exponent + 1} : !grid)\n"
    yield "  return\n}\n"
    yield _script(_TILE_AND_PROMOTE, "linalg.matmul")


@_shape(50)
def kernels(size: int) -> Iterator[str]:
    """The same on the arguments of functions that call each other, so that only the callers show what aliases."""
    for number in range(size):
        yield f"""\
func.func @kernel{number}(%a: !grid, %b: !grid, %c: !grid) {{
  linalg.matmul ins(%a, %b : !grid, !grid) outs(%c : !grid)
  call @kernel{number + 1}(%c, %a, %b) : (!grid, !grid, !grid) -> ()
  return
}}
"""
    yield f"func.func private @kernel{size}(!grid, !grid, !grid)\n"
    yield _script(_TILE_AND_PROMOTE, "linalg.matmul")


def _layers(size: int) -> Iterator[str]:
    """A chain of `linalg.tanh` on tensors of one dynamic size, and a `linalg.negf` at its end."""
    yield f"func.func @network(%layer0: !batch) -> !batch {{\n{_COUNTING}"
    for number in range(size + 1):
        yield f"""\
  %length{number} = tensor.dim %layer{number}, %zero : !batch
  %empty{number} = tensor.empty(%length{number}) : !batch
  %layer{number + 1} = linalg.{"tanh" if number < size else "negf"}
    ins(%layer{number} : !batch) outs(%empty{number} : !batch) -> !batch
"""
    yield f"  return %layer{size + 1} : !batch\n}}\n"


@_shape(100)
def own_buffers(size: int) -> Iterator[str]:
    """Each layer is given an allocation by itself."""
    yield from _layers(size)
    yield _script("%buffers, %new = transform.structured.bufferize_to_allocation %targets : !op", "linalg.tanh")


@_shape(100)
def producers(size: int) -> Iterator[str]:
    """All the layers are fused into the loop of the last."""
    yield from _layers(size)
    yield _script(
        """\
%last = transform.structured.match ops{["linalg.negf"]} in %root : (!op) -> !op
%tile, %loop = transform.structured.tile_using_forall %last tile_sizes [8] : (!op) -> (!op, !op)
%fused, %wider = transform.structured.fuse_into_containing_op %targets into %loop : (!op, !op) -> (!op, !op)""",
        "linalg.tanh",
    )


# Loops and vectors


def _rows(size: int, type: str, before: str, after: str | None = None) -> Iterator[str]:
    """Doubles the rows from `%top` on. `before` and `after` name the buffer or tensor, given the number of a row."""
    for row in range(size):
        base, result = before.format(row), f"{after.format(row + 1)} = " if after else ""
        yield f"""\
    %at{row} = affine.apply affine_map<(top) -> (top + {row})>(%top)
    %old{row} = vector.transfer_read {base}[%at{row}, %zero], %pad {{in_bounds = [true]}} : {type}, vector<4xf32>
    %new{row} = arith.addf %old{row}, %old{row} : vector<4xf32>
    {result}vector.transfer_write %new{row}, {base}[%at{row}, %zero] {{in_bounds = [true]}} : vector<4xf32>, {type}
"""


@_shape(50)
def register_tile(size: int) -> Iterator[str]:
    """A loop accumulates into many rows of one buffer, which all move into registers."""
    yield f"func.func @sum(%rows: memref<?x4xf32>, %top: index, %steps: index, %pad: f32) {{\n{_COUNTING}"
    yield "  scf.for %step = %zero to %steps step %one {\n"
    yield from _rows(size, "memref<?x4xf32>", "%rows")
    yield "  }\n  return\n}\n"
    yield _script("%new = transform.structured.hoist_redundant_vector_transfers %functions : (!op) -> !op")


@_shape(50)
def tensor_tile(size: int) -> Iterator[str]:
    """The same on a tensor."""
    type = "tensor<?x4xf32>"
    yield f"func.func @sum(%rows: {type}, %top: index, %steps: index, %pad: f32) -> {type} {{\n{_COUNTING}"
    yield f"  %sums = scf.for %step = %zero to %steps step %one iter_args(%rows0 = %rows) -> {type} {{\n"
    yield from _rows(size, type, "%rows{}", "%rows{}")
    yield f"    scf.yield %rows{size} : {type}\n  }}\n  return %sums : {type}\n}}\n"
    yield _script(
        "transform.apply_licm to %targets : !op\ntransform.loop.hoist_loop_invariant_subsets %targets : !op", "scf.for"
    )


@_shape(100)
def write_chain(size: int) -> Iterator[str]:
    """Each row of a tensor is read and written once, and nothing can be forwarded."""
    type = "tensor<?x4xf32>"
    yield f"func.func @double(%rows0: {type}, %pad: f32) -> {type} {{\n{_COUNTING}  %top = arith.constant 2 : index\n"
    yield from _rows(size, type, "%rows{}", "%rows{}")
    yield f"  return %rows{size} : {type}\n}}\n"
    yield _script(_run_pass("canonicalize"))


@_shape(50)
def unrolled_loop(size: int) -> Iterator[str]:
    """Each iteration updates many neighbouring rows, and the loop is pipelined."""
    yield f"func.func @double(%rows: memref<?x4xf32>, %pad: f32) {{\n{_COUNTING}"
    yield f"  %step = arith.constant {size} : index\n  %end = arith.constant {64 * size} : index\n"
    yield "  scf.for %top = %zero to %end step %step {\n"
    yield from _rows(size, "memref<?x4xf32>", "%rows")
    yield "  }\n  return\n}\n"
    yield _script(
        """\
%loop = transform.cast %targets : !op to !transform.op<"scf.for">
%new = transform.loop.pipeline %loop : (!transform.op<"scf.for">) -> !op""",
        "scf.for",
    )


@_shape(50)
def siblings(size: int) -> Iterator[str]:
    """Two such loops on one buffer are fused."""
    yield f"func.func @quadruple(%rows: memref<?x4xf32>, %end: index, %pad: f32) {{\n{_COUNTING}"
    yield f"  %step = arith.constant {size} : index\n"
    for _ in range(2):
        yield "  scf.for %top = %zero to %end step %step {\n"
        yield from _rows(size, "memref<?x4xf32>", "%rows")
        yield "  }\n"
    yield "  return\n}\n"
    yield _script(
        """\
%first, %second = transform.split_handle %targets : (!op) -> (!op, !op)
%fused = transform.loop.fuse_sibling %first into %second : (!op, !op) -> !op
transform.annotate %fused "fused" : !op""",
        "scf.for",
    )


@_shape(100)
def many_outputs(size: int) -> Iterator[str]:
    """One affine loop fills many buffers, and is vectorized."""
    yield f"func.func @spread(%item: i32, {_listed('%row{}: !row', size)}) {{\n  affine.for %at = 0 to 16 {{\n"
    yield from (f"    affine.store %item, %row{each}[%at] : !row\n" for each in range(size))
    yield "  }\n  return\n}\n"
    yield _script(
        '%new = transform.apply_registered_pass "affine-super-vectorize" with options = {"virtual-vector-size" = 4} '
        "to %functions : (!op) -> !op"
    )


@_shape(100)
def promised_bounds(size: int) -> Iterator[str]:
    """Many minima are decided, each by the bounds of a value of its own."""
    yield "func.func @clamp(%offsets: memref<?xindex>, %at: index) {\n"
    for each in range(size):
        yield f"""\
  %offset{each} = memref.load %offsets[%at] : memref<?xindex>
  %size{each} = affine.min affine_map<(offset) -> (50, 100 - offset)>(%offset{each})
  memref.store %size{each}, %offsets[%at] : memref<?xindex>
"""
    yield "  return\n}\n"
    yield _script(
        """\
%loads = transform.structured.match ops{["memref.load"]} in %root : (!op) -> !op
transform.affine.simplify_bounded_affine_ops %targets with [%loads : !op] within [0] and [20] : !op""",
        "affine.min",
    )


# One-shot bufferization


@_shape(200)
def block_chain(size: int) -> Iterator[str]:
    """Each block swaps an element of one tensor."""
    yield "func.func @shuffle(%list0: !list, %from: index, %to: index) -> !list {\n"
    for number in range(size):
        yield f"""\
  %item{number} = tensor.extract %list{number}[%from] : !list
  cf.br ^put{number}
^put{number}:
  %list{number + 1} = tensor.insert %item{number} into %list{number}[%to] : !list
"""
    yield f"  return %list{size} : !list\n}}\n"
    yield _script(_BUFFERIZE)


@_shape(200)
def wide_signature(size: int) -> Iterator[str]:
    """A function updates and returns each of its many arguments."""
    lists = _listed("!list", size)
    yield f"func.func @update(%item: i32, %at: index, {_listed('%old{}: !list', size)}) -> ({lists}) {{\n"
    yield from (f"  %new{each} = tensor.insert %item into %old{each}[%at] : !list\n" for each in range(size))
    yield f"  return {_listed('%new{}', size)} : {lists}\n}}\n"
    yield _script(_BUFFERIZE)


@_shape(100)
def tables(size: int) -> Iterator[str]:
    """Each function has a constant that becomes a global, and is bufferized by itself."""
    for number in range(size):
        yield f"""\
func.func @lookup{number}(%at: index) -> i32 {{
  %table = arith.constant dense<{number}> : !list
  %entry = tensor.extract %table[%at] : !list
  return %entry : i32
}}
"""
    yield _script("%new = transform.bufferization.one_shot_bufferize %functions : (!op) -> !op")


# Symbols and scripts


@_shape(200)
def outlined_loops(size: int) -> Iterator[str]:
    """Many loops become functions, which all ask for one name."""
    yield f"func.func @fill(%row: !row, %item: i32, %length: index) {{\n{_COUNTING}"
    yield "  scf.for %at = %zero to %length step %one { memref.store %item, %row[%at] : !row }\n" * size
    yield "  return\n}\n"
    yield _script(
        '%new, %calls = transform.loop.outline %targets {func_name = "part"} : (!op) -> (!op, !op)', "scf.for"
    )


@_shape(200)
def globals_read(size: int) -> Iterator[str]:
    """Loads from many constant globals fold."""
    yield from (f'memref.global "private" constant @row{each} : !row = dense<{each}>\n' for each in range(size))
    yield "func.func @gather(%out: !row, %at: index) {\n"
    for each in range(size):
        yield f"""\
  %row{each} = memref.get_global @row{each} : !row
  %item{each} = affine.load %row{each}[0] : !row
  memref.store %item{each}, %out[%at] : !row
"""
    yield "  return\n}\n"
    yield _script(_run_pass("canonicalize"))


@_shape(100)
def library(size: int) -> Iterator[str]:
    """Each named sequence marks the functions, and includes the next."""
    include = "transform.include @step{} failures(propagate) (%functions) : (!op) -> ()"
    steps = (
        f"""\
transform.named_sequence @step{number}(%functions: !op {{transform.readonly}}) {{
transform.annotate %functions "seen" : !op
{include.format(number + 1) if number < size else ""}
transform.yield
}}
"""
        for number in range(size + 1)
    )
    yield "func.func private @marked()\n"
    yield _script(include.format(0), others=steps)
