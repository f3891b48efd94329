"""Computing a slice of a result where the slice is taken."""

from __future__ import annotations

from collections.abc import Mapping

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import READ, DestinationStyle, Effect
from payload_ir.schema.traits import all_effects
from payload_ir.transforms.building import shapes
from payload_ir.transforms.tiling.model import Tiled, tiling_of


def check_can_run_inside(producer: Operation, container: Operation) -> None:
    """Refuses unless the producer gives the same results, and does no harm, when run again inside the container."""
    effects = _memory_effects(producer)
    if effects is None or any(effect.access != READ for effect in effects):
        raise Refusal(f"'{producer.name}' may have side effects, which fusion would repeat", producer.location)
    if not effects:
        return
    last = producer.block.ancestor_of(container) if producer.block else None
    if last is None or not producer.is_before(last):
        raise Refusal(f"'{producer.name}' reads memory, which may change on the way to its use", producer.location)
    op = producer
    while op is not last and op.next is not None:
        op = op.next
        if (others := _memory_effects(op)) is None or any(effect.access != READ for effect in others):
            raise Refusal(
                f"'{producer.name}' reads memory that may change before its new place", producer.location
            ).note("this op may change it", op.location)


def _memory_effects(op: Operation) -> list[Effect] | None:
    """The effects of an op, without those on tensors: allocating a tensor twice cannot be observed."""
    effects = all_effects(op)
    return effects and [each for each in effects if not (each.value and isinstance(each.value.type, TensorType))]


def compute_in_place_of(
    rewriter: Rewriter, slice: tensor.ExtractSlice, result: Value, destinations: Mapping[int, Value]
) -> Tiled:
    """Replaces a slice by the tile of a producer that gives that part of `result`.

    `destinations` has the tensors, by the number of the result, to use in place of the producer's own.
    """
    assert result.producer is not None
    tiling, builder, part = tiling_of(result.producer), rewriter.before(slice), slice.slice.folded()
    if not part.has_unit_strides:
        raise tiling.refusal("the slice that is needed has strides")
    builder.location = result.location
    with rewriter.transaction():
        tile = tiling.tile_giving(builder, part, result.position)
        own = tiling.destinations(builder) if isinstance(result.producer, DestinationStyle) else []
        tiled = tiling.build(builder, tile, [destinations.get(number, each) for number, each in enumerate(own)])
        value = shapes.cast(builder, tiled.values[result.position], slice.part_type.with_shape(slice.slice.shape))
        if slice.is_rank_reducing:
            value = shapes.take_slice(builder, value, Slice.at_origin(slice.sizes), slice.part_type.shape)
        rewriter.replace_uses(slice.result, value)
        rewriter.erase(slice)
    return tiled
