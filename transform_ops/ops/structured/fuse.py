"""Ops that compute producers and their consumers in the same loops."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.transforms.tiling.consumers import fuse_consumers
from payload_ir.transforms.tiling.containing import fuse_into
from payload_ir.transforms.tiling.fusion import tile_and_fuse
from payload_ir.transforms.tiling.tile import TilingOptions
from transform_ops.ops.structured.tile import expect_tileable, loops_by_result, set_columns
from transform_ops.schema import Context, OpHandle, TransformOp, consumes, produces, reads
from transform_ops.schema.handles import ANY_OP
from transform_ops.schema.signatures import FUNCTIONAL
from transform_ops.schema.sizes import known_sizes, mixed_sizes, verify_size_list


class Fuse(
    TransformOp,
    name="transform.structured.fuse",
    syntax=f"""$target oilist(
            `tile_sizes` custom<mixed>($tile_sizes, $static_tile_sizes)
          | `interchange` custom<mixed>($tile_interchange, $static_tile_interchange)
        ) {FUNCTIONAL}""",
):
    """Tiles each target, and fuses its producers into the new loops where it can, and then their producers."""

    target: OpHandle = consumes()
    tile_sizes: Sequence[Value] = reads()
    tile_interchange: Sequence[Value] = reads()
    static_tile_sizes: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    static_tile_interchange: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    apply_cleanup: bool = flag()
    use_forall: bool = flag()
    tiled: OpHandle = produces(hint="transformed")
    loops: Sequence[OpHandle] = produces(hint="loops")

    failure = "failed to tile and fuse"

    def infer_result_types(self) -> Sequence[Type]:
        return [ANY_OP] * (1 + (1 if self.use_forall else sum(map(bool, self.static_tile_sizes))))

    def verify(self) -> None:
        verify_size_list(self, self.static_tile_sizes, self.tile_sizes)
        verify_size_list(self, order := self.static_tile_interchange, self.tile_interchange)
        known = [loop for loop in order if loop != DYNAMIC]
        count = max(len(self.static_tile_sizes), len(order))
        if stray := [loop for loop in known if not 0 <= loop < count]:
            raise self.error(f"expects interchange values to be in range [0, {count}), found: {stray[0]}")
        if repeated := [loop for loop in known if known.count(loop) > 1]:
            raise self.error(f"found duplicate interchange value: {repeated[0]}")
        if (loops := len(self.infer_result_types()) - 1) != len(self.loops):
            raise self.error(f"expects {loops} loop results")

    def apply(self, context: Context) -> None:
        sizes = mixed_sizes(self, context, self.static_tile_sizes, self.tile_sizes)
        order = known_sizes(self, context, self.static_tile_interchange, self.tile_interchange)
        options = TilingOptions(sizes, order, concurrent=self.use_forall)
        for target in context[self.target]:
            expect_tileable(self, target)
        rows = [self._fuse(context, target, options) for target in context[self.target] if not target.erased]
        set_columns(self, context, rows)

    def _fuse(self, context: Context, target: Operation, options: TilingOptions) -> list[Operation | None]:
        nest = tile_and_fuse(context.rewriter, target, options, clean_up=self.apply_cleanup)
        if self.use_forall:
            return [nest.tiled.op, next(iter(nest.loops), None)]
        return [nest.tiled.op, *loops_by_result(self.static_tile_sizes, options, nest.loops)]


class FuseIntoContainingOp(
    TransformOp,
    name="transform.structured.fuse_into_containing_op",
    syntax=f"$producers `into` $container {FUNCTIONAL}",
):
    """Fuses producers into one op, usually a loop, which then computes just the parts of their results that it uses."""

    producers: OpHandle = consumes()
    container: OpHandle = reads()
    fused: OpHandle = produces(hint="fused_op")
    new_container: OpHandle = produces(hint="new_containing_op")

    failure = "could not fuse"

    @property
    def allows_repeated_handles(self) -> bool:
        return True

    def apply(self, context: Context) -> None:
        container = self.only_op(context[self.container], "containing_op")
        context[self.fused], container = fuse_into(context.rewriter, context[self.producers], container)
        context[self.new_container] = [container]


class FuseConsumer(
    TransformOp, name="transform.structured.fuse_consumer", syntax=f"$consumers `into` $loop {FUNCTIONAL}"
):
    """Fuses consumers into the loop that produces their operand, which then works on each tile once it is final."""

    consumers: OpHandle = consumes()
    loop: OpHandle = reads()
    fused: OpHandle = produces(hint="fused_op")
    new_loop: OpHandle = produces(hint="new_loop")

    failure = "could not fuse the consumer"

    def apply(self, context: Context) -> None:
        loop = self.only_op(context[self.loop], "loop")
        context[self.fused], loop = fuse_consumers(context.rewriter, context[self.consumers], loop)
        context[self.new_loop] = [loop]
