"""Splits one reduction into many independent ones, and a second that combines their results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from payload_ir.analysis.linalg.reductions import combiner_of
from payload_ir.dialects import bufferization, linalg, tensor
from payload_ir.ir.affine import AffineDim, AffineExpr, AffineMap, dim_exprs
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, TensorType, i1
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, split_mixed
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.building.reductions import neutral_of
from payload_ir.transforms.structured.generalization import generic_like
from payload_ir.transforms.structured.overflow import drop_overflow_flags
from payload_ir.transforms.structured.ranges import substitute_counters

_Item = TypeVar("_Item")


class SplitOptions(NamedTuple):
    factor: int
    """How many partial results there are or, with `scaled`, how many terms each has."""
    position: int
    """Where the dimension that counts them goes in the intermediate tensor."""
    inner_parallel: bool = False
    """Whether consecutive terms go to different partial results."""
    scaled: bool = False
    """Whether the inputs keep their shape, and are indexed by `outer * factor + inner`."""
    allocate: bool = False


class SplitReduction(NamedTuple):
    storage: Operation
    fill: linalg.Fill
    partial: linalg.Generic
    combining: linalg.Generic


class _Loops:
    """The loops of the op that makes the partial results."""

    def __init__(self, op: linalg.Structured, options: SplitOptions) -> None:
        (self.split,) = op.reduction_dims
        size, factor = op.static_loop_ranges[self.split], options.factor
        self.count = size // factor if options.scaled else factor
        new = self.split if options.scaled else self.split + 1 if options.inner_parallel else options.position
        self.kinds = _inserted(op.iterator_types, new, linalg.PARALLEL)
        self.parallel = AffineDim(new)
        counters = [counter for counter in dim_exprs(len(self.kinds)) if counter is not self.parallel]
        parts: list[tuple[AffineExpr, int]] = [(self.parallel, self.count), (counters[self.split], size // self.count)]
        self.parts, self.sizes = zip(*(parts[::-1] if options.inner_parallel else parts), strict=True)
        """The counters and ranges of the two loops that replace the reduction, the outer one first."""
        counters[self.split] = self.parts[0] * self.sizes[1] + self.parts[1]
        self.old_counters = self.map(counters)

    def map(self, subscripts: Sequence[AffineExpr]) -> AffineMap:
        return AffineMap.of(len(self.kinds), 0, subscripts)


def split_reduction(rewriter: Rewriter, op: linalg.Structured, options: SplitOptions) -> SplitReduction:
    """Reduces in two steps. Sums of floats are reassociated, so they may round differently.

    r += x[k], k < 32, with factor 4    ->    p[i] += x[8 * i + k], i < 4, k < 8
                                              r += p[i]
    """
    combiner, neutral = _check(op, options)
    drop_overflow_flags(rewriter, op)
    builder, loops, (init,) = rewriter.before(op), _Loops(op, options), op.inits
    if options.scaled:
        ranges = builder.value(tensor.Empty.of(loops.sizes, i1))
        inputs, maps = [*op.inputs, ranges], [map.compose(loops.old_counters) for map in op.input_maps]
        maps.append(loops.map(loops.parts))
        rewriter.add_argument(op.body, i1, len(op.inputs))
    else:
        expanded = [_expand(builder, input, map, loops) for input, map in zip(op.inputs, op.input_maps, strict=True)]
        inputs, maps = [input for input, _ in expanded], [map for _, map in expanded]
    maps.append(
        loops.map(_inserted(op.init_maps[0].compose(loops.old_counters).results, options.position, loops.parallel))
    )

    shape, dynamic = split_mixed(_inserted(shapes.sizes(builder, init), options.position, loops.count))
    kind = bufferization.AllocTensor if options.allocate else tensor.Empty
    storage = builder.insert(kind(dynamic_sizes=dynamic, result_types=[TensorType(shape, neutral.type)]))
    fill = builder.insert(linalg.Fill(inputs=[constant(builder, neutral)], inits=storage.results))
    partial = generic_like(rewriter, op, [*inputs, *fill.results], maps, loops.kinds)
    substitute_counters(rewriter, partial, loops.old_counters)
    combining = _combine(builder, combiner, partial.results[0], init, options.position)
    rewriter.replace(op, combining)
    return SplitReduction(storage, fill, partial, combining)


def _check(op: linalg.Structured, options: SplitOptions) -> tuple[Operation, TypedAttr]:
    def require(condition: object, reason: str) -> None:
        if not condition:
            raise Refusal(reason, op.location)

    require(op.on_tensors and len(op.inits) == 1, "expected an op on tensors with one result")
    require(len(op.reduction_dims) == 1, f"expected one reduction loop, but it has {len(op.reduction_dims)}")
    (loop,), factor, rank = op.reduction_dims, options.factor, len(linalg.shape_of(op.inits[0]))
    size = op.static_loop_ranges[loop]
    require(factor > 1, f"split_factor must be at least 2, not {factor}")
    require(size != DYNAMIC, f"dimension {loop} is dynamic: use tile_reduction_using_for")
    require(size and size % factor == 0, f"split_factor {factor} does not divide the {size} steps of dimension {loop}")
    require(0 <= options.position <= min(rank, op.num_loops), f"insert_split_dimension must be between 0 and {rank}")
    require(not (options.scaled and options.inner_parallel), "inner_parallel excludes use_scaling_algorithm")
    require(loop not in op.init_maps[0].used_dims, f"the reduction dimension {loop} indexes the init")
    require(all(map(has_no_effects, op.body.ops)), "its body has effects, which would be reordered")
    for position, input in enumerate(() if options.scaled else op.input_maps):
        uses = [subscript for subscript in input.results if loop in subscript.used_dims]
        require(set(uses) <= {AffineDim(loop)}, f"dimension {loop} is not a whole subscript of operand #{position}")
    combiner = combiner_of(op, 0)
    if combiner is None or (neutral := neutral_of(combiner)) is None:
        raise Refusal("no single associative op with a neutral element accumulates into the init", op.location)
    return combiner, neutral


def _expand(builder: Builder, input: Value, map: AffineMap, loops: _Loops) -> tuple[Value, AffineMap]:
    renumbered = map.compose(loops.old_counters)
    if loops.split not in map.dim_positions:
        return input, renumbered
    groups, sizes, subscripts = [], list[Mixed](), list[AffineExpr]()
    for dim, (loop, subscript) in enumerate(zip(map.dim_positions, renumbered.results, strict=True)):
        subscripts += loops.parts if loop == loops.split else [subscript]
        groups.append([*range(len(sizes), len(subscripts))])
        sizes += loops.sizes if loop == loops.split else [shapes.dim(builder, input, dim)]
    type = input.type_as(TensorType)
    known = [
        loops.sizes[0] * loops.sizes[1] if loop == loops.split else size
        for loop, size in zip(map.dim_positions, type.shape, strict=True)
    ]
    source = shapes.cast(builder, input, type.with_shape(known))
    return builder.value(tensor.ExpandShape.of(source, groups, sizes)), loops.map(subscripts)


def _combine(builder: Builder, combiner: Operation, partial: Value, init: Value, position: int) -> linalg.Generic:
    rank = len(linalg.shape_of(partial))
    maps = [whole := AffineMap.identity(rank), whole.drop_results([position])]
    kinds = _inserted([linalg.PARALLEL] * (rank - 1), position, linalg.REDUCTION)
    generic = builder.insert(linalg.Generic(inputs=[partial], inits=[init], indexing_maps=maps, iterator_types=kinds))
    body = builder.rewriter.add_block(generic.region, [linalg.scalar_type(init)] * 2)
    inside = builder.rewriter.at_end(body)
    inside.insert(linalg.Yield(values=[inside.value(combiner.like(operands=body.arguments))]))
    return generic


def _inserted(items: Sequence[_Item], position: int, item: _Item) -> list[_Item]:
    return [*items[:position], item, *items[position:]]
