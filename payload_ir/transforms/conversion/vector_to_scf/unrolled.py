"""Splits a transfer into one for each row, with no loop and no buffer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import prod

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.building.vector import broadcast
from payload_ir.transforms.conversion.vector_to_scf.rows import Rows

_OPS_PER_ROW = 4


def unroll_rows(rows: Rows, rewriter: Rewriter) -> bool:
    """A row that may be out of bounds is moved inside an `scf.if`.

    %v = transfer_read %m[%i, %j]     ->    %0 = insert (transfer_read %m[%i, %j]), (broadcast %padding)[0]
      : vector<2x4xf32>                     %v = insert (transfer_read %m[%i + 1, %j]), %0[1]
    """
    op, builder = rows.op, rewriter.before(rows.op)
    check_new_ops(op, _OPS_PER_ROW * prod(op.vector_type.shape[: rows.depth]), "unrolling the transfer")
    rows = rows.with_leading_mask(builder)
    if not isinstance(op, vector.TransferRead):
        rewriter.replace(op, _write(builder, rows, []))
    elif insert := _only_insertion(rows):
        rewriter.replace(insert, [_read(builder, rows, op.padding, insert.dest, insert.position)])
        rewriter.erase(op)
    else:
        rewriter.replace(op, [_read(builder, rows, op.padding, broadcast(builder, op.padding, op.vector_type), [])])
    return True


def _only_insertion(rows: Rows) -> vector.Insert | None:
    """The insertion into a larger vector that the rows can go to directly: none may be left out as padding."""
    op = rows.op
    if not op.vector.has_one_use or op.mask or not all(op.in_bounds[: rows.depth]):
        return None
    (insert,) = op.vector.users
    if not isinstance(insert, vector.Insert) or insert.value is not op.vector or insert.block is not op.block:
        return None
    producers = [value.producer for value in (insert.dest, *insert.dynamic_position)]
    is_ready = all(each is None or each.block is not op.block or each.is_before(op) for each in producers)
    return insert if is_ready else None


def _row_mask(builder: Builder, rows: Rows, row: int) -> Value | None:
    if rows.mask is not None and rows.mask_has_rows:
        return builder.value(vector.Extract.of(rows.mask, [row]))
    return None if rows.mask_has_bits else rows.mask


def _read(builder: Builder, rows: Rows, padding: Value, whole: Value, position: Sequence[Mixed]) -> Value:
    """Gives `whole` with the rows at `position`."""
    if rows.is_split:
        part = rows.read(builder, padding)
        part = part if rows.type.rank else builder.value(vector.Extract.of(part))
        return builder.value(vector.Insert.of(part, whole, position))

    def read_row(row: int, counter: Value, whole: Value, builder: Builder) -> Sequence[Value]:
        inner = rows.inner(rows.base, rows.indices_of(builder, counter), _row_mask(builder, rows, row))
        return [_read(builder, inner, padding, whole, [*position, row])]

    for row in range(rows.type.shape[0]):
        counter = index_constant(builder, row)
        (whole,) = rows.guard(builder, counter, partial(read_row, row, counter, whole), partial(_keep, [whole]))
    return whole


def _write(builder: Builder, rows: Rows, position: Sequence[int]) -> Sequence[Value]:
    """Gives the new tensor, if the base is one."""

    def write_row(row: int, counter: Value, base: Value, builder: Builder) -> Sequence[Value]:
        indices = rows.indices_of(builder, counter)
        if rows.dim + 1 < rows.depth:
            return _write(builder, rows.inner(base, indices, _row_mask(builder, rows, row)), [*position, row])
        part = builder.value(vector.Extract.of(rows.op.vector, [*position, row]))
        inner = rows.inner(base, indices, _row_mask(builder, rows, row))
        return inner.write(builder, broadcast(builder, part, inner.type))

    tensors: Sequence[Value] = [rows.base] * len(rows.op.results)
    for row in range(rows.type.shape[0]):
        counter, base = index_constant(builder, row), tensors[0] if tensors else rows.base
        tensors = rows.guard(builder, counter, partial(write_row, row, counter, base), partial(_keep, tensors))
    return tensors


def _keep(values: Sequence[Value], _: Builder) -> Sequence[Value]:
    return values
