"""Ops that vectorize structured ops."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from payload_ir.dialects import vector
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import IsolatedFromAbove, attribute, flag
from payload_ir.schema.kinds import DENSE_BOOLS, DENSE_I64S
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.canonicalization.vector.transfers import TRANSFER_FORWARDING
from payload_ir.transforms.subsets.transfers import FOLD_SLICES_INTO_TRANSFERS
from payload_ir.transforms.vector.contraction_recognition import FOLD_EXTENSIONS, REDUCTION_TO_CONTRACT
from payload_ir.transforms.vector.sinking import SINK_OPS
from payload_ir.transforms.vector.steps import LOWER_STEPS
from payload_ir.transforms.vector.transfer_permutations import TRANSFER_PERMUTATIONS
from payload_ir.transforms.vectorization.driver import vectorization_patterns, vectorize
from payload_ir.transforms.vectorization.model import can_vectorize
from payload_ir.transforms.vectorization.options import Options
from payload_ir.transforms.vectorization.pads import VECTORIZE_PADS
from transform_ops.schema import Context, EachOp, OpHandle, Silenceable, TransformOp, consumes, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL
from transform_ops.schema.sizes import SCALABLE_LIST, known_sizes


class Vectorize(
    TransformOp,
    name="transform.structured.vectorize",
    syntax="""$target (`vector_sizes` custom<sizes>($vector_sizes, $static_vector_sizes, $scalable_sizes)^)?
        attr-dict `:` type($target) (`,` type($vector_sizes)^)?""",
):
    """Replaces each target by ops on vectors. With `vector_sizes`, masks switch off the lanes that are left over."""

    target: OpHandle = consumes()
    vector_sizes: Sequence[Value] = reads()
    static_vector_sizes: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    scalable_sizes: Sequence[int] = attribute(DENSE_BOOLS, default=(), stored=False)
    vectorize_nd_extract: bool = flag()
    assume_dynamic_dims_match_vec_sizes: bool = flag()
    create_named_contraction: bool = flag()

    sizes = SCALABLE_LIST
    failure = "Attempted to vectorize, but failed"

    def apply(self, context: Context) -> None:
        if not (targets := context[self.target]):
            return
        sizes = known_sizes(self, context, self.static_vector_sizes, self.vector_sizes)
        options = Options(
            sizes=[vector.Dim(size, bool(flag)) for size, flag in zip(sizes, self.scalable_sizes, strict=True)],
            nd_extract=self.vectorize_nd_extract,
            dynamic_dims_match=self.assume_dynamic_dims_match_vec_sizes,
            named_contraction=self.create_named_contraction,
        )
        if unfit := next((target for target in targets if not can_vectorize(target)), None):
            raise Silenceable(f"Unsupported Op, cannot vectorize '{unfit.name}'", unfit.location).note(
                "asked for here", self.location
            )
        for target in targets:
            if not target.erased:
                vectorize(context.rewriter, target, options)

    def explain(self, refusal: Refusal) -> Silenceable:
        """The error stands at the payload op, where scripts' tests expect it."""
        reason = refusal.diagnostics[0]
        failure = Silenceable.of([replace(reason, message=f"{self.failure}: {reason.message}")])
        return failure.note("asked for here", self.location)

    def verify(self) -> None:
        if len(self.static_vector_sizes) != len(self.scalable_sizes):
            raise self.error(
                f"expected same number of vector sizes ({len(self.static_vector_sizes)}) "
                f"and scalable sizes ({len(self.scalable_sizes)})"
            )
        if self.static_vector_sizes.count(DYNAMIC) != len(self.vector_sizes):
            raise self.error("expected one operand for each dynamic vector size")


class VectorizeChildrenAndApplyPatterns(
    EachOp,
    name="transform.structured.vectorize_children_and_apply_patterns",
    syntax=f"$target {FUNCTIONAL}",
):
    """Vectorizes all that needs no vector sizes inside each target, and tidies the result. The rest stays as it is."""

    target: OpHandle = consumes()
    fold_type_extensions_into_contract: bool = flag()
    vectorize_padding: bool = flag()
    vectorize_nd_extract: bool = flag()
    flatten_1d_depthwise_conv: bool = flag()
    disable_multi_reduction_to_contract_patterns: bool = flag()
    disable_transfer_permutation_map_lowering_patterns: bool = flag()
    transformed: OpHandle = produces()

    def apply_to(self, target: Operation, context: Context) -> Sequence[Operation]:
        if not isinstance(target, IsolatedFromAbove):
            raise self.definite(f"'{self.name}' op requires isolated-from-above targets").note(
                "non-isolated target", target.location
            )
        if not apply_patterns(context.rewriter, target, self._patterns()).converged:
            raise Refusal("the patterns did not converge", target.location)
        return [target]

    def _patterns(self) -> PatternSet:
        options = Options(nd_extract=self.vectorize_nd_extract, flatten_depthwise=self.flatten_1d_depthwise_conv)
        wanted = {
            TRANSFER_PERMUTATIONS: not self.disable_transfer_permutation_map_lowering_patterns,
            REDUCTION_TO_CONTRACT: not self.disable_multi_reduction_to_contract_patterns,
            SINK_OPS: True,
            LOWER_STEPS: True,
            TRANSFER_FORWARDING: True,
            FOLD_SLICES_INTO_TRANSFERS: True,
            FOLD_EXTENSIONS: self.fold_type_extensions_into_contract,
            VECTORIZE_PADS: self.vectorize_padding,
        }
        return PatternSet(vectorization_patterns(options), *filter(wanted.get, wanted))
