"""Ops that name sets of rewrites for vector code."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.transforms.vectorization.patterns.contractions import FOLD_EXTENSIONS, REDUCTION_TO_CONTRACT
from payload_ir.transforms.vectorization.patterns.masks import LOWER_MASKED_TRANSFERS
from payload_ir.transforms.vectorization.patterns.permutations import TRANSFER_PERMUTATIONS
from payload_ir.transforms.vectorization.patterns.sinking import SINK_OPS
from payload_ir.transforms.vectorization.patterns.subsets import FOLD_SLICES_INTO_TRANSFERS
from transform_ops.schema.patterns import PatternsOp


class LowerMaskedTransfers(PatternsOp, name="transform.apply_patterns.vector.lower_masked_transfers"):
    """Gives transfers and gathers the mask of the `vector.mask` around them, as an operand."""

    def patterns(self) -> PatternSet:
        return LOWER_MASKED_TRANSFERS


class TransferPermutations(PatternsOp, name="transform.apply_patterns.vector.transfer_permutation_patterns"):
    """Turns the permutation maps of transfers into transposes and broadcasts."""

    def patterns(self) -> PatternSet:
        return TRANSFER_PERMUTATIONS


class ReductionToContract(PatternsOp, name="transform.apply_patterns.vector.reduction_to_contract"):
    """Turns sums of products into contractions, which absorb the broadcasts and transposes around them."""

    def patterns(self) -> PatternSet:
        return REDUCTION_TO_CONTRACT | SINK_OPS


class FoldArithExtension(PatternsOp, name="transform.apply_patterns.vector.fold_arith_extension"):
    """Lets a contraction widen its own factors."""

    def patterns(self) -> PatternSet:
        return FOLD_EXTENSIONS


class SinkOps(PatternsOp, name="transform.apply_patterns.vector.sink_ops"):
    """Moves broadcasts and transposes after elementwise ops, and extractions before them."""

    def patterns(self) -> PatternSet:
        return SINK_OPS


class FoldSlicesIntoTransfers(
    PatternsOp, name="transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers"
):
    """Makes transfers on slices of tensors index the whole tensors."""

    def patterns(self) -> PatternSet:
        return FOLD_SLICES_INTO_TRANSFERS
