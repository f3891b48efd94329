"""Test ops with regions, to exercise scopes and the static checks."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Block, Region, Value
from payload_ir.schema import Terminator, region, variadic_operand, variadic_region, variadic_successor
from transform_ops.ops.sequences import PossiblyTopLevel
from transform_ops.schema import Context, TransformOp, reads


class WithRegions(TransformOp, name="transform.test_transform_op_with_regions", syntax="$bodies attr-dict"):
    """Holds regions for the static checks to look at."""

    bodies: Sequence[Region] = variadic_region("any")

    def apply(self, context: Context) -> None:
        """It exists for the static checks, and never enters its regions."""


class BranchingTerminator(Terminator, name="transform.test_branching_transform_op_terminator"):
    """Ends a block of a script with a branch to other blocks."""

    targets: Sequence[Block] = variadic_successor()


class ReEnterRegion(
    TransformOp,
    name="transform.test_re_enter_region",
    syntax="($inputs^ `:` type($inputs))? attr-dict-with-keyword $body",
):
    """Runs its body four times on the same payloads."""

    inputs: Sequence[Value] = reads()
    body: Region = region()

    repeats = True

    def apply(self, context: Context) -> None:
        payloads = [context[handle] for handle in self.inputs]
        for _ in range(4):
            context.run_block(self.body.entry, payloads)

    def verify(self) -> None:
        if len(self.inputs) != len(self.body.entry.arguments):
            raise self.error("expects as many operands as block arguments")


class Unrestricted(PossiblyTopLevel, name="transform.test_transform_unrestricted_op_no_interface"):
    """Has no constraints but those of a top-level op."""

    inputs: Sequence[Value] = variadic_operand()
    bodies: Sequence[Region] = variadic_region("any")

    def apply(self, context: Context) -> None:
        context.run_block(self.bodies[0].entry, self.scope(context))
