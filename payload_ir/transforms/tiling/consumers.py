"""Moves an op into the loops that produce its operand, tile by tile."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.indices.bounds import proves
from payload_ir.dialects import scf, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.types import AnyMemRefType, RankedType
from payload_ir.rewriting.events import ReplacingOp
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import DestinationStyle, Loop
from payload_ir.schema.mixed import Mixed
from payload_ir.schema.traits import has_no_effects, is_dead
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.motion import captured_uses, make_available
from payload_ir.transforms.tiling.carriers import find_carrier
from payload_ir.transforms.tiling.final_tiles import FinalTile, TileLoop, end_of_body, final_tile
from payload_ir.transforms.tiling.known_sizes import KnownSizes
from payload_ir.transforms.tiling.model import Cut, LoopRanges, Tiled, tiling_of
from payload_ir.transforms.tiling.nests import Nest, insert_parts


def fuse_consumers(
    rewriter: Rewriter, consumers: Sequence[Operation], loop: Operation
) -> tuple[list[Operation], Operation]:
    """Gives the new ops in the loop, and the loop, which is a new op that also yields their results.

    a = for i: a[i : i + 4] = f(i)    ->    a, b = for i: t = f(i); a[i : i + 4] = t; b[i : i + 4] = g(t)
    b = g(a)

    `loop` is any loop of a nest. The consumers go in the order of the program, each as deep as its tile is final.
    """
    if not isinstance(loop, TileLoop):
        raise Refusal(f"'{loop.name}' is neither an scf.for nor an scf.forall", loop.location)
    body, waiting, fused = loop.body.entry, list(dict.fromkeys(consumers)), list[Operation]()
    with rewriter.transaction():
        while waiting:
            consumer = next(op for op in waiting if not any(_comes_before(other, op) for other in waiting))
            assert body.parent is not None
            fused.append(_Fusion(rewriter, consumer, body.parent).run())
            waiting.remove(consumer)
    assert body.parent is not None
    return fused, body.parent


def _comes_before(first: Operation, second: Operation) -> bool:
    return first is not second and first.block is second.block and first.is_before(second)


class _Fusion:
    def __init__(self, rewriter: Rewriter, consumer: Operation, target: Operation) -> None:
        self._rewriter, self._consumer, self._tiling = rewriter, consumer, tiling_of(consumer)
        self._known_sizes = rewriter.memo(KnownSizes)
        self._outermost = outermost = self._producing_loop(target)
        self._tiles = {
            position: final_tile(outermost, operand.position, self._known_sizes.at(outermost))
            for position, operand in enumerate(consumer.operands)
            if operand.producer is outermost
        }
        self._loops = next(iter(self._tiles.values())).loops
        if any(tile.loops != self._loops for tile in self._tiles.values()):
            raise self._tiling.refusal("the results that it uses are completed by different inner loops")
        if target not in self._loops:
            raise Refusal("the tile that it needs is not final in any iteration of this loop", target.location).advise(
                "fuse it into a loop outside those of the reduction"
            )

    def _producing_loop(self, target: Operation) -> TileLoop:
        consumer, refusal = self._consumer, self._tiling.refusal
        if any(isinstance(operand.type, AnyMemRefType) for operand in consumer.operands):
            raise refusal("it works on buffers").advise("tile it too, and use transform.loop.fuse_sibling")
        if not isinstance(consumer, DestinationStyle):
            raise refusal(f"'{consumer.name}' has no destination for the loop to carry")
        if not has_no_effects(consumer):
            raise refusal("it may have side effects, which fusion would reorder")
        loop = next((op for value in consumer.operands if (op := value.producer) and op.contains(target)), None)
        if not isinstance(loop, TileLoop):
            raise refusal("none of its operands is a result of the loop").note("the loop", target.location)
        if loop.block is not consumer.block:
            raise refusal("it is not in the same block as the loop").note("the loop", loop.location)
        return loop

    def run(self) -> Operation:
        rewriter, consumer, tiling = self._rewriter, self._consumer, self._tiling
        self._take_sizes_from_inits()
        in_place = self._updated_in_place()
        self._detach_from_results(in_place)
        self._bring_next_to_loop()
        values = {position: tile.take(rewriter) for position, tile in self._tiles.items()}
        builder = end_of_body(rewriter, self._loops[-1])
        builder.location = consumer.location
        tile, cuts = self._tile(builder)
        tiling.check_cuts(rewriter, cuts, concurrent=any(loop.is_parallel for loop in self._loops))
        tiling.prepare_for(rewriter, cuts)
        destinations = dict(enumerate(tiling.destinations(rewriter.before(self._outermost))))
        fresh = [number for number in destinations if number not in in_place]
        loops, carried = self._carry([destinations[number] for number in fresh])
        destinations.update(zip(fresh, carried, strict=True))
        tiled = tiling.build(builder, tile, list(destinations.values()))
        for position, value in values.items():
            self._feed(tiled, position, value)
        parts = [tiling.result_part(builder, tile, number) for number in fresh]
        _yield_parts(builder, loops, [tiled.values[number] for number in fresh], carried, parts)
        results = dict(zip(fresh, loops[0].results[len(self._outermost.results) :], strict=True))
        for number, final in in_place.items():
            final.put_instead(builder, tiled.values[number])
            results[number] = loops[0].results[final.position]
        rewriter.replace(consumer, [results[number] for number in destinations])
        return tiled.op

    def _updated_in_place(self) -> dict[int, FinalTile]:
        """The inits that the loop produces and only the consumer needs, by result. They need no second tensor."""
        consumer = self._consumer
        assert isinstance(consumer, DestinationStyle)
        return {
            consumer.init_positions.index(position): tile
            for position, tile in self._tiles.items()
            if position in consumer.init_positions
            and set(consumer.operands[position].users) == {consumer}
            and sum(init.value is consumer.operands[position] for init in consumer.init_uses) == 1
            and tile.is_replaceable
        }

    def _take_sizes_from_inits(self) -> None:
        rewriter, loop = self._rewriter, self._outermost
        for result, init in zip(loop.results, loop.inits, strict=True):
            if find_carrier(loop, result.position):
                rewriter.replace_uses(result, init, lambda use: isinstance(use.op, tensor.Dim))

    def _detach_from_results(self, in_place: Mapping[int, FinalTile]) -> None:
        """Until the tiles are fed in, tensors of the same shapes stand in for the loop's results."""
        rewriter, loop, consumer = self._rewriter, self._outermost, self._consumer
        assert isinstance(consumer, DestinationStyle)
        for position in self._tiles:
            init = loop.inits[consumer.operands[position].position]
            is_destination = position in consumer.init_positions
            dims = range(init.type_as(RankedType).rank)
            if is_destination and not all(self._tiling.reads_all_along(position, dim) for dim in dims):
                raise self._tiling.refusal("it updates only a part of the loop's result")
            if is_destination and consumer.init_positions.index(position) not in in_place:
                init = shapes.empty_like(rewriter.before(loop), init)
            rewriter.set_operand(consumer, position, init)

    def _bring_next_to_loop(self) -> None:
        """Moves the consumer's other operands up, or else the loop down."""
        rewriter, loop, consumer = self._rewriter, self._outermost, self._consumer
        if make_available(rewriter, (use.value for use in captured_uses(consumer)), loop):
            return
        dominance = rewriter.analyses[Dominance]
        early = [user for result in loop.results for user in result.users if not dominance.precedes(consumer, user)]
        if early or not has_no_effects(loop):
            refusal = self._tiling.refusal("it needs a value that is known only after the loop")
            raise refusal.note("this op uses the loop's result first", early[0].location) if early else refusal
        rewriter.before(consumer).move(loop)

    def _tile(self, builder: Builder) -> tuple[Slice, list[Cut]]:
        """The tile of the consumer that reads just the final tiles, and its loops that are cut, outermost first."""
        extents = self._tiling.extents(self._rewriter.before(self._outermost))
        self._known_sizes.record(self._outermost, self._tiling.known_sizes(extents))
        found = [
            self._tiling.loops_reading(builder, position, tile.part, tile.cut_dims)
            for position, tile in self._tiles.items()
        ]
        first, *others = found
        if not all(_are_same(first, other) for other in others):
            raise self._tiling.refusal("no tile of it reads just those tiles that one iteration produces")
        ranges = [first.get(loop, (0, extent)) for loop, extent in enumerate(extents)]
        tile = Slice.of((offset for offset, _ in ranges), (size for _, size in ranges))
        return tile, [Cut(loop, size) for loop, (_, size) in first.items()]

    def _carry(self, inits: Sequence[Value]) -> tuple[list[Loop], Sequence[Value]]:
        """Replaces the loops by ones that carry more. Gives those, and the new values inside the innermost."""
        rewriter, wider = self._rewriter, list[Loop]()
        for loop in self._loops:
            assert isinstance(loop, TileLoop)
            new = rewriter.rebuild(loop, [*loop.result_types, *types_of(inits)], inits=[*loop.inits, *inits])
            inits = [rewriter.add_argument(new.body.entry, init.type) for init in inits]
            rewriter.announce(ReplacingOp(loop, kept := new.results[: len(loop.results)], new))
            for old, result in zip(loop.results, kept, strict=True):
                rewriter.replace_uses(old, result)
            rewriter.erase(loop)
            wider.append(new)
        return wider, inits

    def _feed(self, tiled: Tiled, position: int, value: Value) -> None:
        """Makes the tiled op read from a final tile, where it read from the stand-in."""
        rewriter, final, operand = self._rewriter, self._tiles[position], tiled.op.operands[position]
        builder, cut = rewriter.before(tiled.op), operand.producer
        if operand in tiled.slices and isinstance(cut, tensor.ExtractSlice):
            offsets, sizes = list[Mixed]([0] * len(cut.sizes)), list(final.part.sizes)
            for dim in set(range(len(sizes))) - set(final.cut_dims):
                if not self._tiling.reads_all_along(position, dim):
                    offsets[dim], sizes[dim] = cut.offsets[dim], cut.sizes[dim]
            if (part := Slice.of(offsets, sizes)) != Slice.at_origin(final.part.sizes):
                value = shapes.take_slice(builder, value, part)
        rewriter.set_operand(tiled.op, position, shapes.cast(builder, value, operand.type))
        if operand in tiled.slices and cut is not None and is_dead(cut):
            rewriter.erase(cut)


def _are_same(first: LoopRanges, second: LoopRanges) -> bool:
    return first.keys() == second.keys() and all(
        proves(ours, "==", theirs) for loop in first for ours, theirs in zip(first[loop], second[loop], strict=True)
    )


def _yield_parts(
    builder: Builder, loops: Sequence[Loop], values: Sequence[Value], carried: Sequence[Value], parts: Sequence[Slice]
) -> None:
    """Puts the values into their parts of the tensors that the loops carry last."""
    rewriter, results = builder.rewriter, list[Value]()
    if isinstance(innermost := loops[-1], scf.Forall):
        Nest([innermost], (), carried, builder).close(values, parts)
    else:
        results = insert_parts(builder, values, carried, parts)
    for loop in reversed(loops):
        if isinstance(loop, scf.For):
            rewriter.modify(loop.body.entry.terminator, operands=[*loop.yielded, *results])
        results = list(loop.results[len(loop.results) - len(values) :])
