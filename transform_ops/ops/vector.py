"""Ops that name sets of rewrites for vector code."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.transforms.subsets.transfers import FOLD_SLICES_INTO_TRANSFERS
from payload_ir.transforms.vector.contraction_recognition import FOLD_EXTENSIONS, REDUCTION_TO_CONTRACT
from payload_ir.transforms.vector.leading_unit_dims import DROP_LEADING_UNIT_DIMS
from payload_ir.transforms.vector.memory_sinking import SINK_MEMORY_OPS
from payload_ir.transforms.vector.narrow_types import REWRITE_NARROW_TYPES
from payload_ir.transforms.vector.outer_product_recognition import ELEMENTWISE_TO_VECTOR
from payload_ir.transforms.vector.sinking import SINK_OPS
from payload_ir.transforms.vector.transfer_permutations import TRANSFER_PERMUTATIONS
from payload_ir.transforms.vector.unit_dims import DROP_UNIT_DIMS
from payload_ir.transforms.vector.unmasking import LOWER_MASKED_TRANSFERS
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


class SinkMemoryOps(PatternsOp, name="transform.apply_patterns.vector.sink_mem_ops"):
    """Loads just the part of a vector that is extracted, and stores a broadcast to one lane as its source."""

    def patterns(self) -> PatternSet:
        return SINK_MEMORY_OPS


class ElementwiseToVector(PatternsOp, name="transform.apply_patterns.vector.elementwise_to_vector"):
    """Turns the product of a repeated column and a repeated row into an outer product."""

    def patterns(self) -> PatternSet:
        return ELEMENTWISE_TO_VECTOR


class DropLeadingUnitDims(PatternsOp, name="transform.apply_patterns.vector.cast_away_vector_leading_one_dim"):
    """Drops the leading unit dimensions of transfers, contractions, insertions, slices and elementwise ops."""

    def patterns(self) -> PatternSet:
        return DROP_LEADING_UNIT_DIMS


class DropUnitDims(PatternsOp, name="transform.apply_patterns.vector.drop_unit_dims_with_shape_cast"):
    """Drops all unit dimensions of elementwise ops, transposes and the values that loops carry."""

    def patterns(self) -> PatternSet:
        return DROP_UNIT_DIMS


class RewriteNarrowTypes(PatternsOp, name="transform.apply_patterns.vector.rewrite_narrow_types"):
    """Turns casts and transposes of narrow integers into shifts and masks of wider ones."""

    def patterns(self) -> PatternSet:
        return REWRITE_NARROW_TYPES


class FoldSlicesIntoTransfers(
    PatternsOp, name="transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers"
):
    """Makes transfers on slices of tensors index the whole tensors."""

    def patterns(self) -> PatternSet:
        return FOLD_SLICES_INTO_TRANSFERS
