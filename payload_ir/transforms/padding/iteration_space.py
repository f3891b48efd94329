"""Pads the loops of a structured op to given ranges, and each operand to what those loops then visit."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.bounds import Size, constant_value, upper_bound
from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineDim, AffineExpr, AffineMap, dim_exprs
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.padding.neutrality import check_extra_iterations, check_padding, harmless_padding
from payload_ir.transforms.padding.operands import Padded, pad_to
from payload_ir.transforms.padding.sizes import check_subscripts
from payload_ir.transforms.structured.ranges import loop_ranges


def pad_loops(
    rewriter: Rewriter, op: linalg.Structured, sizes: Sequence[int], values: Sequence[Attribute], *, multiples: bool
) -> Padded:
    """Each loop with a size other than 0 gets that range, or with `multiples` the next multiple of it.

    conv(image: 9, filter: 3) into 7, with the sizes [8]    ->    extract_slice(conv(pad(image): 10, filter) into 8): 7

    A dynamic loop with no known bound is assumed to fit its size.
    """
    if not op.on_tensors:
        raise Refusal("it works on buffers: pad it before bufferization, or promote it", op.location)
    if len(sizes) > op.num_loops:
        raise Refusal(f"there are {len(sizes)} padding sizes for {op.num_loops} loops", op.location)
    wanted = {loop: size for loop, size in enumerate(sizes) if size}
    growing = [loop for loop, size in wanted.items() if _may_grow(op, loop, size, multiples)]
    check_subscripts(op, growing)
    check_extra_iterations(op, growing)
    padding = _padding_values(op, growing, values)

    builder = rewriter.before(op)
    ranges = loop_ranges(builder, op)
    for loop, size in wanted.items():
        most = upper_bound(ranges[loop])
        is_one_multiple = loop in growing and most is not None and most <= size
        ranges[loop] = affine.round_up(builder, ranges[loop], size) if multiples and not is_one_multiple else size
    operands, pads = list(op.operands), []
    for position, (operand, map) in enumerate(zip(op.operands, op.indexing_maps, strict=True)):
        if isinstance(operand.type, TensorType):
            padded_sizes = [_size(builder, operand, dim, index, ranges) for dim, index in enumerate(map.results)]
            pads.append(pad := pad_to(builder, operand, padded_sizes, padding[position]))
            operands[position] = pad.result
    result_sizes = shapes.result_shapes(builder, op) or ()
    inputs, inits = operands[: len(op.inputs)], operands[len(op.inputs) :]
    padded = rewriter.rebuild(op, types_of(inits), inputs=inputs, inits=inits)
    parts = [
        builder.value(tensor.ExtractSlice.of(v, Slice.at_origin(s)))
        for v, s in zip(padded.results, result_sizes, strict=True)
    ]
    rewriter.replace(op, [shapes.cast(builder, part, old.type) for part, old in zip(parts, op.results, strict=True)])
    return Padded(padded, pads, [])


def _may_grow(op: linalg.Structured, loop: int, size: int, multiples: bool) -> bool:
    spans = [Size(*span) for span in op.dims_spanned_by(loop)]
    exact = next((value for span in spans if (value := constant_value(span)) is not None), None)
    if multiples:
        return size > 1 and (exact is None or exact % size != 0)
    if (most := min((bound for span in spans if (bound := upper_bound(span)) is not None), default=0)) > size:
        raise Refusal(f"dimension {loop} has up to {most} iterations, more than the padding size {size}", op.location)
    return exact != size


def _padding_values(
    op: linalg.Structured, growing: Sequence[int], given: Sequence[Attribute]
) -> Sequence[Attribute | None]:
    if not given:
        return harmless_padding(op, growing, advice="leave that dimension out")
    if len(given) < len(op.operands):
        raise Refusal(f"operand #{len(given)} needs an entry in padding_values", op.location)
    check_padding(op, growing, given)
    return given


def _size(builder: Builder, operand: Value, dim: int, subscript: AffineExpr, ranges: Sequence[Mixed]) -> Mixed:
    """The padded size of a dimension: enough for the last iteration.

    Under a subscript such as `i + j`, the dimension may be longer than that already, and then keeps its size.
    """
    if isinstance(subscript, AffineDim):
        return ranges[subscript.position]
    if not subscript.never_decreases:
        return shapes.dim(builder, operand, dim)
    last = subscript.substitute([extent - 1 for extent in dim_exprs(len(ranges))])
    reach = affine.apply(builder, AffineMap.of(len(ranges), 0, [last + 1]), ranges)
    if isinstance(reach, int) and (most := upper_bound(Size(operand, dim))) is not None:
        return max(reach, most)
    return affine.maximum(builder, [shapes.dim(builder, operand, dim), reach])
