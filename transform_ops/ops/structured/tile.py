"""Ops that replace an op by loops over its tiles."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, linalg, vector
from payload_ir.dialects.scf.parallel import DEVICE_MAPPING
from payload_ir.ir.attributes import ArrayAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import attribute
from payload_ir.schema.kinds import DENSE_BOOLS, DENSE_I64S
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.tiling.model import is_tileable, tiling_of
from payload_ir.transforms.tiling.patterns import TILING_CANONICALIZATION
from payload_ir.transforms.tiling.tile import TilingOptions, scalarize, tile
from transform_ops.schema import Context, EachOp, OpHandle, Produced, TransformOp, consumes, produces, reads
from transform_ops.schema.handles import ANY_OP
from transform_ops.schema.patterns import PatternsOp
from transform_ops.schema.signatures import FUNCTIONAL
from transform_ops.schema.sizes import (
    PACKED_OR_LIST,
    SCALABLE_LIST,
    mixed_sizes,
    packed_sizes,
    sizes_for_each,
    verify_size_list,
)


def expect_tileable(op: TransformOp, target: Operation, kind: str = "TilingInterface ops") -> None:
    if not is_tileable(target):
        raise op.silenceable(f"only {kind} are supported, and '{target.name}' is not one").note(
            "target op", target.location
        )


def loops_by_result(
    static_sizes: Sequence[int], options: TilingOptions, loops: Sequence[Operation]
) -> list[Operation | None]:
    """One entry for each size that is not written as 0. A size that turns out to be 0 has no loop."""
    order = [*options.interchange, *range(len(options.interchange), len(static_sizes))]
    listed, made = [loop for loop in order if loop < len(static_sizes) and static_sizes[loop]], iter(loops)
    return [None if folded(options.amounts[loop]) == 0 else next(made) for loop in listed]


def set_columns(op: TransformOp, context: Context, rows: Sequence[Sequence[Operation | None]]) -> None:
    """A row has what one target adds to each result."""
    for result in op.results:
        context[result] = [entry for row in rows if (entry := row[result.position])]


class TileUsingFor(
    TransformOp,
    name="transform.structured.tile_using_for",
    syntax=f"""$target `tile_sizes` custom<sizes>($dynamic_sizes, $static_sizes, $scalable_sizes)
        (`interchange` `=` $interchange^)? {FUNCTIONAL}""",
):
    """Replaces each target by `scf.for` loops over its tiles. A size of 0 leaves a loop whole.

    A size that is a handle or a param has one entry for each target.
    """

    target: OpHandle = consumes()
    dynamic_sizes: Sequence[Value] = reads()
    static_sizes: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    interchange: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    scalable_sizes: Sequence[int] = attribute(DENSE_BOOLS, default=(), stored=False)
    tiled: OpHandle = produces(hint="tiled_linalg_op")
    loops: Sequence[OpHandle] = produces(hint="loops")

    sizes = SCALABLE_LIST
    failure = "failed to tile"

    def infer_result_types(self) -> Sequence[Type]:
        return [ANY_OP] * (1 + sum(map(bool, self.static_sizes)))

    def verify(self) -> None:
        verify_size_list(self, self.static_sizes, self.dynamic_sizes)
        if len(self.static_sizes) != len(self.scalable_sizes):
            raise self.error(
                f"expected same number of sizes ({len(self.static_sizes)}) "
                f"and scalable sizes ({len(self.scalable_sizes)})"
            )
        if (count := sum(map(bool, self.static_sizes))) != len(self.loops):
            raise self.error(
                f"expected number of loops to tile ({count}) to match number of `loops` results ({len(self.loops)})"
            )

    def apply(self, context: Context) -> None:
        targets = context[self.target]
        all_sizes = sizes_for_each(self, context, self.static_sizes, self.dynamic_sizes, len(targets))
        for target in targets:
            self._check(target)
        rows = [self._tile(context, *each) for each in zip(targets, all_sizes, strict=True) if not each[0].erased]
        set_columns(self, context, rows)

    def _check(self, target: Operation) -> None:
        expect_tileable(self, target, "ops implementing TilingInterface")
        if (given := len(self.static_sizes)) > (most := tiling_of(target).num_loops):
            raise self.silenceable(f"too many tiles provided, expected at most {most} found {given}").note(
                "target op", target.location
            )

    def _tile(self, context: Context, target: Operation, sizes: Sequence[Mixed]) -> list[Operation | None]:
        builder = context.rewriter.before(target)
        sizes = [
            _scaled(builder, size) if flag else size for size, flag in zip(sizes, self.scalable_sizes, strict=True)
        ]
        nest = tile(context.rewriter, target, options := TilingOptions(sizes, self.interchange))
        return [nest.tiled.op, *loops_by_result(self.static_sizes, options, nest.loops)]


def _scaled(builder: Builder, size: Mixed) -> Mixed:
    """A size that is not positive stays a number, for tiling to judge."""
    if isinstance(number := folded(size), int) and number <= 0:
        return number
    return builder.value(arith.MulI(lhs=as_value(builder, size), rhs=builder.value(vector.VScale())))


class TileUsingForall(
    TransformOp,
    name="transform.structured.tile_using_forall",
    syntax=f"""$target oilist(
            `num_threads` custom<sizes>($packed_num_threads, $num_threads, $static_num_threads)
          | `tile_sizes` custom<sizes>($packed_tile_sizes, $tile_sizes, $static_tile_sizes)
        ) (`(` `mapping` `=` $mapping^ `)`)? {FUNCTIONAL}""",
):
    """Replaces each target by an `scf.forall` over its tiles, given either their sizes or their numbers."""

    target: OpHandle = consumes()
    num_threads: Sequence[Value] = reads()
    tile_sizes: Sequence[Value] = reads()
    packed_num_threads: Value | None = reads()
    packed_tile_sizes: Value | None = reads()
    static_num_threads: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    static_tile_sizes: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    mapping: ArrayAttr | None = attribute(DEVICE_MAPPING, default=None)
    tiled: OpHandle = produces(hint="tiled_op")
    loop: OpHandle = produces(hint="forall_op")

    sizes = PACKED_OR_LIST
    failure = "failed to tile"

    def verify(self) -> None:
        verify_size_list(self, self.static_num_threads, self.num_threads)
        verify_size_list(self, self.static_tile_sizes, self.tile_sizes)
        if self.static_num_threads and self.packed_num_threads:
            raise self.error("num_threads and packed_num_threads are mutually exclusive")
        if self.static_tile_sizes and self.packed_tile_sizes:
            raise self.error("tile_sizes and packed_tile_sizes are mutually exclusive")
        if not (self._has_threads or self.static_tile_sizes or self.packed_tile_sizes):
            raise self.error("either (packed_)num_threads or (packed_)tile_sizes must be specified")
        if self._has_threads and (self.static_tile_sizes or self.packed_tile_sizes):
            raise self.error("takes either num_threads or tile_sizes, not both")

    @property
    def _has_threads(self) -> bool:
        return bool(self.static_num_threads or self.packed_num_threads)

    def apply(self, context: Context) -> None:
        if packed := self.packed_num_threads or self.packed_tile_sizes:
            amounts = packed_sizes(self, context, packed)
        else:
            static = self.static_num_threads or self.static_tile_sizes
            amounts = mixed_sizes(self, context, static, self.num_threads or self.tile_sizes)
        options = TilingOptions(
            amounts, concurrent=True, counting="threads" if self._has_threads else "tiles", mapping=self.mapping
        )
        for target in context[self.target]:
            expect_tileable(self, target)
        nests = [tile(context.rewriter, target, options) for target in context[self.target] if not target.erased]
        context[self.tiled] = [nest.tiled.op for nest in nests]
        context[self.loop] = [loop for nest in nests for loop in nest.loops]


class Scalarize(EachOp, name="transform.structured.scalarize", syntax=f"$target {FUNCTIONAL}"):
    """Tiles each dynamic loop of each structured op by 1."""

    target: OpHandle = consumes()
    tiled: OpHandle = produces()

    failure = "failed to scalarize"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [scalarize(context.rewriter, self.expect(target, linalg.Structured))]


class TilingCanonicalization(PatternsOp, name="transform.apply_patterns.linalg.tiling_canonicalization"):
    """Canonicalizes linalg ops, and the loops, slices and index arithmetic that tiling puts around them."""

    def patterns(self) -> PatternSet:
        return TILING_CANONICALIZATION
