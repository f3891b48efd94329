"""Fills, transposes, and generic ops with a body that a function computes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from payload_ir.dialects import linalg, memref, tensor
from payload_ir.dialects.linalg.scalars import Scalars
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Block, Region, Value
from payload_ir.ir.types import MemRefType, Shape
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, split_mixed
from payload_ir.transforms.building import shapes


def generic(
    builder: Builder, operands: Sequence[Value], maps: Sequence[AffineMap], compute: Callable[..., Value]
) -> linalg.Generic:
    """The last operand is the init, and a loop that it lacks is a reduction.

    `compute(scalars, *elements)` builds the new element of the init.
    """
    body = Block(map(linalg.scalar_type, operands))
    value = compute(Scalars(body, builder.location), *body.arguments)
    body.append(linalg.Yield(values=[value]))
    kinds = [linalg.PARALLEL if loop in maps[-1].used_dims else linalg.REDUCTION for loop in range(maps[-1].num_dims)]
    *inputs, init = operands
    return builder.insert(
        linalg.Generic(inputs=inputs, inits=[init], indexing_maps=maps, iterator_types=kinds, region=Region(body))
    )


def gather(builder: Builder, source: Value, subscripts: AffineMap, shape: Shape) -> linalg.Generic:
    """A new tensor whose element at each position is `source[subscripts(position)]`."""
    init = builder.value(tensor.Empty.of(shape, linalg.scalar_type(source)))
    return generic(
        builder, [source, init], [subscripts, AffineMap.identity(len(shape))], lambda _, element, __: element
    )


def filled(builder: Builder, value: Value, init: Value) -> Value:
    return builder.value(linalg.Fill(inputs=[value], inits=[init]))


def transposed(builder: Builder, source: Value, order: Sequence[int], sizes: Sequence[Mixed] | None = None) -> Value:
    """A new tensor or buffer whose i-th dimension is `order[i]` of the source. Give its `sizes` if they are at hand."""
    if sizes is None:
        sizes = [shapes.dim(builder, source, dim) for dim in order]
    if isinstance(source.type, MemRefType):
        shape, dynamic = split_mixed(sizes)
        type = source.type.replace(shape=shape, layout=None)
        init = builder.value(memref.Alloc(dynamic_sizes=dynamic, result_types=[type]))
    else:
        init = builder.value(tensor.Empty.of(sizes, linalg.scalar_type(source)))
    transpose = builder.insert(linalg.Transpose(inputs=[source], inits=[init], permutation=order))
    return transpose.results[0] if transpose.results else init
