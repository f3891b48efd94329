"""Runs a structured op on packed operands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from payload_ir.analysis.linalg.iteration_order import IterationOrder
from payload_ir.analysis.linalg.loop_roles import contraction_dims
from payload_ir.dialects import linalg
from payload_ir.ir.affine import AffineDim, AffineMap, dim_exprs, symbol_exprs
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import DYNAMIC, TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, constant_int, folded
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.packing.layouts import TiledLayout
from payload_ir.transforms.padding.neutrality import check_extra_iterations, harmless_padding
from payload_ir.transforms.structured.generalization import generalize, generic_like
from payload_ir.transforms.structured.interchange import interchange
from payload_ir.transforms.structured.overflow import drop_overflow_flags
from payload_ir.transforms.structured.ranges import loop_range, substitute_counters


def pack(rewriter: Rewriter, op: linalg.Structured, sizes: Sequence[Mixed]) -> linalg.Generic:
    """Splits each loop whose size is not 0 in two. The loops over one tile come last, as do its dimensions.

    exp(x: 16x8) with sizes [4, 0]    ->    unpack(generic(pack(x): 4x8x4))
    """
    tiles = {loop: folded(size) for loop, size in enumerate(sizes) if folded(size) != 0}
    _check(rewriter, op, tiles)
    growing = [loop for loop, tile in tiles.items() if not _divides(op, loop, tile)]
    check_extra_iterations(op, growing)
    padding = harmless_padding(op, growing, advice="choose sizes that divide the loops")

    if not tiles.keys().isdisjoint(IterationOrder(op, rewriter.analyses).sequence[:-1]):
        drop_overflow_flags(rewriter, op)
    builder, count = rewriter.before(op), op.num_loops + len(tiles)
    inner = dict(zip(tiles, dim_exprs(len(tiles), op.num_loops), strict=True))
    operands, maps, layouts = [], [], []
    for operand, map, value in zip(op.operands, op.indexing_maps, padding, strict=True):
        loops = [loop for loop in tiles if loop in map.dim_positions]
        layout = TiledLayout([map.dim_positions.index(loop) for loop in loops], [tiles[loop] for loop in loops])
        operands.append(_pack_operand(builder, operand, layout, value) if loops else operand)
        maps.append(AffineMap.of(count, 0, [*map.results, *(inner[loop] for loop in loops)]))
        layouts.append(layout)
    kinds = [*op.iterator_types, *(op.iterator_types[loop] for loop in tiles)]
    packed = generic_like(rewriter, op, operands, maps, kinds)

    counters = list(dim_exprs(op.num_loops))
    for loop, tile in zip(tiles, symbol_exprs(len(tiles)), strict=True):
        counters[loop] = counters[loop] * tile + inner[loop]
    substitute_counters(rewriter, packed, AffineMap.of(count, len(tiles), counters), [*tiles.values()])
    results = [
        layout.unpack(builder, result, init).result if layout.dims else result
        for result, init, layout in zip(packed.results, op.inits, layouts[len(op.inputs) :], strict=True)
    ]
    rewriter.replace(op, results)
    return packed


def _check(rewriter: Rewriter, op: linalg.Structured, tiles: Mapping[int, Mixed]) -> None:
    if not op.on_tensors:
        raise Refusal("it works on buffers: pack it before bufferization", op.location)
    order = IterationOrder(op, rewriter.analyses)
    for loop, tile in tiles.items():
        if isinstance(tile, int) and tile < 0:
            raise Refusal(f"the size for dimension {loop} is negative", op.location)
        if loop in order.sequence[:-1] and order.matters:
            raise Refusal(f"packing dimension {loop} would reorder a reduction whose order matters", op.location)
        for position, map in enumerate(op.indexing_maps):
            if [subscript for subscript in map.results if loop in subscript.used_dims] not in ([], [AffineDim(loop)]):
                raise Refusal(f"dimension {loop} is not one whole subscript of operand #{position}", op.location)


def _divides(op: linalg.Structured, loop: int, tile: Mixed) -> bool:
    sizes = {linalg.shape_of(operand)[dim] for operand, dim in op.dims_spanned_by(loop)} - {DYNAMIC}
    return tile == 1 or (isinstance(tile, int) and any(size % tile == 0 for size in sizes))


def _pack_operand(builder: Builder, operand: Value, layout: TiledLayout, padding: Attribute | None) -> Value:
    type = operand.type_as(TensorType)
    numbers = map(constant_int, layout.tiles)
    if type.is_static and all(
        tile and type.shape[dim] % tile == 0 for dim, tile in zip(layout.dims, numbers, strict=True)
    ):
        return layout.pack(builder, operand, None).result
    if not isinstance(padding, TypedAttr):
        raise Refusal(f"partial tiles of '{type.element}' cannot be padded", builder.location)
    return layout.pack(builder, operand, constant(builder, padding)).result


def pack_matmul(
    rewriter: Rewriter, op: linalg.Structured, sizes: Sequence[Mixed], multiples: Sequence[int], order: Sequence[int]
) -> linalg.Structured:
    """Packs the `m`, `n` and `k` loops of a matrix product, which move to the last places, as `order` says.

    A loop with a multiple in place of a size becomes one padded tile. An op without the three loops stays.
    """
    dims = contraction_dims(op)
    if dims is None or not (dims.m and dims.n and dims.k):
        return op
    builder, loops = rewriter.before(op), (dims.m[-1], dims.n[-1], dims.k[-1])
    tiles = dict(zip(loops, sizes, strict=True))
    for loop, multiple in zip(loops, multiples, strict=False):
        if multiple:
            tiles[loop] = affine.round_up(builder, loop_range(builder, op, loop), multiple)
    new_order = [loop for loop in range(op.num_loops) if loop not in loops] + [loops[order.index(n)] for n in range(3)]
    interchange(rewriter, generic := generalize(rewriter, op), new_order)
    return pack(rewriter, generic, [tiles.get(loop, 0) for loop in new_order])


def transpose_pack(
    rewriter: Rewriter, pack: linalg.Pack, op: linalg.Structured, outer: Sequence[int], inner: Sequence[int]
) -> tuple[linalg.Generic, linalg.Pack, list[linalg.UnPack]]:
    """Permutes the dimensions of a pack that only `op` uses, and of the unpacks of the result if it is an init.

    op(pack(x): 2x3x4x8) with outer [1, 0]    ->    generic(pack(x): 3x2x4x8), with that operand's map permuted
    """
    rank, position = len(pack.unpacked_shape), op.operands.index(pack.result)
    outer, inner = outer or range(rank), inner or range(len(pack.tiles))
    for name, order, count in (("outer_perm", outer, rank), ("inner_perm", inner, len(pack.tiles))):
        if len(order) != count:
            raise Refusal(f"invalid {name}: the pack has {count} such dimensions", pack.location)
    users = op.results[position - len(op.inputs)].users if position in op.init_positions else []
    unpacks = [user for user in users if isinstance(user, linalg.UnPack) and len(user.unpacked_shape) == rank]
    if len(unpacks) != len(users) or any(unpack.dest.producer is op for unpack in unpacks):
        raise Refusal("its result is used in the packed layout, and not only unpacked", op.location)

    new_pack = TiledLayout.of(pack).permuted(outer, inner).pack(rewriter.before(pack), pack.source, pack.padding_value)
    dims, operands, maps = [*outer, *(rank + n for n in inner)], list(op.operands), list(op.indexing_maps)
    type = pack.result.type_as(TensorType).with_shape(pack.packed_shape[dim] for dim in dims)
    operands[position] = shapes.cast(rewriter.before(pack), new_pack.result, type)
    maps[position] = maps[position].with_results(maps[position].results[dim] for dim in dims)
    generic = generic_like(rewriter, op, operands, maps, op.iterator_types)
    new_unpacks = []
    for unpack in unpacks:
        layout, source = TiledLayout.of(unpack).permuted(outer, inner), generic.results[unpack.source.position]
        new_unpacks.append(layout.unpack(rewriter.before(unpack), source, unpack.dest))
        rewriter.replace(unpack, new_unpacks[-1])
    rewriter.replace(op, generic)
    rewriter.replace(pack, new_pack)
    return generic, new_pack, new_unpacks
