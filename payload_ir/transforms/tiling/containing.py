"""Moves producers into an op, usually a loop, that uses their results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.indices.footprints import Sweep
from payload_ir.dialects import linalg, scf, tensor
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Use, Value, types_of
from payload_ir.rewriting.events import Event, OpInserted, OpModified, ReplacingOp
from payload_ir.rewriting.listeners import Listener
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import DestinationStyle
from payload_ir.transforms.building.motion import place_before
from payload_ir.transforms.tiling.carriers import find_carrier
from payload_ir.transforms.tiling.known_sizes import KnownSizes
from payload_ir.transforms.tiling.model import is_tileable, tiling_of
from payload_ir.transforms.tiling.producers import check_can_run_inside, compute_in_place_of


def fuse_into(
    rewriter: Rewriter, producers: Sequence[Operation], container: Operation
) -> tuple[list[Operation], Operation]:
    """Gives the new ops inside the container, and the container, which is a new op if it gained results.

    A use through a slice gets the tile of the producer that computes it. Any other use gets a whole copy.

    b = f(a)                  ->    for i
    for i: g(b[i : i + 4])            g(f(a[i : i + 4]))
    """
    fusion, queue = _Fusion(rewriter, container), _Producers(producers)
    with rewriter.transaction(), rewriter.listening(queue):
        while queue.waiting:
            producer = next((op for op in queue.candidates() if fusion.uses_of(op)), None)
            if producer is None:
                raise Refusal(
                    "could not find next producer to fuse into container: it uses none of those left",
                    next(iter(queue.waiting)).location,
                ).note("containing op", fusion.container.location)
            check_can_run_inside(producer, fusion.container)
            while uses := fusion.uses_of(producer):
                fusion.fuse(producer, min(uses, key=fusion.priority))
            del queue.waiting[producer]
    return fusion.fused, fusion.container


class _Producers(Listener):
    """Those left to fuse. One that the container does not use is asked again only after it has gained a user."""

    def __init__(self, producers: Sequence[Operation]) -> None:
        self._all = list(dict.fromkeys(producers))
        self.waiting = {op: position for position, op in enumerate(self._all)}
        self._to_ask = list(range(len(self._all)))

    def candidates(self) -> Iterator[Operation]:
        while self._to_ask:
            if (op := self._all[heappop(self._to_ask)]) in self.waiting:
                yield op

    def on_event(self, event: Event) -> None:
        if isinstance(event, OpInserted | OpModified):
            users = event.op.walk() if isinstance(event, OpInserted) else [event.op]
            for producer in (operand.producer for user in users for operand in user.operands):
                if producer is not None and producer in self.waiting:
                    heappush(self._to_ask, self.waiting[producer])


class _Fusion:
    def __init__(self, rewriter: Rewriter, container: Operation) -> None:
        self.rewriter, self.container = rewriter, container
        self.fused: list[Operation] = []
        self._kept_inits: set[Value] = set()
        self._known_sizes = rewriter.memo(KnownSizes)

    def uses_of(self, producer: Operation) -> list[Use]:
        """The uses in the container that are still to be fused, latest first."""
        if self.container.contains(producer):
            return []
        uses = (use for result in producer.results for use in reversed(result.uses) if self.container.contains(use.op))
        return [use for use in uses if use.op is not self.container or use.value not in self._kept_inits]

    def priority(self, use: Use) -> int:
        return 0 if isinstance(use.op, tensor.ExtractSlice) else 1 if use.op is self.container else 2

    def fuse(self, producer: Operation, use: Use) -> None:
        if use.op is self.container:
            self._fuse_into_carried(producer, use)
        elif isinstance(use.op, tensor.Dim) and use.position == 0 and isinstance(producer, DestinationStyle):
            self.rewriter.set_operand(use.op, 0, producer.init_of(use.value).value)
        elif isinstance(use.op, tensor.ExtractSlice) and use.position == 0:
            try:
                self._fuse_slice(producer, use.op)
            except Refusal:
                self._fuse_copy(producer, use)
        else:
            self._fuse_copy(producer, use)

    def _fuse_copy(self, producer: Operation, use: Use) -> None:
        self.fused.append(copy := self.rewriter.before(place_before(use.op)).clone(producer))
        self.rewriter.set_operand(use.op, use.position, copy.results[use.value.position])

    def _fuse_slice(self, producer: Operation, slice: tensor.ExtractSlice) -> None:
        loop, result = self.container, slice.source
        if isinstance(producer, linalg.Generic) and isinstance(loop, scf.Forall) and slice.parent is loop:
            dominance = self.rewriter.analyses[Dominance]
            later = {op for op in result.users if not loop.contains(op) and dominance.precedes(loop, op)}
            if later and Sweep([loop], slice.slice).partitions(result, self._known_sizes.at(loop)):
                self._fuse_and_yield(loop, producer.init_of(result).value, slice, later)
                return
        carried = _carried_destination(producer, slice)
        destinations = {result.position: carried} if carried else {}
        self.fused.append(compute_in_place_of(self.rewriter, slice, result, destinations).op)

    def _fuse_and_yield(self, loop: scf.Forall, init: Value, slice: tensor.ExtractSlice, later: set[Operation]) -> None:
        """The tiles make up the whole result, so the loop can give it to the ops that come later."""
        rewriter, result, part = self.rewriter, slice.source, slice.slice.folded()
        with rewriter.transaction():
            wider = rewriter.rebuild(loop, [*types_of(loop.results), result.type], inits=[*loop.inits, init])
            shared = rewriter.add_argument(wider.body.entry, result.type)
            tiled = compute_in_place_of(rewriter, slice, result, {result.position: shared})
        value = tiled.values[result.position]
        rewriter.at_start(wider.combining_block).insert(tensor.ParallelInsertSlice.of(value, shared, part))
        rewriter.announce(ReplacingOp(loop, wider.results[:-1], wider))
        for old, new in zip(loop.results, wider.results, strict=False):
            rewriter.replace_uses(old, new)
        rewriter.erase(loop)
        rewriter.replace_uses(result, wider.results[-1], lambda use: use.op in later)
        self.fused.append(tiled.op)
        self.container = wider

    def _fuse_into_carried(self, producer: Operation, use: Use) -> None:
        """The loop starts from the producer's destination, and each iteration produces the tile that it updates."""
        loop, result, rewriter = self.container, use.value, self.rewriter
        if not (isinstance(loop, scf.For | scf.Forall) and use.position in loop.init_positions):
            raise Refusal(
                "its result is an operand of the containing op, and is needed before that runs", producer.location
            )
        tiling = tiling_of(producer)
        carrier = find_carrier(loop, loop.init_positions.index(use.position))
        if carrier is None:
            raise tiling.refusal("it initializes a value that the loop carries, but does not update tile by tile")
        sweep = Sweep(carrier.loops, carrier.write.slice)
        slices = [op for op in carrier.readers if isinstance(op, tensor.ExtractSlice) and sweep.is_at(op.slice)]
        if not sweep.is_disjoint or slices != carrier.readers:
            raise tiling.refusal(
                "it initializes a value that the loop carries, and an iteration may read what another has written"
            ).advise("fuse it into a loop outside those of the reduction")
        # Where the tiles may leave elements out, the loop still has to start from the whole result.
        destinations = {result.position: carrier.inside} if sweep.partitions(result, self._known_sizes.at(loop)) else {}
        for slice in slices:
            self.fused.append(compute_in_place_of(rewriter, slice, result, destinations).op)
        if destinations:
            rewriter.set_operand(loop, use.position, tiling.destinations(rewriter.before(loop))[result.position])
        else:
            self._kept_inits.add(result)


def _carried_destination(producer: Operation, slice: tensor.ExtractSlice) -> Value | None:
    """The producer's destination as the loop around the slice carries it, if using that instead saves a copy."""
    loop, result = slice.parent, slice.source
    if not (
        isinstance(loop, scf.For | scf.Forall) and isinstance(producer, DestinationStyle) and is_tileable(producer)
    ):
        return None
    destination = producer.init_of(result).value
    for inside in loop.iter_args:
        outermost = _outermost_carrying(inside, destination)
        carrier = outermost and find_carrier(*outermost)
        if carrier and carrier.inside is inside:
            sweep = Sweep(carrier.loops, carrier.write.slice)
            is_fresh = sweep.is_disjoint or not tiling_of(producer).reads_destination(result.position)
            if sweep.is_at(slice.slice) and is_fresh:
                return inside
    return None


def _outermost_carrying(inside: Value, origin: Value) -> tuple[Operation, int] | None:
    """The loop that takes `origin` as an init and hands it down to become `inside`, and the number of that init."""
    while inside.block and isinstance(loop := inside.block.parent, scf.For | scf.Forall) and inside in loop.iter_args:
        number = loop.iter_args.index(inside)
        if (inside := loop.inits[number]) is origin:
            return loop, number
    return None
