"""Ops that name sets of rewrites for tensor code."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import attribute
from payload_ir.schema.kinds import BOOLEAN
from payload_ir.transforms.canonicalization.tensor.empty import fold_empty_patterns
from payload_ir.transforms.subsets.merging import MERGE_CONSECUTIVE_SLICES
from transform_ops.schema.patterns import PatternsOp


class FoldTensorEmpty(PatternsOp, name="transform.apply_patterns.tensor.fold_tensor_empty"):
    """Turns a slice, reshape or concatenation of empty tensors into an empty tensor."""

    fold_single_use_only: bool = attribute(BOOLEAN, default=False)

    def patterns(self) -> PatternSet:
        return fold_empty_patterns(single_use_only=self.fold_single_use_only)


class MergeConsecutiveSlices(PatternsOp, name="transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice"):
    """Turns a slice of a slice into one slice, and likewise two insertions."""

    def patterns(self) -> PatternSet:
        return MERGE_CONSECUTIVE_SLICES
