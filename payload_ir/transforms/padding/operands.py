"""Runs a structured op on larger tensors, and cuts its results back to size."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from payload_ir.dialects import bufferization, linalg, tensor, ub
from payload_ir.dialects.shaped.slices import Slice, static_part
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, OpResult, Value, types_of
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.schema.traits import constant_of, is_pure
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.padding.neutrality import check_extra_iterations, harmless_padding
from payload_ir.transforms.padding.sizes import PaddedSpace

MATERIALIZE, NO_COPY = bufferization.MaterializeInDestination.name, "none"
COPY_BACK_OPS = (MATERIALIZE, linalg.Copy.name, NO_COPY)


class PaddingOptions(NamedTuple):
    multiples: Mapping[int, int]
    """The loops to pad, each with the number that its range becomes a multiple of."""
    values: Sequence[Attribute] = ()
    """One for each operand. Without any, they are chosen so that the results stay the same."""
    nofold: Collection[int] = ()
    """The operands that get a pad even if it adds nothing."""
    keep_dynamic: bool = False
    """Whether a dynamic size is rounded up at run time, and not replaced by its upper bound."""
    copy_back: str = MATERIALIZE


class Padded(NamedTuple):
    op: linalg.Structured
    pads: list[tensor.Pad]
    copies: list[Operation]


def pad(rewriter: Rewriter, op: linalg.Structured, options: PaddingOptions) -> Padded:
    """Pads the operands so that each of the given loops has a multiple of its number as its range.

    op(x: 7) with a multiple of 4    ->    copy_back(extract_slice(op(pad(x): 8)): 7)
    """
    if not op.on_tensors:
        raise Refusal("it works on buffers: pad it before bufferization, or promote it", op.location)
    space = PaddedSpace(op, options.multiples, keep_dynamic=options.keep_dynamic)
    check_extra_iterations(op, space.growing)
    values = _padding_values(op, space, options)

    builder, operands = rewriter.before(op), list(op.operands)
    for position, value in values.items():
        sizes = space.sizes(builder, position)
        reused = _padded_before(op, position, sizes, value)
        nofold = position in options.nofold
        operands[position] = reused or pad_to(builder, operands[position], sizes, value, nofold=nofold).result
    result_sizes = shapes.result_shapes(builder, op) or ()
    padded = rewriter.before(op).insert(op.like(operands=operands, result_types=types_of(operands[len(op.inputs) :])))
    rewriter.move_blocks(op.region, padded.region)
    results = [
        shapes.take_slice(builder, result, Slice.at_origin(sizes))
        for result, sizes in zip(padded.results, result_sizes, strict=True)
    ]
    copies = []
    if options.copy_back != NO_COPY:
        copies = [_copy(builder, options.copy_back, *pair) for pair in zip(results, op.inits, strict=True)]
        results = [copy.results[0] for copy in copies]
    rewriter.replace(op, [shapes.cast(builder, new, old.type) for new, old in zip(results, op.results, strict=True)])
    pads = dict.fromkeys(operand.producer for operand in operands if isinstance(operand.producer, tensor.Pad))
    return Padded(padded, list(pads), copies)


def _padding_values(op: linalg.Structured, space: PaddedSpace, options: PaddingOptions) -> dict[int, Attribute]:
    """For the position of each operand that gets padded."""
    advice = "give padding_values, or leave that dimension out"
    values = options.values or harmless_padding(op, space.growing, advice=advice)
    available = {position: value for position, value in enumerate(values) if value is not None}
    positions = [
        position
        for position, operand in enumerate(op.operands)
        if isinstance(operand.type, TensorType) and (position in options.nofold or space.resizes(position))
    ]
    if missing := [position for position in positions if position not in available]:
        raise Refusal(f"operand #{missing[0]} needs an entry in padding_values", op.location)
    return {position: available[position] for position in positions}


def pad_to(
    builder: Builder, source: Value, sizes: Sequence[Mixed | None], value: Attribute | None, *, nofold: bool = False
) -> tensor.Pad:
    """Pads at the end of each dimension that has a size, with poison unless `value` is a number."""
    type = source.type_as(TensorType)
    if isinstance(value, TypedAttr):
        padding = constant(builder, value)
    else:
        padding = builder.value(ub.Poison(result_types=[type.element]))
    high = [
        0 if size is None else affine.subtract(builder, size, shapes.dim(builder, source, dim))
        for dim, size in enumerate(sizes)
    ]
    shape = _padded_shape(type, sizes)
    return builder.insert(tensor.Pad.of(source, [0] * type.rank, high, padding, shape=shape, nofold=nofold))


def _padded_shape(type: TensorType, sizes: Sequence[Mixed | None]) -> tuple[int, ...]:
    return static_part(old if new is None else new for old, new in zip(type.shape, sizes, strict=True))


def _padded_before(
    op: linalg.Structured, position: int, sizes: Sequence[Mixed | None], value: Attribute | None
) -> Value | None:
    """The padded tensor that an operand was cut from, so that a chain of padded ops needs one pad."""
    operand = op.operands[position]
    cut, type = operand.producer, operand.type_as(TensorType)
    if not isinstance(cut, tensor.ExtractSlice) or not (cut.slice.has_zero_offsets and cut.slice.has_unit_strides):
        return None
    if not cut.whole_type.is_static or cut.source.type is not type.with_shape(_padded_shape(type, sizes)):
        return None
    origin = cut.source
    # The ops in between overwrite the padding, so only an op that makes nothing of it may look through them.
    while isinstance(origin, OpResult) and isinstance(origin.op, linalg.Structured) and _ignores_padding(op, position):
        origin = origin.op.inits[origin.position]
    earlier = origin.producer
    if not isinstance(earlier, tensor.Pad) or any(folded(low) != 0 for low in earlier.low):
        return None
    first_cut = earlier.source.producer
    if not isinstance(first_cut, tensor.ExtractSlice) or first_cut.is_rank_reducing:
        return None
    is_same = first_cut.slice.folded().sizes == cut.slice.folded().sizes and constant_of(earlier.yielded) is value
    return cut.source if is_same else None


def _ignores_padding(op: linalg.Structured, position: int) -> bool:
    """Whether the padding of an operand affects only the padding of the results, and the body is safe on any value."""
    map = op.indexing_maps[position]
    kept_apart = all(map.used_dims <= {*init.dim_positions} for init in op.init_maps)
    return kept_apart and all(is_pure(step) and not isinstance(step, tensor.Extract) for step in op.region.walk())


def _copy(builder: Builder, kind: str, source: Value, dest: Value) -> Operation:
    if kind == MATERIALIZE:
        return builder.insert(bufferization.MaterializeInDestination(source=source, dest=dest))
    return builder.insert(linalg.Copy(inputs=[source], inits=[dest]))
