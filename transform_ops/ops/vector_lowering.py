"""Ops that name the sets of patterns which lower vector computations and changes of shape."""

from __future__ import annotations

from typing import Any, get_args

from payload_ir.ir.types import i32
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import attribute
from payload_ir.schema.kinds import BOOLEAN, numbered_enum
from payload_ir.transforms.vector import rows
from payload_ir.transforms.vector.broadcasts import LOWER_BROADCASTS
from payload_ir.transforms.vector.contractions import ContractionStrategy, lower_contractions
from payload_ir.transforms.vector.mask_creation import LOWER_MASK_CREATION
from payload_ir.transforms.vector.mask_materialization import materialize_masks
from payload_ir.transforms.vector.multi_reductions import MultiReductionStrategy, lower_multi_reductions
from payload_ir.transforms.vector.outer_products import LOWER_OUTER_PRODUCTS
from payload_ir.transforms.vector.scans import LOWER_SCANS
from payload_ir.transforms.vector.shape_casts import LOWER_SHAPE_CASTS
from payload_ir.transforms.vector.transposes import TransposeStrategy, lower_transposes
from transform_ops.schema.patterns import PatternsOp

_WITH_STRATEGY = "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict"


def _strategy(choices: object, default: str) -> Any:
    return attribute(numbered_enum(*get_args(choices), type=i32), default=default)


class LowerContraction(PatternsOp, name="transform.apply_patterns.vector.lower_contraction", syntax=_WITH_STRATEGY):
    """Lowers contractions to outer products, dot products or elementwise ops."""

    lowering_strategy: ContractionStrategy = _strategy(ContractionStrategy, "outerproduct")

    def patterns(self) -> PatternSet:
        return lower_contractions(self.lowering_strategy)


class LowerMultiReduction(
    PatternsOp, name="transform.apply_patterns.vector.lower_multi_reduction", syntax=_WITH_STRATEGY
):
    """Lowers reductions of several dimensions to elementwise ops, or to reductions of rows."""

    lowering_strategy: MultiReductionStrategy = _strategy(MultiReductionStrategy, "innerparallel")

    def patterns(self) -> PatternSet:
        return lower_multi_reductions(self.lowering_strategy)


class LowerTranspose(
    PatternsOp,
    name="transform.apply_patterns.vector.lower_transpose",
    syntax="""oilist(`lowering_strategy` `=` $lowering_strategy | `avx2_lowering_strategy` `=` $avx2_lowering_strategy)
        attr-dict""",
):
    """Lowers transposes to moves of elements, or to shuffles."""

    lowering_strategy: TransposeStrategy = _strategy(TransposeStrategy, "eltwise")
    avx2_lowering_strategy: bool = attribute(BOOLEAN, default=False)

    def patterns(self) -> PatternSet:
        return lower_transposes(self.lowering_strategy, avx2=self.avx2_lowering_strategy)


class LowerOuterProduct(PatternsOp, name="transform.apply_patterns.vector.lower_outerproduct"):
    """Lowers outer products to one multiply-add for each row."""

    def patterns(self) -> PatternSet:
        return LOWER_OUTER_PRODUCTS


class LowerShapeCast(PatternsOp, name="transform.apply_patterns.vector.lower_shape_cast"):
    """Lowers shape casts to moves of rows, slices or elements."""

    def patterns(self) -> PatternSet:
        return LOWER_SHAPE_CASTS


class LowerBroadcast(PatternsOp, name="transform.apply_patterns.vector.lower_broadcast"):
    """Lowers broadcasts of vectors to inserts, and to broadcasts of scalars."""

    def patterns(self) -> PatternSet:
        return LOWER_BROADCASTS


class LowerMasks(PatternsOp, name="transform.apply_patterns.vector.lower_masks"):
    """Lowers `create_mask` to masks of one row, and `constant_mask` to constants."""

    def patterns(self) -> PatternSet:
        return LOWER_MASK_CREATION


class LowerCreateMask(PatternsOp, name="transform.apply_patterns.vector.lower_create_mask"):
    """The same patterns as `lower_masks`."""

    def patterns(self) -> PatternSet:
        return LOWER_MASK_CREATION


class MaterializeMasks(PatternsOp, name="transform.apply_patterns.vector.materialize_masks"):
    """Turns masks of one row into comparisons, and masks the lanes of a transfer that may be out of bounds."""

    def patterns(self) -> PatternSet:
        return materialize_masks()


class LowerGather(PatternsOp, name="transform.apply_patterns.vector.lower_gather"):
    """Unrolls gathers to one for each row."""

    def patterns(self) -> PatternSet:
        return rows.UNROLL_GATHERS


class LowerScan(PatternsOp, name="transform.apply_patterns.vector.lower_scan"):
    """Lowers scans to elementwise ops on slices."""

    def patterns(self) -> PatternSet:
        return LOWER_SCANS


class LowerInterleave(PatternsOp, name="transform.apply_patterns.vector.lower_interleave"):
    """Unrolls interleaves and deinterleaves to one for each row."""

    def patterns(self) -> PatternSet:
        return rows.UNROLL_INTERLEAVES


class InterleaveToShuffle(PatternsOp, name="transform.apply_patterns.vector.interleave_to_shuffle"):
    """Turns interleaves of one row into shuffles."""

    def patterns(self) -> PatternSet:
        return rows.INTERLEAVE_TO_SHUFFLE


class LowerBitCast(PatternsOp, name="transform.apply_patterns.vector.lower_bitcast"):
    """Unrolls bitcasts to one for each row."""

    def patterns(self) -> PatternSet:
        return rows.UNROLL_BITCASTS


class UnrollFromElements(PatternsOp, name="transform.apply_patterns.vector.unroll_from_elements"):
    """Unrolls `from_elements` to one for each row."""

    def patterns(self) -> PatternSet:
        return rows.UNROLL_FROM_ELEMENTS


class UnrollToElements(PatternsOp, name="transform.apply_patterns.vector.unroll_to_elements"):
    """Unrolls `to_elements` to one for each row."""

    def patterns(self) -> PatternSet:
        return rows.UNROLL_TO_ELEMENTS
