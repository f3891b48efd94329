"""Ops that tile a reduction into independent partial results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from payload_ir.dialects import linalg
from payload_ir.dialects.scf.parallel import DEVICE_MAPPING
from payload_ir.ir.attributes import ArrayAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.schema import attribute
from payload_ir.schema.kinds import DENSE_I64S, I64, array_of
from payload_ir.transforms.tiling.reductions import tile_reduction
from payload_ir.transforms.tiling.tile import TilingOptions
from transform_ops.schema import Context, EachOp, OpHandle, Produced, Silenceable, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL

_TARGET = "$target (`reduction_dims` `=` $reduction_dims^)? `by`"


class _TileReduction(EachOp):
    usually_one = ("fills",)

    target: OpHandle = consumes()
    reduction_dims: Sequence[int] = attribute(array_of(I64), default=())

    def options(self) -> TilingOptions:
        raise NotImplementedError

    def cyclic_sizes(self) -> Sequence[int]:
        return ()

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, linalg.Structured):
            raise Silenceable(
                f"Operation should implement PartialReductionOpInterface, and '{target.name}' is no structured op",
                target.location,
            ).note("asked for here", self.location)
        try:
            fills, tiled, merges, loop = tile_reduction(
                context.rewriter, target, self.options(), self.reduction_dims, self.cyclic_sizes()
            )
        except Refusal as refusal:
            # Scripts' tests expect the reason at the payload op as well. It must not read as if that op were invalid.
            reason = refusal.diagnostics[0]
            message = f"cannot form partial results: '{target.name}' op {reason.message}"
            at_op = replace(reason, message=message, help=[])
            raise Silenceable.of([at_op, *self.explain(refusal).diagnostics]) from None
        # With several inits, there is either a handle for each fill and each merge, or one for all.
        return [fills, tiled, merges, loop] if len(self.results) == 4 else [*fills, tiled, *merges, loop]


class TileReductionUsingFor(
    _TileReduction,
    name="transform.structured.tile_reduction_using_for",
    syntax=f"{_TARGET} `tile_sizes` `=` $tile_sizes {FUNCTIONAL}",
):
    """Loops over tiles of a reduction, keeping a partial result for each position in a tile, and then merges those."""

    tile_sizes: Sequence[int] = attribute(array_of(I64), default=())
    fills: Sequence[OpHandle] = produces(hint="fill_op")
    tiled: OpHandle = produces(hint="split_op")
    merge: OpHandle = produces(hint="combining_op")
    loop: OpHandle = produces(hint="for_op")

    failure = "failed to tile using partial reduction"

    def options(self) -> TilingOptions:
        return TilingOptions(self.tile_sizes)


class TileReductionUsingForall(
    _TileReduction,
    name="transform.structured.tile_reduction_using_forall",
    syntax=f"""{_TARGET} (`num_threads` `=` $num_threads^)? (`tile_sizes` `=` $tile_sizes^)?
        (`mapping` `=` $mapping^)? {FUNCTIONAL}""",
):
    """Reduces each tile to a partial result of its own in an `scf.forall`, and then merges those.

    With both `num_threads` and `tile_sizes`, the threads take tiles of those sizes in turn.
    """

    num_threads: Sequence[int] = attribute(DENSE_I64S, default=())
    tile_sizes: Sequence[int] = attribute(DENSE_I64S, default=())
    mapping: ArrayAttr | None = attribute(DEVICE_MAPPING, default=None)
    fills: Sequence[OpHandle] = produces(hint="fill_op")
    tiled: OpHandle = produces(hint="split_op")
    merge: OpHandle = produces(hint="combining_op")
    loop: OpHandle = produces(hint="forall_op")

    failure = "could not tile reduction"

    def options(self) -> TilingOptions:
        if not self.num_threads:
            return TilingOptions(self.tile_sizes, concurrent=True, mapping=self.mapping)
        return TilingOptions(self.num_threads, concurrent=True, counting="threads", mapping=self.mapping)

    def cyclic_sizes(self) -> Sequence[int]:
        return self.tile_sizes if self.num_threads else ()
