"""Finds where in a nest of loops each tile of a result is complete."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.footprints import KnownSize, Sweep
from payload_ir.dialects import scf, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import Loop
from payload_ir.transforms.building import shapes
from payload_ir.transforms.cleanup.licm import invariant_sources, move_before_loop
from payload_ir.transforms.tiling.carriers import Carrier, find_carrier

TileLoop = scf.For | scf.Forall


class FinalTile(NamedTuple):
    """Each iteration of `loops` completes one part of a result, and the parts make up all of it."""

    loops: Sequence[Loop]
    part: Slice
    cut_dims: Sequence[int]
    """The dimensions along which the part moves, in the order of the loops. Along the others it is whole."""
    carrier: Carrier
    position: int
    """Of the result, in the outermost loop."""

    @property
    def is_replaceable(self) -> bool:
        """Whether the innermost body inserts it as it is, and no other iteration looks at it."""
        carrier, sweep = self.carrier, Sweep(self.loops, self.part)
        is_private = all(isinstance(op, tensor.ExtractSlice) and sweep.is_at(op.slice) for op in carrier.readers)
        return is_private and len(carrier.loops) == len(self.loops) and not carrier.write.is_rank_reducing

    def put_instead(self, end: Builder, value: Value) -> None:
        """For a tile that `is_replaceable`. `end` is the end of the innermost body."""
        write = self.carrier.write
        end.rewriter.set_operand(write, 0, shapes.cast(end, value, write.source.type))
        if write.block is end.block:
            end.move(write)

    def take(self, rewriter: Rewriter) -> Value:
        """The elements of the part, at the end of the innermost body."""
        write, builder = self.carrier.write, end_of_body(rewriter, self.loops[-1])
        if reduction := self.carrier.loops[len(self.loops) :]:
            tile = shapes.take_slice(builder, _result_for(reduction, write.dest), self.part)
            assert tile.producer is not None
            if (sources := invariant_sources([tile.producer], reduction[0])) is None:
                raise Refusal("the place of its tile is not known outside the loops of the reduction", write.location)
            move_before_loop(rewriter, sources, reduction[0])
            return tile
        if write.is_rank_reducing:
            empty = builder.value(tensor.Empty.of(self.part.sizes, write.part_type.element))
            return builder.value(tensor.InsertSlice.of(write.source, empty, Slice.at_origin(write.sizes)))
        return write.source


def final_tile(loop: TileLoop, position: int, known_sizes: Sequence[KnownSize]) -> FinalTile:
    """Leaves out the inner loops that keep updating one tile. Refuses if any other loop does."""
    if (carrier := find_carrier(loop, position)) is None:
        raise Refusal(f"the loop does not build its result #{position} by inserting one tile at a time", loop.location)
    part = carrier.write.slice.folded()
    nests = (carrier.loops[:depth] for depth in range(len(carrier.loops), 0, -1))
    for loops in nests:
        if (sweep := Sweep(loops, part)).partitions(loop.inits[position], known_sizes):
            return FinalTile(loops, part, sweep.moved_dims, carrier, position)
    if not Sweep([loop], part).is_disjoint or not Sweep(carrier.loops, part).is_disjoint:
        raise Refusal(
            f"a tile of result #{position} is not final, since a later iteration may update it again", loop.location
        ).advise("make the loops of the reduction the innermost ones")
    raise Refusal(f"the tiles are not known to cover all of result #{position}", loop.location)


def end_of_body(rewriter: Rewriter, loop: Loop) -> Builder:
    return rewriter.before(loop.regions[0].entry.terminator)


def _result_for(loops: Sequence[Loop], inside: Value) -> Value:
    """The result of the outermost loop that the innermost one sees as `inside`."""
    for loop in reversed(loops):
        position = loop.iter_args.index(inside)
        inside = loop.operands[loop.init_positions[position]]
    return loops[0].results[position]
