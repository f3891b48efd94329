"""Computes all the tiles that a `tensor.pad` in a loop nest makes before the nest, once each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from payload_ir.analysis.indices.bounds import lower_bound, proves, upper_bound
from payload_ir.analysis.speculation import may_leave
from payload_ir.dialects import linalg, scf, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import dim_exprs, symbol_exprs
from payload_ir.ir.cloning import ValueMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.types import index
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.schema.traits import is_pure
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.entry_guards import entry_condition
from payload_ir.transforms.padding.accumulators import hoist_accumulator_pad, pads_accumulator


class PackedTiles(NamedTuple):
    tiles: Value
    """It has a leading dimension for each of `loops`, and is just the tile if there are none."""
    loops: Sequence[scf.For]
    """The loops of the original nest that the tile depends on, outermost first."""
    pad: tensor.Pad
    outermost: Operation
    """The first new loop, or the new pad if there is none."""


def _loops_around(op: Operation) -> list[scf.For]:
    """Innermost first, up to the first enclosing op of another kind."""
    nest = takewhile(lambda parent: isinstance(parent, scf.For), op.ancestors())
    return [loop for loop in nest if isinstance(loop, scf.For)]


def hoist_pad(rewriter: Rewriter, pad: tensor.Pad, most_loops: int, transpose: Sequence[int] = ()) -> tensor.Pad:
    """Replaces the pad by a slice of the packed tiles, and gives the pad that makes those.

    for i                     ->    for j: tiles[j] = pad(x[j])
      for j: use(pad(x[j]))         for i
                                      for j: use(tiles[j])

    The pad of an accumulator moves itself, out of the loops that accumulate.
    """
    if not (loops := _loops_around(pad)[:most_loops]):
        raise Refusal("there is no scf.for directly around the pad to hoist it out of", pad.location)
    if pads_accumulator(pad):
        if transpose:
            raise Refusal("the pad of a value that the loop carries cannot be transposed", pad.location)
        hoist_accumulator_pad(rewriter, pad)
        with suppress(Refusal):  # at the first loop that moves on to another tile
            for loop in loops[1:]:
                if pad.parent is loop and pads_accumulator(pad):
                    hoist_accumulator_pad(rewriter, pad)
        return pad
    packed, builder = pack_tiles(rewriter, pad, loops[-1], transpose), rewriter.before(pad)
    tile = packed.tiles
    if packed.loops:
        shape = linalg.shape_of(tile)[len(packed.loops) :]
        tile = shapes.take_slice(builder, tile, _place(builder, packed.loops, shape), shape)
    if transpose:
        back = inverse(transpose)
        dest = builder.value(tensor.Empty(dynamic_sizes=[], result_types=[pad.result_type]))
        tile = builder.value(linalg.Transpose(inputs=[tile], inits=[dest], permutation=back))
    rewriter.replace(pad, [tile])
    return packed.pad


def pack_tiles(rewriter: Rewriter, pad: tensor.Pad, outermost: scf.For, transpose: Sequence[int] = ()) -> PackedTiles:
    """Builds, before a loop around the pad, a nest that stores each padded tile. The pad stays."""
    type = pad.result_type
    if outermost not in _loops_around(pad):
        raise Refusal("only scf.for loops may lie between the pad and the loop", pad.location)
    if not type.is_static or type.encoding is not None:
        raise Refusal(f"expected a tile of a static shape and without encoding, not '{type}'", pad.location)
    if transpose and len(transpose) != type.rank:
        raise Refusal(f"the transposition has {len(transpose)} entries for {type.rank} dimensions", pad.location)
    steps, guards = _guarded_computation(pad, outermost)
    loops = [step for step in steps if isinstance(step, scf.For) and step not in guards]
    builder, shape = rewriter.before(outermost), tuple(type.shape[dim] for dim in transpose or range(type.rank))
    counts = [_most_trips(builder, loop, outermost) for loop in loops]
    dest = builder.value(tensor.Empty.of([*counts, *shape], type.element))

    values: ValueMap = {}
    nest: list[scf.For] = []
    levels: list[scf.For | scf.If] = []
    for step in steps[:-1]:
        if isinstance(step, scf.For) and step in guards:
            levels.append(guard := builder.insert(scf.If.of(entry_condition(builder, step, values), [dest.type])))
            rewriter.at_end(guard.else_region.entry).insert(scf.Yield.create([dest]))
            builder = rewriter.at_end(guard.then_block)
        elif isinstance(step, scf.For):
            lower, upper, stride = (values.get(bound, bound) for bound in (step.lower, step.upper, step.step))
            nest.append(builder.insert(scf.For.of(lower, upper, stride, [dest])))
            levels.append(nest[-1])
            values[step.induction_variable], dest = nest[-1].body.entry.arguments
            builder = rewriter.at_end(nest[-1].body.entry)
        else:
            builder.clone(step, values)
    copy = builder.clone(pad, values)
    stored = _store(builder, copy.result, dest, nest, transpose)
    for level in reversed(levels):
        rewriter.at_end(level.regions[0].entry).insert(scf.Yield.create([stored]))
        stored = level.results[0]
    return PackedTiles(stored, loops, copy, nest[0] if nest else copy)


def _guarded_computation(pad: tensor.Pad, outermost: scf.For) -> tuple[list[Operation], list[scf.For]]:
    """The ops to repeat, and the loops among them of which only the entry condition is needed.

    Those are the loops that the tile does not depend on, but that keep its computation from faulting.
    """
    loops, guards = [loop for loop in _loops_around(pad) if outermost.contains(loop)], list[scf.For]()
    steps = _computation(pad, outermost, guards)
    for loop in loops:
        inside = (step for step in steps if loop.contains(step) and step not in loops)
        if loop not in steps and not all(may_leave(step, loop) for step in inside):
            guards.append(loop)
            steps = _computation(pad, outermost, guards)
    return steps, guards


def _computation(pad: tensor.Pad, outermost: scf.For, guards: Sequence[scf.For]) -> list[Operation]:
    """The ops in a nest that the pad and the guards need, in order. A loop is among them if its counter is needed."""
    loops = _loops_around(pad)

    def sources(op: Operation) -> Iterator[Operation]:
        used = op.operands[:3] if op in loops else [value for nested in op.walk() for value in nested.operands]
        for value in used:
            if op.contains(value) or not outermost.contains(value):
                continue
            source = value.producer or next((loop for loop in loops if loop.induction_variable is value), None)
            if source is None:
                raise Refusal("it depends on a value that the loops carry", pad.location)
            if source in loops and (value.type is not index or loops[loops.index(source)].unsigned):
                raise Refusal("it depends on a loop that does not count with a signed index", pad.location)
            if source not in loops and (isinstance(source, scf.For) or not is_pure(source)):
                raise Refusal(f"it depends on {source.name}, which cannot run before the loops", pad.location)
            yield source

    if not is_pure(pad) or pad.walk(scf.For):
        raise Refusal("the pad's body cannot run before the loops", pad.location)
    starts: list[Operation] = [pad, *guards]
    needed = reachable_from(starts, sources)
    return [op for op in outermost.walk() if op in needed]


def _most_trips(builder: Builder, loop: scf.For, outermost: scf.For) -> Mixed:
    """A bound that holds for every run of the loop, computed before the nest."""
    known: list[Mixed] = []
    for value, bound in ((loop.lower, lower_bound), (loop.upper, upper_bound), (loop.step, lower_bound)):
        limit = bound(value) if outermost.contains(value) else value
        if limit is None or (value is loop.step and isinstance(limit, int) and limit < 1):
            raise Refusal("the number of iterations of a loop has no bound outside the nest", loop.location)
        known.append(limit)
    if loop is not outermost and not proves(known[2], ">", 0):  # a step need not be valid unless its loop is reached
        known[2] = affine.maximum(builder, [known[2], 1])
    trips = affine.apply(builder, lambda lower, upper, step: (upper - lower).ceildiv(step), known)
    return trips if proves(known[0], "<=", known[1]) else affine.maximum(builder, [trips, 0])


def _place(builder: Builder, loops: Sequence[scf.For], shape: Sequence[int]) -> Slice:
    """Where the tile of the current iteration lies among all."""
    (counter, lower), (step,) = dim_exprs(2), symbol_exprs(1)
    trip = (counter - lower).ceildiv(step)
    offsets = [affine.apply(builder, trip, [loop.induction_variable, loop.lower, loop.step]) for loop in loops]
    return Slice.of([*offsets, *[0] * len(shape)], [*[1] * len(loops), *shape])


def _store(builder: Builder, tile: Value, dest: Value, nest: Sequence[scf.For], transpose: Sequence[int]) -> Value:
    shape = linalg.shape_of(dest)[len(nest) :]
    place = _place(builder, nest, shape)
    if transpose:
        part = shapes.take_slice(builder, dest, place, shape) if nest else dest
        tile = builder.value(linalg.Transpose(inputs=[tile], inits=[part], permutation=transpose))
    return builder.value(tensor.InsertSlice.of(tile, dest, place)) if nest else tile
