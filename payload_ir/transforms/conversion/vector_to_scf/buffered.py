"""Splits a transfer with loops. A counter cannot select a row of a vector, so the vector goes through the stack."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from payload_ir.dialects import memref, vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import AllocationScope
from payload_ir.transforms.building.vector import broadcast
from payload_ir.transforms.conversion.vector_to_scf.rows import Counting, Rows


class _Slot(NamedTuple):
    """An element of a buffer of vectors."""

    buffer: Value
    indices: Sequence[Value] = ()

    @classmethod
    def allocate(cls, builder: Builder, like: Value) -> _Slot:
        return cls(builder.value(memref.Alloca.of(MemRefType((), like.type))))

    def load(self, builder: Builder) -> Value:
        return builder.value(memref.Load(memref=self.buffer, indices=self.indices))

    def store(self, builder: Builder, value: Value) -> None:
        builder.insert(memref.Store(value=value, memref=self.buffer, indices=self.indices))

    def as_rows(self, builder: Builder) -> _Slot:
        """`memref<2xvector<3x4xf32>>` becomes `memref<2x3xvector<4xf32>>`, which needs one more index."""
        type = self.buffer.type_as(MemRefType)
        leading, *others = vector.dims_of(type.element)
        rows = MemRefType((*type.shape, leading.size), vector.vector_of(others, vector.lane_type(type.element)))
        return self._replace(buffer=builder.value(vector.TypeCast(source=self.buffer, result_types=[rows])))

    def row(self, counter: Value) -> _Slot:
        return self._replace(indices=[*self.indices, counter])


def loop_over_rows(rows: Rows, rewriter: Rewriter) -> bool:
    """A row that may be out of bounds is moved inside an `scf.if`.

    %v = transfer_read %m[%i, %j]    ->    %rows = type_cast %stack to memref<2xvector<4xf32>>
      : vector<2x4xf32>                    for %r = 0 to 2 { store (transfer_read %m[%i + %r, %j]), %rows[%r] }
                                           %v = load %stack[]
    """
    op, builder = rows.op, rewriter.before(rows.op)
    scope = op.enclosing(AllocationScope)
    if scope is None:
        return rewriter.no_match("it is in no function, so there is no stack")
    rows, stack = rows.with_leading_mask(builder), rewriter.at_start(scope.regions[0].entry)
    stack.location = op.location
    data, mask = _Slot.allocate(stack, op.vector), None
    if rows.mask is not None:
        mask = _Slot.allocate(stack, rows.mask)
        mask.store(builder, rows.mask)
        rows = replace(rows, mask=mask.load(builder))
    if isinstance(op, vector.TransferRead):
        _move(builder, rows, data, mask)
        rewriter.replace(op, [data.load(builder)])
    else:
        data.store(builder, op.vector)
        rewriter.replace(op, _move(builder, rows, data, mask))
    return True


def _move(builder: Builder, rows: Rows, data: _Slot, mask: _Slot | None) -> Sequence[Value]:
    """Moves the rows between the base and `data`. Gives the new tensor, if one is written."""
    op, data_rows = rows.op, data.as_rows(builder)
    mask_rows = mask.as_rows(builder) if mask and rows.mask_has_rows else None
    padding = op.padding if isinstance(op, vector.TransferRead) else None

    def iteration(builder: Builder, counter: Value, *tensors: Value) -> Sequence[Value]:
        data_row = data_rows.row(counter)
        mask_row = mask_rows.row(counter) if mask_rows else None if rows.mask_has_bits else mask

        def move_row(builder: Builder) -> Sequence[Value]:
            indices = rows.indices_of(builder, counter)
            written = data_row.load(builder) if padding is None and rows.dim + 1 == rows.depth else None
            inner = rows.inner(tensors[0] if tensors else rows.base, indices, mask_row and mask_row.load(builder))
            if written is not None:
                return inner.write(builder, written)
            if padding is None or not inner.is_split:
                return _move(builder, inner, data_row, mask_row)
            data_row.store(builder, inner.read(builder, padding))
            return ()

        def skip_row(builder: Builder) -> Sequence[Value]:
            if padding is not None:
                data_row.store(builder, broadcast(builder, padding, rows.inner(rows.base, (), None).type))
            return tensors

        return rows.guard(builder, counter, move_row, skip_row)

    inits = [rows.base] if op.results and padding is None else []
    return Counting.along(builder, vector.dims_of(rows.type)[0]).loop(builder, inits, iteration)
