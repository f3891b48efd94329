"""Ops that put a structured op into another form: generic, named, with its loops reordered, or as explicit loops."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.ir.graph import Operation
from payload_ir.ir.permutations import is_permutation
from payload_ir.schema import attribute
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.transforms.structured.downscaling import drop_unit_window
from payload_ir.transforms.structured.generalization import generalize
from payload_ir.transforms.structured.interchange import interchange
from payload_ir.transforms.structured.loops import convert_to_loops
from payload_ir.transforms.structured.specialization import specialize
from transform_ops.schema import Context, EachOp, OpHandle, Produced, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class Generalize(EachOp, name="transform.structured.generalize", syntax=f"$target {FUNCTIONAL}"):
    """Turns each structured op into a `linalg.generic`."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [generalize(context.rewriter, self.expect(target, linalg.Structured))]


class Specialize(EachOp, name="transform.structured.specialize", syntax=f"$target {FUNCTIONAL}"):
    """Turns each `linalg.generic` into the named op that computes the same."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    failure = "transform.structured.specialize failed to apply"
    target_note = "when applied to this op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [specialize(context.rewriter, self.expect(target, linalg.Structured))]


class Decompose(EachOp, name="transform.structured.decompose", syntax=f"$target {FUNCTIONAL}"):
    """Turns each 2-D convolution or pooling that has a window of size 1 into a 1-D one."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    failure = "transform.structured.decompose failed to apply"
    target_note = "when applied to this op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [drop_unit_window(context.rewriter, self.expect(target, linalg.Structured))]


class Interchange(
    EachOp,
    name="transform.structured.interchange",
    syntax=f"$target (`iterator_interchange` `=` $iterator_interchange^)? {FUNCTIONAL}",
):
    """Reorders the loops of each `linalg.generic`: the i-th becomes the one that was at `iterator_interchange[i]`."""

    target: OpHandle = consumes()
    iterator_interchange: Sequence[int] = attribute(
        DENSE_I64S.where("whose value is non-negative", lambda order: min(order, default=0) >= 0),
        default=(),
        stored=False,
    )
    transformed: OpHandle = produces()

    def verify(self) -> None:
        order = self.iterator_interchange
        if not is_permutation(order):
            raise self.error(f"expects iterator_interchange to be a permutation, found {', '.join(map(str, order))}")

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        generic, order = self.expect(target, linalg.Generic), self.iterator_interchange
        if order:
            if len(order) != generic.num_loops:
                raise self.silenceable(
                    f'"iterator_interchange" has length ({len(order)}) different from '
                    f"the number of loops in the target operation ({generic.num_loops})"
                ).note("target payload op", target.location)
            interchange(context.rewriter, generic, order)
        return [generic]


class ConvertToLoops(EachOp, name="transform.structured.convert_to_loops", syntax=f"$target {FUNCTIONAL}"):
    """Replaces each structured op on buffers by `scf.for` loops, and gives all of those."""

    target: OpHandle = consumes()
    loops: OpHandle = produces()

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, linalg.Structured):
            raise self.silenceable("expected the payload to implement TilingInterface, as structured ops do").note(
                "payload op", target.location
            )
        return [convert_to_loops(context.rewriter, target)]
