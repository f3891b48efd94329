"""Inputs of any size. Each is valid for transform-opt and for mlir-opt 22, and comes in pieces to keep memory low."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

_HANDLE = "!transform.any_op"
_ONE_TO_ONE = f"({_HANDLE}) -> {_HANDLE}"


def _smoothing_function(number: int, samples: str, window: str) -> str:
    """20 ops, counting the implicit terminators, with a buffer to hoist and to free."""
    return f"""\
func.func @smooth{number}(%samples: {samples}, %sums: {window}, %frames: index) {{
  %first = arith.constant 0 : index
  %stride = arith.constant 1 : index
  %width = arith.constant 32 : index
  %weight = arith.constant {number}.25 : f64
  scf.for %frame = %first to %frames step %stride {{
    %weighted = memref.alloc() : {window}
    scf.for %k = %first to %width step %stride {{
      %sample = memref.load %samples[%frame, %k] : {samples}
      %scaled = arith.divf %sample, %weight : f64
      memref.store %scaled, %weighted[%k] : {window}
    }}
    scf.for %k = %first to %width step %stride {{
      %term = memref.load %weighted[%k] : {window}
      %sum = memref.load %sums[%k] : {window}
      %total = arith.addf %sum, %term : f64
      memref.store %total, %sums[%k] : {window}
    }}
  }}
  return
}}
"""


def _script(body: str) -> str:
    return f"""\
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%payload: {_HANDLE}) {{
    %functions = transform.structured.match ops{{["func.func"]}} in %payload : {_ONE_TO_ONE}
{body}
    transform.yield
  }}
}}
"""


HOIST_AND_FREE = _script(f"""\
    transform.bufferization.buffer_loop_hoisting %functions : {_HANDLE}
    %freed = transform.apply_registered_pass "buffer-deallocation-pipeline" to %functions : {_ONE_TO_ONE}""")

PLAN_MEMORY = _script(f"    transform.bufferization.plan_memory %functions : {_HANDLE}")


def payload(size: int) -> Iterator[str]:
    for number in range(size):
        yield _smoothing_function(number, f"memref<?x{32 + number % 100}xf64>", "memref<32xf64>")


def varied(size: int) -> Iterator[str]:
    for number in range(size):
        yield _smoothing_function(number, f"memref<?x{32 + number}xf64>", f"memref<{32 + number}xf64>")


def functions(size: int) -> Iterator[str]:
    yield from payload(size)
    yield HOIST_AND_FREE


def handles(size: int) -> Iterator[str]:
    yield from payload(size)
    yield _script(f"""\
    %bystanders = transform.structured.match ops{{["memref.store"]}} in %payload : {_ONE_TO_ONE}
    transform.foreach %functions : {_HANDLE} {{
    ^bb0(%function: {_HANDLE}):
      %reads = transform.structured.match ops{{["memref.load"]}} in %function : {_ONE_TO_ONE}
      transform.test_consume_operand %reads : {_HANDLE}
    }}""")


def buffers(size: int) -> Iterator[str]:
    state = "memref<16xi32>"
    yield f"func.func @relay(%state0: {state}, %log: {state}, %renew: i1) {{\n"
    for stage in range(size):
        yield f"""\
  %state{stage + 1} = scf.if %renew -> {state} {{
    %fresh = memref.alloc() : {state}
    memref.copy %state{stage}, %fresh : {state} to {state}
    scf.yield %fresh : {state}
  }} else {{
    scf.yield %state{stage} : {state}
  }}
  %snapshot{stage} = memref.alloc() : {state}
  memref.copy %state{stage + 1}, %snapshot{stage} : {state} to {state}
  memref.copy %snapshot{stage}, %log : {state} to {state}
"""
    yield "  return\n}\n"
    name = "ownership-based-buffer-deallocation"
    yield _script(f'    %freed = transform.apply_registered_pass "{name}" to %functions : {_ONE_TO_ONE}')


def tensors(size: int) -> Iterator[str]:
    board = "tensor<128xi32>"
    yield f"func.func @moves(%board0: {board}, %source: index, %target: index) -> {board} {{\n"
    for move in range(size):
        yield f"  %piece{move} = tensor.extract %board{move}[%source] : {board}\n"
        yield f"  %board{move + 1} = tensor.insert %piece{move} into %board{move}[%target] : {board}\n"
    yield f"  return %board{size} : {board}\n}}\n"
    yield _script(f"    %bufferized = transform.bufferization.one_shot_bufferize %functions : {_ONE_TO_ONE}")


def weights(size: int) -> Iterator[str]:
    """A network of `size` layers, each with a constant of 256 KiB."""
    square = "tensor<256x256xf32>"
    yield f"func.func @network(%x0: {square}) -> {square} {{\n"
    for layer in range(size):
        digits = Random(layer).randbytes(4 * 256 * 256).hex().upper()
        yield f'  %w{layer} = arith.constant dense<"0x{digits}"> : {square}\n'
        operands = f"ins(%x{layer}, %w{layer} : {square}, {square}) outs(%x{layer} : {square})"
        yield f"  %x{layer + 1} = linalg.add {operands} -> {square}\n"
    yield f"  return %x{size} : {square}\n}}\n"
    yield _script(f"    %bufferized = transform.bufferization.one_shot_bufferize %functions : {_ONE_TO_ONE}")


class Workload(NamedTuple):
    name: str
    make: Callable[[int], Iterator[str]]
    size: int
    has_script: bool = True


WORKLOADS = (
    Workload("start-up", functions, 1),
    Workload("payload", payload, 1000, has_script=False),
    Workload("varied", varied, 1000, has_script=False),
    Workload("functions", functions, 1000),
    Workload("buffers", buffers, 200),
    Workload("handles", handles, 3000),
    Workload("tensors", tensors, 400),
    Workload("weights", weights, 200),
)
