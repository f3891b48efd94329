"""Ops that make destinations and copies explicit, so that a script can transform them."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.dialects.tensor.shaping import SliceInsertion
from payload_ir.ir.graph import Operation
from payload_ir.transforms.structured.copies import copy_to_memref_copy, insert_slice_to_copy
from payload_ir.transforms.structured.destinations import rewrite_in_destination_passing_style
from transform_ops.schema import Context, EachOp, OpHandle, Produced, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class _Rewrite(EachOp, syntax=f"$target {FUNCTIONAL}"):
    target: OpHandle = consumes()
    transformed: OpHandle = produces()


class RewriteInDestinationPassingStyle(_Rewrite, name="transform.structured.rewrite_in_destination_passing_style"):
    """Makes each `tensor.pad`, `tensor.generate` or `tensor.from_elements` write into an empty tensor."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [rewrite_in_destination_passing_style(context.rewriter, target)]


class InsertSliceToCopy(_Rewrite, name="transform.structured.insert_slice_to_copy"):
    """Puts a `linalg.copy` before each insertion of a slice, and gives the copies."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, SliceInsertion):
            raise self.silenceable("only InsertSliceOp and ParallelInsertSliceOp ops are supported").note(
                "target op", target.location
            )
        return [insert_slice_to_copy(context.rewriter, target)]


class LinalgCopyToMemref(_Rewrite, name="transform.structured.linalg_copy_to_memref"):
    """Turns each `linalg.copy` between buffers into a `memref.copy`."""

    target_note = "target op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, linalg.Copy):
            raise self.silenceable("only linalg.copy target ops are supported").note("target op", target.location)
        return [copy_to_memref_copy(context.rewriter, target)]
