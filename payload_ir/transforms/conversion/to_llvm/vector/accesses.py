"""Loads and stores of vectors, one row at a time."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from payload_ir.dialects import llvm, vector
from payload_ir.dialects.memref.layouts import layout_of as memref_layout_of
from payload_ir.ir.data_layout import element_stride, layout_of
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import IntegerType, MemRefType, VectorType, element_type, with_element
from payload_ir.rewriting.conversion import NotConvertible
from payload_ir.transforms.conversion.llvm_common import (
    TO_LLVM,
    Descriptor,
    LLVMBuilder,
    check_rows,
    map_rows,
    row_positions,
    row_type,
)
from payload_ir.transforms.conversion.to_llvm.vector.elements import splat

_Read = vector.Load | vector.MaskedLoad | vector.ExpandLoad | vector.Gather
_Write = vector.Store | vector.MaskedStore | vector.CompressStore | vector.Scatter


class _Access:
    """Where the rows of an op's vector lie, and in what form."""

    def __init__(self, op: _Read | _Write, builder: LLVMBuilder) -> None:
        if not isinstance(op.base.type, MemRefType):
            raise NotConvertible("its base is not a buffer")
        if isinstance(op.parent, vector.Mask):
            raise NotConvertible("it is inside a vector.mask: apply lower_masked_transfers first")
        self.op, self.builder = op, builder
        self.buffer = Descriptor.of(builder, op.base)
        self.indices = [builder.converted(index) for index in op.indices]
        self.type = builder.converted_type(op.vector.type)
        self.is_one_element = op.base.type.element is op.vector.type
        if not self.is_one_element:
            check_rows(builder, self.type, 8)

    @property
    def alignment(self) -> int:
        whole = self.builder.types.options.use_vector_alignment
        layout = layout_of(row_type(self.type if whole else self.buffer.element))
        return self.op.alignment or (layout.alignment if layout else 1)

    def address(self, row: Sequence[int]) -> Value:
        """The address of the first lane of a row."""
        builder, indices = self.builder, list(self.indices)
        for dim, step in enumerate(row, len(indices) - len(row) - 1):
            if step and dim < 0:
                raise NotConvertible("its vector has more dimensions than its buffer")
            if step:
                indices[dim] = builder.binary(llvm.Add, indices[dim], builder.index(step))
        return self.buffer.address(indices)

    def lane_addresses(self, lanes: Value) -> Value:
        """The indices of a gather count along the last dimension."""
        builder, start, last = self.builder, self.address(()), self.buffer.type.rank - 1
        if last >= 0 and (stride := self.buffer.mixed_stride(last)) != 1:
            lanes = builder.resize(lanes, with_element(lanes.type, builder.types.index_type))
            lanes = builder.binary(llvm.Mul, lanes, splat(builder, builder.index(stride), lanes.type))
        return builder.advance(start, lanes, self.buffer.element)

    def stored_type(self, row: Type) -> Type:
        """LLVM packs the lanes of a vector bit by bit, but a buffer gives each integer a whole number of bytes."""
        lane = element_type(row)
        if not isinstance(lane, IntegerType) or (stride := element_stride(lane)) is None:
            return row
        return with_element(row, IntegerType(8 * stride))

    def resized(self, row: Value, type: Type) -> Value:
        return row if row.type is type else self.builder.resize(row, type, signed=False)

    def stored(self, row: Value) -> Value:
        return self.resized(row, self.stored_type(row.type))

    def row_of(self, value: Value, row: Sequence[int]) -> Value:
        converted = self.builder.converted(value)
        return self.builder.member(converted, *row) if row else converted


@TO_LLVM.of(vector.Load, vector.MaskedLoad, vector.ExpandLoad, vector.Gather)
def _read(op: _Read, builder: LLVMBuilder) -> bool:
    access = _Access(op, builder)
    if isinstance(op, vector.Load) and access.is_one_element:
        return builder.replace(_load(op, access, (), access.type))
    rows = row_positions(access.type)

    def row(_: Sequence[Value], type: Type) -> Value:
        return access.resized(builder.value(_read_row(op, access, next(rows), access.stored_type(type))), type)

    return builder.replace([map_rows(builder, [], access.type, row)])


def _load(op: vector.Load, access: _Access, row: Sequence[int], type: Type) -> Operation:
    address = access.address(row)
    return llvm.Load(address=address, alignment=access.alignment, nontemporal=op.nontemporal, result_types=[type])


def _read_row(op: _Read, access: _Access, row: Sequence[int], type: Type) -> Operation:
    if isinstance(op, vector.Load):
        return _load(op, access, row, type)
    mask, otherwise = access.row_of(op.mask, row), access.stored(access.row_of(op.pass_thru, row))
    if isinstance(op, vector.Gather):
        addresses = access.lane_addresses(access.row_of(op.lane_indices, row))
        return llvm.intr.Gather(address=addresses, mask=mask, pass_through=otherwise, alignment=access.alignment)
    if isinstance(op, vector.ExpandLoad):
        return llvm.intr.ExpandLoad(address=access.address(row), mask=mask, pass_through=otherwise)
    return llvm.intr.MaskedLoad(
        address=access.address(row), mask=mask, pass_through=otherwise, alignment=access.alignment
    )


@TO_LLVM.of(vector.Store, vector.MaskedStore, vector.CompressStore, vector.Scatter)
def _write(op: _Write, builder: LLVMBuilder) -> bool:
    access = _Access(op, builder)
    if access.is_one_element:
        return builder.replace(_write_row(op, access, (), builder.converted(op.vector)))
    for row in row_positions(access.type):
        builder.insert(_write_row(op, access, row, access.stored(access.row_of(op.vector, row))))
    return builder.replace([])


def _write_row(op: _Write, access: _Access, row: Sequence[int], value: Value) -> Operation:
    alignment = access.alignment
    if isinstance(op, vector.Store):
        return llvm.Store(value=value, address=access.address(row), alignment=alignment, nontemporal=op.nontemporal)
    mask = access.row_of(op.mask, row)
    if isinstance(op, vector.Scatter):
        addresses = access.lane_addresses(access.row_of(op.lane_indices, row))
        return llvm.intr.Scatter(value=value, address=addresses, mask=mask, alignment=alignment)
    if isinstance(op, vector.CompressStore):
        return llvm.intr.CompressStore(value=value, address=access.address(row), mask=mask)
    return llvm.intr.MaskedStore(value=value, address=access.address(row), mask=mask, alignment=alignment)


@TO_LLVM.of(vector.TypeCast)
def _type_cast(op: vector.TypeCast, builder: LLVMBuilder) -> bool:
    source, type = Descriptor.of(builder, op.source), op.result.type_as(MemRefType)
    if not type.is_static:
        return builder.no_match("its result has a dynamic size")
    if isinstance(source.type.element, VectorType) != isinstance(type.element, VectorType) and not (
        _lies_like_scalars(source.type) and _lies_like_scalars(type)
    ):
        return builder.no_match("the vectors are padded or packed, so their lanes do not lie where the scalars do")
    cast = Descriptor.new(builder, type, source.allocated(), source.aligned(), 0)
    return builder.replace([cast.with_dims(type.shape, memref_layout_of(type).strides)])


def _lies_like_scalars(type: MemRefType) -> bool:
    if not isinstance(type.element, VectorType):
        return True
    lane, (*rows, length) = type.element.element, type.element.shape or (1,)
    if isinstance(lane, IntegerType) and lane.width != 8 * (element_stride(lane) or 0):
        return False
    return prod([*type.shape, *rows]) == 1 or length.bit_count() == 1
