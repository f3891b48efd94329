"""Ops that compute the result of a linalg op in another way."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.linalg.bodies import is_elementwise
from payload_ir.dialects import linalg
from payload_ir.dialects.linalg.aggregates import FMR
from payload_ir.dialects.linalg.convolutions import Conv2DNhwcFhwc
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import i32
from payload_ir.schema import attribute
from payload_ir.schema.kinds import numbered_enum
from payload_ir.transforms.elementwise.flattening import flatten
from payload_ir.transforms.structured.img2col import convert_to_img2col
from payload_ir.transforms.structured.softmax import decompose_softmax
from payload_ir.transforms.structured.transposition import transpose_filter, transpose_matmul
from payload_ir.transforms.winograd.convolution import convert_to_winograd
from payload_ir.transforms.winograd.decomposition import decompose_winograd
from transform_ops.schema import Context, EachOp, OpHandle, Produced, Silenceable, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class _FailsAtTarget(EachOp):
    """mlir-opt reports the failures of these ops at the payload, so that is where tests expect them."""

    def explain(self, refusal: Refusal) -> Silenceable:
        reason = refusal.diagnostics[0]
        failure = Silenceable(f"{self.failure}: {reason.message}", reason.location)
        return failure.note("when applying this transform", self.location)


class ConvertConv2DToImg2Col(
    EachOp, name="transform.structured.convert_conv2d_to_img2col", syntax=f"$target {FUNCTIONAL}"
):
    """Turns each 2-D convolution into a copy of its windows and a matrix product. Gives the copy and the last op."""

    target: OpHandle = consumes()
    img2col_tensor: OpHandle = produces(hint="img2col_tensor")
    transformed: OpHandle = produces(hint="transformed")

    failure = "transform.structured.convert_conv2d_to_img2col failed to apply"
    target_note = "when applied to this op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return convert_to_img2col(context.rewriter, target)


class TransposeConv2D(EachOp, name="transform.structured.transpose_conv2d", syntax=f"$target {FUNCTIONAL}"):
    """Turns each `linalg.conv_2d_nhwc_fhwc` into a transpose of its filter and a `linalg.conv_2d_nhwc_hwcf`."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    failure = "transform.structured.transpose_conv2d failed to apply"
    target_note = "when applied to this op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [transpose_filter(context.rewriter, target)]


class TransposeMatmul(
    _FailsAtTarget, name="transform.structured.transpose_matmul", syntax=f"$target (`<` $input^ `>`)? {FUNCTIONAL}"
):
    """Transposes one input of each matrix product, `lhs` or `rhs`, and makes the product read it transposed."""

    target: OpHandle = consumes()
    input: str = attribute(numbered_enum("lhs", "rhs", type=i32), key="inputToTranspose", default="lhs")
    transformed: OpHandle = produces()

    failure = "not supported"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [transpose_matmul(context.rewriter, target, 0 if self.input == "lhs" else 1)]


class FlattenElementwise(
    _FailsAtTarget, name="transform.structured.flatten_elementwise", syntax=f"$target {FUNCTIONAL}"
):
    """Merges all loops of each elementwise op into one, and collapses its operands to match."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    failure = "attempted to flatten, but failed"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not is_elementwise(op := self.expect(target, linalg.Structured)):
            failure = Silenceable("only elementwise flattening is supported", target.location)
            raise failure.note("when applying this transform", self.location)
        return [flatten(context.rewriter, op)]


class DecomposeInterface(EachOp, name="transform.structured.decompose_interface", syntax=f"$target {FUNCTIONAL}"):
    """Turns each `linalg.softmax` into generic ops, and gives the last of them."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    failure = "transform.structured.decompose_interface failed to apply"
    target_note = "when applied to this op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, linalg.Softmax):
            raise Refusal("payload is not a decomposable op: only a `linalg.softmax` is", target.location)
        return [decompose_softmax(context.rewriter, target)]


class WinogradConv2D(EachOp, name="transform.structured.winograd_conv2d", syntax=f"$target {FUNCTIONAL}"):
    """Turns each `linalg.conv_2d_nhwc_fhwc` into Winograd transforms around a batched product. Gives the last op."""

    target: OpHandle = consumes()
    fmr: str = attribute(FMR)
    transformed: OpHandle = produces()

    failure = "apply Winograd Conv2D failed"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, Conv2DNhwcFhwc):
            raise self.silenceable(
                "this operation is not supported to convert to Winograd Conv2D: only a `linalg.conv_2d_nhwc_fhwc` is"
            ).note(self.target_note, target.location)
        return [convert_to_winograd(context.rewriter, target, self.fmr)]


class DecomposeWinograd(EachOp, name="transform.structured.decompose_winograd_op", syntax=f"$target {FUNCTIONAL}"):
    """Turns each Winograd transform into loops of small matrix products, and gives the outermost loop."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    failure = "decompose Winograd operations failed"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, linalg.Winograd):
            raise self.silenceable(
                "this operation is not supported to decompose into other operations: only a Winograd transform is"
            ).note(self.target_note, target.location)
        return [decompose_winograd(context.rewriter, target)]
