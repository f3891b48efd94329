"""Ops that name sets of rewrites for tensor code."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import BOOLEAN
from payload_ir.transforms.canonicalization.tensor.constants import as_constant_patterns
from payload_ir.transforms.canonicalization.tensor.empty import fold_empty_patterns
from payload_ir.transforms.subsets.concatenation import DECOMPOSE_CONCAT
from payload_ir.transforms.subsets.merging import DROP_RANK_EXPANSION, FOLD_SUBSET_OPS, MERGE_CONSECUTIVE_SLICES
from payload_ir.transforms.subsets.reshapes import BUBBLE_UP_SLICES, FOLD_RESHAPES_INTO_SLICES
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


class FoldSubsetOps(PatternsOp, name="transform.apply_patterns.tensor.fold_tensor_subset_ops"):
    """Folds slices into the vector transfers and the insertions next to them."""

    def patterns(self) -> PatternSet:
        return FOLD_SUBSET_OPS


class DropRankExpansion(PatternsOp, name="transform.apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion"):
    """Removes an insertion that only adds dimensions of size 1 which a slice next to it drops."""

    def patterns(self) -> PatternSet:
        return DROP_RANK_EXPANSION


class FoldReshapesIntoSlices(PatternsOp, name="transform.apply_patterns.tensor.reassociative_reshape_folding"):
    """Lets slices and insertions add or drop dimensions of size 1, in place of a reshape."""

    def patterns(self) -> PatternSet:
        return FOLD_RESHAPES_INTO_SLICES


class BubbleUpExtractSlice(PatternsOp, name="transform.apply_patterns.tensor.bubble_up_extract_slice"):
    """Turns a slice of a reshape into a reshape of a slice."""

    def patterns(self) -> PatternSet:
        return BUBBLE_UP_SLICES


class DecomposeConcat(PatternsOp, name="transform.apply_patterns.tensor.decompose_concat"):
    """Turns each `tensor.concat` into insertions into an empty tensor."""

    def patterns(self) -> PatternSet:
        return DECOMPOSE_CONCAT


class RewriteAsConstant(
    PatternsOp,
    name="transform.apply_patterns.tensor.rewrite_as_constant",
    syntax="(`aggressive` $aggressive^)? attr-dict",
):
    """Computes a `tensor.generate` of one number, and a pad of a constant, ahead of time."""

    aggressive: bool = flag()

    def patterns(self) -> PatternSet:
        return as_constant_patterns(aggressive=self.aggressive)
