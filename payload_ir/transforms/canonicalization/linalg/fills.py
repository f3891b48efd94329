"""A tensor that holds one value everywhere still does once it is reshaped, padded, packed or copied."""

from __future__ import annotations

from payload_ir.analysis.indices.footprints import are_disjoint
from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineMap, dim_exprs, symbol_exprs
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.canonicalization.tables import PATTERNS


def _fill_of(value: Value) -> linalg.Fill | None:
    return value.producer if isinstance(value.producer, linalg.Fill) else None


def _are_equal(left: Value, right: Value | None) -> bool:
    if left is right or right is None:
        return left is right
    return constant_of(left) is not None and constant_of(left) is constant_of(right)


@PATTERNS.of(tensor.Extract)
def extract_from_fill(op: tensor.Extract, rewriter: Rewriter) -> bool:
    if (fill := _fill_of(op.operands[0])) is None:
        return rewriter.no_match("the tensor is not a fill")
    rewriter.replace(op, [fill.value])
    return True


@PATTERNS.of(tensor.CollapseShape, tensor.ExpandShape)
def reshape_before_fill(op: tensor.CollapseShape | tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """`reshape(fill(v, t))` becomes `fill(v, reshape(t))`."""
    if (fill := _fill_of(op.operands[0])) is None:
        return rewriter.no_match("the source is not a fill")
    init = rewriter.before(op).value(op.like(operands=[*fill.inits, *op.operands[1:]]))
    rewriter.replace(op, linalg.Fill(inputs=fill.inputs, inits=[init]))
    return True


@PATTERNS.of(tensor.Concat)
def concat_before_fill(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """`concat(fill(v, a), fill(v, b))` becomes `fill(v, concat(a, b))`."""
    fills = [fill for operand in op.operands if (fill := _fill_of(operand))]
    if len(fills) != len(op.operands) or not all(_are_equal(fills[0].value, fill.value) for fill in fills):
        return rewriter.no_match("the inputs are not all filled with one value")
    init = rewriter.before(op).value(op.like(operands=[fill.inits[0] for fill in fills]))
    rewriter.replace(op, linalg.Fill(inputs=fills[0].inputs, inits=[init]))
    return True


@PATTERNS.of(tensor.Pad)
def fill_instead_of_pad(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """`pad(fill(v, t), v)` becomes a fill of a larger empty tensor."""
    fill = _fill_of(op.source)
    if fill is None or not _are_equal(fill.value, op.uniform_padding):
        return rewriter.no_match("the source is not filled with the padding value")
    builder, type = rewriter.before(op), op.result_type
    (sizes,) = shapes.result_shapes(builder, op) or ()
    init = builder.value(tensor.Empty.of(sizes, type.element, type.encoding))
    rewriter.replace(op, [shapes.cast(builder, builder.value(linalg.Fill(inputs=fill.inputs, inits=[init])), type)])
    return True


@PATTERNS.of(tensor.InsertSlice)
def insert_without_padding(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """Where the destination already holds the padding value, only what was padded needs inserting."""
    pad = op.source.producer
    if not isinstance(pad, tensor.Pad) or op.is_rank_reducing:
        return rewriter.no_match("the source is not a pad, or the insertion changes the rank")
    dest = op.dest
    while isinstance(earlier := dest.producer, tensor.InsertSlice):
        if not are_disjoint(earlier.slice, op.slice, constants_only=True):
            break
        dest = earlier.dest
    fill = _fill_of(dest)
    if fill is None or not _are_equal(fill.value, pad.uniform_padding):
        return rewriter.no_match("the destination is not filled with the padding value")
    builder = rewriter.before(op)
    (low, offset), (stride,) = dim_exprs(2), symbol_exprs(1)
    shifted = AffineMap.of(2, 1, [low * stride + offset])
    offsets = [affine.apply(builder, shifted, each) for each in zip(pad.low, op.offsets, op.strides, strict=True)]
    sizes = shapes.sizes(builder, pad.source)
    rewriter.replace(op, tensor.InsertSlice.of(pad.source, op.dest, Slice.of(offsets, sizes, op.strides)))
    return True


@PATTERNS.of(linalg.Pack)
def fill_instead_of_pack(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """`pack(fill(v, t), dest)` becomes `fill(v, dest)`."""
    fill = _fill_of(op.source)
    if fill is None or not op.dest.has_one_use or not _are_equal(fill.value, op.padding_value or fill.value):
        return rewriter.no_match("the source is no fill, the padding differs, or the destination is shared")
    rewriter.replace(op, linalg.Fill(inputs=fill.inputs, inits=[op.dest]))
    return True


@PATTERNS.of(linalg.Copy, linalg.Transpose)
def fill_instead_of_copy(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """A copy or transpose of `fill(v, t)` into `dest` becomes `fill(v, dest)`."""
    fill = _fill_of(op.inputs[0])
    if fill is None or fill.value.type is not linalg.scalar_type(op.inits[0]):
        return rewriter.no_match("the input is not filled with a value of the init's element type")
    rewriter.replace(op, linalg.Fill(inputs=fill.inputs, inits=op.inits))
    return True


@PATTERNS.of(linalg.Copy)
def skip_overwritten_fill(op: linalg.Copy, rewriter: Rewriter) -> bool:
    """`copy(a, fill(v, t))` becomes `copy(a, t)`."""
    if (fill := _fill_of(op.inits[0])) is None:
        return rewriter.no_match("the init is not a fill")
    rewriter.update(op, inits=fill.inits)
    return True


FILL_PATTERNS = (
    *(extract_from_fill, reshape_before_fill, concat_before_fill, fill_instead_of_pad, insert_without_padding),
    *(fill_instead_of_pack, fill_instead_of_copy, skip_overwritten_fill),
)
