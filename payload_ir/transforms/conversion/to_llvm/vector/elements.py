"""Ops that make vectors, and move their elements."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import llvm, vector
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType, i32, i64, with_element
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.conversion.llvm_common import (
    TO_LLVM,
    LLVMBuilder,
    check_rows,
    map_rows,
    row_positions,
    row_type,
)


def splat(builder: LLVMBuilder, scalar: Value, type: Type) -> Value:
    """In the form that LLVM knows as a broadcast: an insert into lane 0, and a shuffle of that lane."""
    blank = builder.poison(row_type(type))
    row = builder.value(llvm.InsertElement(vector=blank, value=scalar, position=builder.number(0, i32)))
    row = _shuffle(builder, row, blank, [0] * _length(row.type))
    return map_rows(builder, [], type, lambda *_: row)


def _length(row: Type) -> int:
    assert isinstance(row, VectorType)
    return row.shape[0]


def _shuffle(builder: LLVMBuilder, first: Value, second: Value, mask: Sequence[int]) -> Value:
    type = first.type_as(VectorType)
    result = VectorType((len(mask),), type.element, type.scalable)
    return builder.value(llvm.ShuffleVector(first=first, second=second, mask=mask, result_types=[result]))


@TO_LLVM.of(vector.Broadcast)
def _broadcast(op: vector.Broadcast, builder: LLVMBuilder) -> bool:
    if isinstance(op.source.type, VectorType):
        return builder.no_match("it broadcasts a vector: apply lower_broadcast first")
    (scalar,), (type,) = builder.operands, builder.result_types
    return builder.replace([splat(builder, scalar, type)])


def _lane(builder: LLVMBuilder, position: Sequence[Mixed]) -> Value:
    """A vector without dimensions has become one with a single lane."""
    lane = position[0] if position else 0
    return builder.number(lane, i64) if isinstance(lane, int) else lane


def _static_start(whole: Value, position: Sequence[Mixed]) -> list[int]:
    """The leading indices that are numbers, and that select among rows."""
    type = whole.type
    start: list[int] = []
    for index in position:
        if not (isinstance(index, int) and isinstance(type, llvm.ArrayType)):
            break
        start.append(index)
        type = type.element
    return start


def _part(builder: LLVMBuilder, whole: Value, position: Sequence[Mixed], *, is_scalar: bool) -> Value:
    """Arrays have no dynamic index, so that becomes a chain of selects."""
    if start := _static_start(whole, position):
        whole, position = builder.member(whole, *start), position[len(start) :]
    if not (position or is_scalar):
        return whole
    if not isinstance(whole.type, llvm.ArrayType):
        return builder.value(llvm.ExtractElement(vector=whole, position=_lane(builder, position)))
    check_rows(builder, whole.type, 4)
    index, chosen = builder.index(position[0]), builder.member(whole, 0)
    for row in range(1, whole.type.length):
        chosen = builder.select(builder.compare("eq", index, builder.index(row)), builder.member(whole, row), chosen)
    return _part(builder, chosen, position[1:], is_scalar=is_scalar)


def _with_part(builder: LLVMBuilder, whole: Value, position: Sequence[Mixed], part: Value) -> Value:
    if part.type is whole.type:
        return part
    if not isinstance(whole.type, llvm.ArrayType):
        return builder.value(llvm.InsertElement(vector=whole, value=part, position=_lane(builder, position)))
    if start := _static_start(whole, position):
        if rest := position[len(start) :]:
            part = _with_part(builder, builder.member(whole, *start), rest, part)
        return builder.with_member(whole, part, *start)
    check_rows(builder, whole.type, 5)
    for row in range(whole.type.length):
        is_chosen, old = (
            builder.compare("eq", builder.index(position[0]), builder.index(row)),
            builder.member(whole, row),
        )
        new = builder.select(is_chosen, _with_part(builder, old, position[1:], part), old)
        whole = builder.with_member(whole, new, row)
    return whole


@TO_LLVM.of(vector.Extract, vector.Insert)
def _extract_or_insert(op: vector.Extract | vector.Insert, builder: LLVMBuilder) -> bool:
    if vector.POISON_INDEX in op.static_position:
        return builder.replace([builder.poison(*builder.result_types)])
    first = builder.converted(op.operands[0])
    position = [index if isinstance(index, int) else builder.converted(index) for index in op.position]
    if isinstance(op, vector.Insert):
        return builder.replace([_with_part(builder, builder.converted(op.dest), position, first)])
    return builder.replace([_part(builder, first, position, is_scalar=not isinstance(op.result.type, VectorType))])


@TO_LLVM.of(vector.Shuffle)
def _shuffle_op(op: vector.Shuffle, builder: LLVMBuilder) -> bool:
    (first, second), (type,) = builder.operands, builder.result_types
    if isinstance(type, VectorType) and first.type is second.type:
        return builder.replace([_shuffle(builder, first, second, op.mask)])
    split, result = op.first.type_as(VectorType).shape[0], builder.poison(type)
    for at, choice in enumerate(op.mask):
        if choice != vector.POISON_INDEX:
            source, index = (first, choice) if choice < split else (second, choice - split)
            result = _with_part(builder, result, [at], _part(builder, source, [index], is_scalar=False))
    return builder.replace([result])


@TO_LLVM.of(vector.FromElements)
def _from_elements(op: vector.FromElements, builder: LLVMBuilder) -> bool:
    elements = iter(builder.operands)

    def row(_: Sequence[Value], type: Type) -> Value:
        result = builder.poison(type)
        for lane in range(_length(type)):
            result = _with_part(builder, result, [lane], next(elements))
        return result

    return builder.replace([map_rows(builder, [], builder.result_types[0], row)])


@TO_LLVM.of(vector.ToElements)
def _to_elements(op: vector.ToElements, builder: LLVMBuilder) -> bool:
    if any(op.source.type_as(VectorType).scalable):
        return builder.no_match("the number of elements is scalable")
    (source,) = builder.operands
    rows = (_part(builder, source, position, is_scalar=False) for position in row_positions(source.type))
    return builder.replace(
        [_part(builder, row, [at], is_scalar=True) for row in rows for at in range(_length(row.type))]
    )


@TO_LLVM.of(vector.BitCast)
def _bitcast(op: vector.BitCast, builder: LLVMBuilder) -> bool:
    def row(rows: Sequence[Value], type: Type) -> Value:
        return builder.cast(llvm.Bitcast, rows[0], type)

    return builder.replace([map_rows(builder, builder.operands, builder.result_types[0], row)])


@TO_LLVM.of(vector.Interleave)
def _interleave(op: vector.Interleave, builder: LLVMBuilder) -> bool:
    def row(rows: Sequence[Value], type: Type) -> Value:
        if any(op.result.type_as(VectorType).scalable):
            return builder.value(llvm.intr.Interleave(even=rows[0], odd=rows[1], result_types=[type]))
        half = _length(rows[0].type)
        return _shuffle(builder, rows[0], rows[1], [lane + side for lane in range(half) for side in (0, half)])

    return builder.replace([map_rows(builder, builder.operands, builder.result_types[0], row)])


@TO_LLVM.of(vector.Deinterleave)
def _deinterleave(op: vector.Deinterleave, builder: LLVMBuilder) -> bool:
    def half(parity: int) -> Value:
        def row(rows: Sequence[Value], type: Type) -> Value:
            (source,) = rows
            if any(op.source.type_as(VectorType).scalable):
                both = llvm.intr.Deinterleave(vector=source, result_types=[llvm.StructType((type, type))])
                return builder.member(builder.value(both), parity)
            return _shuffle(builder, source, builder.poison(source.type), range(parity, _length(source.type), 2))

        return map_rows(builder, builder.operands, builder.result_types[parity], row)

    return builder.replace([half(0), half(1)])


@TO_LLVM.of(vector.ScalableExtract)
def _scalable_extract(op: vector.ScalableExtract, builder: LLVMBuilder) -> bool:
    (source,) = builder.operands
    return builder.replace(llvm.intr.ExtractVector(vector=source, pos=op.pos, result_types=builder.result_types))


@TO_LLVM.of(vector.ScalableInsert)
def _scalable_insert(op: vector.ScalableInsert, builder: LLVMBuilder) -> bool:
    value, dest = builder.operands
    return builder.replace(llvm.intr.InsertVector(vector=dest, value=value, pos=op.pos))


@TO_LLVM.of(vector.VScale)
def _vscale(op: vector.VScale, builder: LLVMBuilder) -> bool:
    return builder.replace(llvm.intr.VScale(result_types=builder.result_types))


@TO_LLVM.of(vector.Step)
def _step(op: vector.Step, builder: LLVMBuilder) -> bool:
    return builder.replace(llvm.intr.StepVector(result_types=builder.result_types))


@TO_LLVM.of(vector.CreateMask)
def _create_mask(op: vector.CreateMask, builder: LLVMBuilder) -> bool:
    if len(op.sizes) > 1:
        return builder.no_match("it has several dimensions: apply lower_masks first")
    (size,), (mask,) = builder.operands, builder.result_types
    lanes = builder.value(llvm.intr.StepVector(result_types=[with_element(mask, size.type)]))
    return builder.replace([builder.compare("slt", lanes, splat(builder, size, lanes.type))])
