"""Makes transfers go through a subview that lacks the unit dimensions of their buffer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from payload_ir.dialects import memref, vector
from payload_ir.dialects.memref.layouts import layout_of, subview_type, with_canonical_layout
from payload_ir.dialects.shaped.slices import Slice, without_dims
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType, VectorType, i1
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.building.vector import insert_masked, masking_of, shape_cast

RANK_REDUCING_SUBVIEWS = PatternSet()
DROP_INNERMOST_UNIT_DIMS = PatternSet()

_NOT_PLAIN = "it does not follow the innermost dimensions of a strided buffer with the vector's elements"


def _plain_buffer(op: vector.Transfer) -> MemRefType | None:
    base = op.base_type
    is_plain = op.permutation_map.is_minor_identity and base.element is op.vector_type.element
    return base if is_plain and isinstance(base, MemRefType) and base.strided else None


@RANK_REDUCING_SUBVIEWS.of(vector.Transfer)
def drop_all_unit_dims(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """For a transfer at index 0 whose vector has the same unit dimensions as its buffer.

    transfer_read %m[0, 0, 0]                 ->    shape_cast (transfer_read (subview %m)[0, 0]
      : memref<3x1x4xf32>, vector<3x1x4xf32>          : memref<3x4xf32>, vector<3x4xf32>)
    """
    if (base := _plain_buffer(op)) is None:
        return rewriter.no_match(_NOT_PLAIN)
    dropped = [dim for dim, size in enumerate(base.shape) if size == 1]
    if not dropped or dropped != [dim for dim, extent in enumerate(op.window) if extent == vector.UNIT_DIM]:
        return rewriter.no_match("its buffer has no unit dimensions, or others than its vector")
    if not op.is_in_bounds or any(constant_int(index) != 0 for index in op.indices):
        return rewriter.no_match("it may be out of bounds, or an index is not 0")
    outer, outer_mask = masking_of(op)
    if isinstance(outer, vector.Mask) and (outer.passthru or len(dropped) == base.rank):
        return rewriter.no_match("the vector.mask around it has a passthru, or would be left with no dimension")
    builder, mask = rewriter.before(outer), None
    if op.mask is not None:
        creation, units = op.mask.producer, _in_vector(op, dropped)
        if not isinstance(creation, vector.CreateMask) or any(constant_int(creation.sizes[at]) != 1 for at in units):
            return rewriter.no_match("its mask is not a create_mask that leaves the unit dimensions on")
        if sizes := without_dims(creation.sizes, units):
            type = _reduced_vector(op, dropped).with_element(i1)
            mask = builder.value(vector.CreateMask(sizes=sizes, result_types=[type]))
    whole = Slice.at_origin(shapes.sizes(builder, op.base))
    view_type = with_canonical_layout(subview_type(base, whole, dropped))
    view = builder.value(memref.SubView(source=op.base, **whole.fields(), result_types=[view_type]))
    indices = [index_constant(builder, 0)] * view_type.rank
    _move_through(builder, op, dropped, outer_mask, base=view, indices=indices, mask=mask)
    return True


@DROP_INNERMOST_UNIT_DIMS.of(vector.Transfer)
def drop_innermost_unit_dims(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """Drops the trailing unit dimensions that the vector and the buffer share, at any index.

    transfer_read %m[%i, %j]              ->    shape_cast (transfer_read (subview %m)[%i]
      : memref<8x1xf32>, vector<4x1xf32>          : memref<8xf32, strided<[1]>>, vector<4xf32>)
    """
    if (base := _plain_buffer(op)) is None:
        return rewriter.no_match(_NOT_PLAIN)
    if op.is_masked or op.vector_type.rank < 2:
        return rewriter.no_match("it is masked, or its vector has fewer than two dimensions")
    extents = zip(base.shape[::-1], layout_of(base).strides[::-1], vector.dims_of(op.vector.type)[::-1], strict=False)
    count = [*(each == (1, 1, vector.UNIT_DIM) for each in extents), False].index(False)
    if not count or not all(op.in_bounds[-count:]):
        return rewriter.no_match("its innermost dimension is not a unit one, or such a one may be out of bounds")
    builder, dropped = rewriter.before(op), range(base.rank - count, base.rank)
    whole = Slice.at_origin(shapes.sizes(builder, op.base))
    view = memref.SubView(source=op.base, **whole.fields(), result_types=[subview_type(base, whole, dropped)])
    _move_through(builder, op, dropped, None, base=builder.value(view), indices=op.indices[:-count])
    return True


def _in_vector(op: vector.Transfer, dims: Sequence[int]) -> list[int]:
    """The dimensions of the vector that follow these of the base."""
    return [at for at, dim in enumerate(op.permutation_map.dim_positions) if dim in dims]


def _reduced_vector(op: vector.Transfer, dropped: Sequence[int]) -> VectorType:
    dims = without_dims(vector.dims_of(op.vector.type), _in_vector(op, dropped))
    return vector.vector_of(dims, op.vector_type.element)


def _move_through(
    builder: Builder, op: vector.Transfer, dropped: Sequence[int], outer_mask: Value | None, **fields: Any
) -> None:
    """Replaces the transfer by one with these fields, whose base lacks the `dropped` dimensions."""
    type, is_read = _reduced_vector(op, dropped), isinstance(op, vector.TransferRead)
    if not is_read:
        fields["vector"] = builder.fold(vector.ShapeCast.of(op.vector, type))
    operands, attributes = op.with_fields(
        permutation_map=AffineMap.minor_identity(op.base_type.rank - len(dropped), type.rank),
        in_bounds=without_dims(op.in_bounds, _in_vector(op, dropped)),
        **fields,
    )
    outer_mask = outer_mask and shape_cast(builder, outer_mask, type.with_element(i1))
    moved = insert_masked(builder, op.create(operands, [type] * is_read, attributes), outer_mask)
    builder.rewriter.replace(masking_of(op)[0], [shape_cast(builder, each, op.vector_type) for each in moved.results])
