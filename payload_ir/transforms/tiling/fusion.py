"""Tiles an op, and computes the tiles of its operands inside the same loops."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from payload_ir.dialects import tensor
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.listeners import NewOps
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import is_dead
from payload_ir.transforms.canonicalization.driver import apply_patterns_to_ops
from payload_ir.transforms.canonicalization.shaped import inline_slice_constants
from payload_ir.transforms.canonicalization.tensor.slices import slice_before_cast
from payload_ir.transforms.tiling.model import Tiling, is_tileable, tiling_of
from payload_ir.transforms.tiling.producers import check_can_run_inside, compute_in_place_of
from payload_ir.transforms.tiling.slices import MERGE_SLICES, SLICE_BEFORE_RESHAPE
from payload_ir.transforms.tiling.tile import TiledNest, TilingOptions, build_tiled_nest

_CLEANUP = PatternSet(MERGE_SLICES, SLICE_BEFORE_RESHAPE)
_CLEANUP.of(tensor.ExtractSlice)(inline_slice_constants)
_CLEANUP.of(tensor.ExtractSlice)(slice_before_cast)


def tile_and_fuse(rewriter: Rewriter, op: Operation, options: TilingOptions, *, clean_up: bool = False) -> TiledNest:
    """Fuses every producer that it can, and theirs in turn: MLIR's `tileConsumerAndFuseProducersUsingSCF`.

    g(f(a)) with sizes [4]    ->    for i = 0 to n step 4
                                      g(f(a[i : i + 4]))

    With `clean_up`, slices are simplified on the way, which lets fusion see through other slices and reshapes.
    """
    tiling = tiling_of(op)
    with rewriter.transaction():
        nest = build_tiled_nest(rewriter.before(op), tiling, options)
        rewriter.replace(op, nest.results)
        if nest.loops:
            _Fusion(rewriter, tiling, nest, clean_up).run()
    return nest


class _Fusion:
    def __init__(self, rewriter: Rewriter, consumer: Tiling[Operation], nest: TiledNest, clean_up: bool) -> None:
        self._rewriter, self._consumer, self._nest, self._clean_up = rewriter, consumer, nest, clean_up
        self._pending: deque[tensor.ExtractSlice] = deque()
        self._producers: dict[Operation, None] = {}

    def run(self) -> None:
        self._add(self._nest.tiled.slices)
        while self._pending:
            if not (slice := self._pending.popleft()).erased:
                with suppress(Refusal), self._rewriter.transaction():
                    self._fuse(slice)
        for producer in self._producers:
            if is_dead(producer):
                self._rewriter.erase(producer)

    def _add(self, values: Iterable[Value]) -> None:
        ops = [value.producer for value in values if value.producer]
        if self._clean_up:
            with self._rewriter.listening(NewOps()) as new:
                apply_patterns_to_ops(self._rewriter, ops, _CLEANUP)
            ops += new.ops
        self._pending += [op for op in ops if isinstance(op, tensor.ExtractSlice)]

    def _fuse(self, slice: tensor.ExtractSlice) -> None:
        rewriter, outermost, carried = self._rewriter, self._nest.loops[0], self._nest.loops[-1].iter_args
        result, init = slice.source, None
        if result in carried:
            number = carried.index(result)
            # An element that several tiles update must be initialized once, before them all.
            if not self._consumer.partitions(number, self._nest.cuts):
                return
            result = outermost.operands[init := outermost.init_positions[number]]
        producer = result.producer
        if producer is None or outermost.contains(producer) or not is_tileable(producer):
            return
        check_can_run_inside(producer, outermost)
        tiled = compute_in_place_of(rewriter, slice, result, {} if init is None else {result.position: slice.source})
        if init is not None:
            destinations = tiling_of(producer).destinations(rewriter.before(outermost))
            rewriter.set_operand(outermost, init, destinations[result.position])
        self._producers[producer] = None
        self._add(tiled.slices)
