"""The two ops that MLIR's buffer tests use. Any other `test.*` op is an unregistered one."""

from __future__ import annotations

from payload_ir.ir.graph import Value
from payload_ir.schema import READ, WRITE, Op, operand
from payload_ir.schema.constraints import ANY_MEMREF


class Copy(
    Op,
    name="test.copy",
    syntax="`(` $source `,` $target `)` `:` `(` type($source) `,` type($target) `)` attr-dict",
):
    source: Value = operand(ANY_MEMREF, effect=READ)
    target: Value = operand(ANY_MEMREF, effect=WRITE)


class BufferBased(
    Op,
    name="test.buffer_based",
    syntax="`in` `(` $input `:` type($input) `)` `out` `(` $output `:` type($output) `)` attr-dict",
):
    input: Value = operand(ANY_MEMREF, effect=READ)
    output: Value = operand(ANY_MEMREF, effect=WRITE)
