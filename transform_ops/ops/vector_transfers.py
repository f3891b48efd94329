"""Ops that name sets of rewrites for vector transfers."""

from __future__ import annotations

from typing import get_args

from payload_ir.ir.types import i32
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import attribute
from payload_ir.schema.kinds import BOOLEAN, NON_NEGATIVE_I64, numbered_enum
from payload_ir.transforms.conversion.vector_to_scf.driver import vector_to_scf_patterns
from payload_ir.transforms.vector.transfer_lowering import transfer_lowering_patterns
from payload_ir.transforms.vector.transfer_splitting import SplitStrategy, split_transfer_patterns
from payload_ir.transforms.vector.transfer_unit_dims import DROP_INNERMOST_UNIT_DIMS, RANK_REDUCING_SUBVIEWS
from transform_ops.schema.patterns import PatternsOp

_SPLIT_STRATEGY = numbered_enum(*get_args(SplitStrategy), type=i32)


class LowerTransfer(
    PatternsOp,
    name="transform.apply_patterns.vector.lower_transfer",
    syntax="(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict",
):
    """Turns transfers that are in bounds and contiguous into loads and stores, up to a rank."""

    max_transfer_rank: int = attribute(NON_NEGATIVE_I64, default=1)

    def patterns(self) -> PatternSet:
        return transfer_lowering_patterns(self.max_transfer_rank)


class TransferToScf(
    PatternsOp,
    name="transform.apply_patterns.vector.transfer_to_scf",
    syntax="oilist(`max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` $full_unroll) attr-dict",
):
    """Splits transfers on buffers down to a rank, with loops or unrolled, and prints of vectors into scalars."""

    max_transfer_rank: int = attribute(NON_NEGATIVE_I64, default=1)
    full_unroll: bool = attribute(BOOLEAN, default=False)

    def patterns(self) -> PatternSet:
        return vector_to_scf_patterns(full_unroll=self.full_unroll, target_rank=self.max_transfer_rank)


class SplitTransfers(
    PatternsOp,
    name="transform.apply_patterns.vector.split_transfer_full_partial",
    syntax="(`split_transfer_strategy` `=` $split_transfer_strategy^)? attr-dict",
):
    """Gives transfers that may be out of bounds a fast path that is not, and a slow one through the stack."""

    split_transfer_strategy: SplitStrategy = attribute(_SPLIT_STRATEGY, default="linalg-copy")

    def patterns(self) -> PatternSet:
        return split_transfer_patterns(self.split_transfer_strategy)


class RankReducingSubviews(PatternsOp, name="transform.apply_patterns.vector.rank_reducing_subview_patterns"):
    """Makes transfers at the origin go through a subview without the unit dimensions of their buffer."""

    def patterns(self) -> PatternSet:
        return RANK_REDUCING_SUBVIEWS


class DropInnermostUnitDims(PatternsOp, name="transform.apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops"):
    """Makes transfers go through a subview without the innermost unit dimensions of their buffer."""

    def patterns(self) -> PatternSet:
        return DROP_INNERMOST_UNIT_DIMS
