"""Ops that move padding out of loops."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import scf, tensor
from payload_ir.ir.graph import Operation
from payload_ir.ir.permutations import is_permutation
from payload_ir.schema import attribute
from payload_ir.schema.kinds import DENSE_I64S, POSITIVE_I64
from payload_ir.transforms.padding.hoisting import hoist_pad, pack_tiles
from transform_ops.schema import Context, EachOp, OpHandle, Produced, TransformOp, consumes, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL

_TAIL = f"(`,` `transpose` `by` $transpose^)? {FUNCTIONAL}"


class _Transposing(TransformOp):
    transpose: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)

    def verify(self) -> None:
        if not is_permutation(self.transpose):
            raise self.error(f"expects transpose to be a permutation, found {', '.join(map(str, self.transpose))}")


class HoistPad(
    _Transposing, EachOp, name="transform.structured.hoist_pad", syntax=f"$target `by` $num_loops `loops` {_TAIL}"
):
    """Hoists each `tensor.pad` out of up to `num_loops` loops, by padding all its tiles first. Gives the new pad."""

    target: OpHandle = consumes()
    num_loops: int = attribute(POSITIVE_I64)
    transformed: OpHandle = produces()

    failure = "transform.structured.hoist_pad failed to apply"
    target_note = "when applied to this op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [hoist_pad(context.rewriter, self.expect(target, tensor.Pad), self.num_loops, self.transpose)]


class BuildPackingLoopNest(
    _Transposing, name="transform.structured.hoist_pad.build_packing_loop_nest", syntax=f"$target `above` $loop {_TAIL}"
):
    """Builds the loops that pad all tiles for `hoist_pad`. Gives the outermost or, if none is needed, the new pad."""

    target: OpHandle = reads()
    loop: OpHandle = reads()
    packing_loop: OpHandle = produces()

    failure = "could not build packing loop nest"

    def apply(self, context: Context) -> None:
        match context[self.target], context[self.loop]:
            case [tensor.Pad() as pad], [scf.For() as loop]:
                packed = pack_tiles(context.rewriter, pad, loop, self.transpose)
                context[self.packing_loop] = [packed.outermost]
            case _:
                raise self.definite("requires exactly 2 non-null handles: one tensor.pad and one scf.for")
