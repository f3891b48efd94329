"""Gives a tensor or buffer that is made inside loops one size for all iterations, so that it can be hoisted.

for %i = 0 to %n {                    for %i = 0 to %n {
  %t = tensor.empty(%n - %i)    ->      %t = extract_slice (tensor.empty(%n))[0] [%n - %i]
}                                     }
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from payload_ir.dialects import builtin, linalg, memref, tensor, vector
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, UnregisteredOp, Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.pads import padding_outside

_TAKES_ANY_LAYOUT = (memref.Load, memref.Store, memref.Copy, memref.Dim, linalg.Structured, vector.Transfer)


def make_tensor_independent(rewriter: Rewriter, op: Operation, loop: Operation) -> Operation:
    """For the loop and those inside it. Gives the slice that replaces the op, or the op if it is independent."""
    if isinstance(op, tensor.Empty):
        return _widen_empty(rewriter, op, loop)
    if isinstance(op, tensor.Pad):
        return _widen_pad(rewriter, op, loop)
    raise Refusal(f"expected tensor.empty or tensor.pad, not {op.name}", op.location)


def _widen_empty(rewriter: Rewriter, op: tensor.Empty, loop: Operation) -> Operation:
    builder = rewriter.before(op)
    if (sizes := _largest(builder, op, op.sizes, loop)) == op.sizes:
        return op
    whole = builder.value(tensor.Empty.of(sizes, op.type.element, op.type.encoding))
    return _replace_by_slice(rewriter, op, whole, Slice.at_origin(op.sizes))


def _widen_pad(rewriter: Rewriter, op: tensor.Pad, loop: Operation) -> Operation:
    if op.uniform_padding is None:
        raise Refusal("its padding depends on the position, which would shift", op.location)
    builder = rewriter.before(op)
    low, high = _largest(builder, op, op.low, loop), _largest(builder, op, op.high, loop)
    if (low, high) == (op.low, op.high):
        return op
    whole = builder.value(tensor.Pad.of(op.source, low, high, padding_outside(builder, op), nofold=op.nofold))
    (sizes,) = shapes.result_shapes(builder, op) or ()
    offsets = [affine.subtract(builder, new, old) for new, old in zip(low, op.low, strict=True)]
    return _replace_by_slice(rewriter, op, whole, Slice.of(offsets, sizes))


def _replace_by_slice(rewriter: Rewriter, op: Operation, whole: Value, slice: Slice) -> Operation:
    part = tensor.ExtractSlice.of(whole, slice)
    _check_fits(op, part)
    shapes.replace_with_cast(rewriter, op, part)
    return part


def make_buffer_independent(rewriter: Rewriter, op: Operation, loop: Operation) -> Operation:
    """Like `make_tensor_independent`, for a `memref.alloca`. Its users get a subview."""
    if not isinstance(op, memref.Alloca):
        raise Refusal(f"expected memref.alloca, not {op.name}", op.location)
    if op.type.layout is not None:
        raise Refusal("its layout is stated, and a larger buffer would need another", op.location)
    with rewriter.transaction():
        builder = rewriter.before(op)
        if (sizes := _largest(builder, op, op.sizes, loop)) == op.sizes:
            return op
        type = op.type.with_shape(Slice.at_origin(sizes).shape)
        dynamic = [size for size in sizes if isinstance(size, Value)]
        whole = builder.value(memref.Alloca(dynamic_sizes=dynamic, alignment=op.alignment, result_types=[type]))
        view = builder.insert(memref.SubView.of(whole, Slice.at_origin(op.sizes)))
        _check_fits(op, view)
        _hand_over(rewriter, op, view.result, keeps_strides=sizes[1:] == op.sizes[1:])
    return view


def _hand_over(rewriter: Rewriter, op: Operation, new: Value, *, keeps_strides: bool) -> None:
    """Replaces a buffer by one with another type. Only if the strides are the same can it pass for the old one."""
    old = op.results[0]
    for use in old.uses:
        if isinstance(user := use.op, memref.SubView):
            type = memref.subview_type(new.type_as(MemRefType), user.slice, user.dropped_dims)
            view = memref.SubView(source=new, **user.slice.fields(), result_types=[type])
            _hand_over(rewriter, user, rewriter.before(user).value(view), keeps_strides=keeps_strides)
        elif _takes_any_layout(user, old) or new.type is old.type:
            rewriter.set_operand(user, use.position, new)
        elif not keeps_strides:
            refusal = Refusal(f"'{user.name}' needs the strides that the buffer has now", op.location)
            raise refusal.note("the buffer is used here", user.location)
    if old.is_used:
        cast = builtin.UnrealizedConversionCast(inputs=[new], result_types=[old.type])
        new = rewriter.before(op).value(cast)
    rewriter.replace(op, [new])


def _takes_any_layout(op: Operation, buffer: Value) -> bool:
    if isinstance(op, memref.Store) and op.value is buffer:
        return False
    return isinstance(op, _TAKES_ANY_LAYOUT) or (isinstance(op, UnregisteredOp) and not op.results and not op.regions)


def _check_fits(op: Operation, part: tensor.ExtractSlice | memref.SubView) -> None:
    if part.slice.overrun(part.whole_type.shape):
        raise Refusal("it never has any elements", op.location)


def _largest(builder: Builder, op: Operation, sizes: Sequence[Mixed], loop: Operation) -> list[Mixed]:
    """For each size, an upper bound that all iterations share."""

    @cache
    def is_invariant(value: Value) -> bool:
        if not loop.contains(value):
            return True
        return (
            value.producer is not None
            and not value.producer.regions
            and all(map(is_invariant, value.producer.operands))
        )

    def bound_of(size: Value) -> Mixed:
        if (largest := shapes.largest(builder, size, is_invariant)) is None:
            raise Refusal("a size has no upper bound that is the same in all iterations", op.location)
        return largest

    return [size if isinstance(size, int) or is_invariant(size) else bound_of(size) for size in sizes]
