"""Gives tensor ops a destination to write into."""

from __future__ import annotations

from itertools import product

from payload_ir.dialects import bufferization, linalg, tensor
from payload_ir.dialects.tensor.elements import ElementBody
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import TensorType, element_type
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import folded
from payload_ir.transforms.building import pads
from payload_ir.transforms.building.arith import index_constant


def rewrite_in_destination_passing_style(rewriter: Rewriter, op: Operation) -> Operation:
    """Replaces an op that makes a tensor by ops that write into an empty one, and gives the last of those.

    tensor.from_elements a, b    ->    insert(b, insert(a, empty))
    tensor.generate { body }     ->    linalg.generic outs(empty) { body }
    tensor.pad x                 ->    insert_slice x into fill(empty)
    """
    builder = rewriter.before(op)
    match op:
        case tensor.FromElements():
            last = _insert_elements(builder, op)
        case tensor.Generate():
            empty = builder.value(tensor.Empty(dynamic_sizes=op.dynamic_sizes, result_types=[op.type]))
            last = _compute_elements(builder, op, empty)
        case tensor.Pad():
            last = _fill_and_insert(builder, op)
        case _:
            raise Refusal(f"expected tensor.from_elements, tensor.generate or tensor.pad, not {op.name}", op.location)
    rewriter.replace(op, last)
    return last


def _compute_elements(builder: Builder, op: ElementBody, dest: Value) -> linalg.Generic:
    """A `linalg.generic` that takes over the body of `op`, and so computes each element of `dest` from its indices."""
    rank = len(linalg.shape_of(dest))
    generic = builder.insert(
        linalg.Generic(
            inputs=[], inits=[dest], indexing_maps=[AffineMap.identity(rank)], iterator_types=[linalg.PARALLEL] * rank
        )
    )
    inside = builder.rewriter.at_end(builder.rewriter.add_block(generic.region, [element_type(dest.type)]))
    indices = [inside.value(linalg.Index(dim=dim)) for dim in range(rank)]
    inside.insert(linalg.Yield(values=inside.inline_body(op.body.entry, indices)))
    return generic


def _insert_elements(builder: Builder, op: tensor.FromElements) -> Operation:
    type = op.result.type_as(TensorType)
    last: Operation = builder.insert(tensor.Empty(dynamic_sizes=[], result_types=[type]))
    numbers = [index_constant(builder, number) for number in range(max(type.shape, default=0) if op.elements else 0)]
    for element, indices in zip(op.elements, product(*(numbers[:size] for size in type.shape)), strict=True):
        last = builder.insert(tensor.Insert(scalar=element, dest=last.results[0], indices=indices))
    return last


def _fill_and_insert(builder: Builder, pad: tensor.Pad) -> Operation:
    if pad.nofold and all(folded(amount) == 0 for amount in (*pad.low, *pad.high)):
        # The copy is all that this pad is for, and inserting a whole tensor would fold away.
        sizes = pads.padded_sizes(builder, pad)
        dest = builder.value(bufferization.AllocTensor(dynamic_sizes=sizes, result_types=[pad.result_type]))
        return builder.insert(linalg.Copy(inputs=[pad.source], inits=[dest]))
    if pad.uniform_padding is None:
        padding: Value = _compute_elements(builder, pad, pads.empty_like_pad(builder, pad)).results[0]
    else:
        padding = pads.filled_with_padding(builder, pad)
    return pads.insert_source(builder, pad, padding)
