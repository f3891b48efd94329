"""Ops that name sets of rewrites for vector transfers."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import attribute
from payload_ir.schema.kinds import BOOLEAN, I64
from payload_ir.transforms.conversion.vector_to_scf.driver import vector_to_scf_patterns
from payload_ir.transforms.vector.transfer_lowering import transfer_lowering_patterns
from transform_ops.schema.patterns import PatternsOp

_RANK = I64.where("whose value is non-negative", lambda number: number >= 0)


class LowerTransfer(
    PatternsOp,
    name="transform.apply_patterns.vector.lower_transfer",
    syntax="(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict",
):
    """Turns transfers that are in bounds and contiguous into loads and stores, up to a rank."""

    max_transfer_rank: int = attribute(_RANK, default=1)

    def patterns(self) -> PatternSet:
        return transfer_lowering_patterns(self.max_transfer_rank)


class TransferToScf(
    PatternsOp,
    name="transform.apply_patterns.vector.transfer_to_scf",
    syntax="oilist(`max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` $full_unroll) attr-dict",
):
    """Splits transfers on buffers down to a rank, with loops or unrolled, and prints of vectors into scalars."""

    max_transfer_rank: int = attribute(_RANK, default=1)
    full_unroll: bool = attribute(BOOLEAN, default=False)

    def patterns(self) -> PatternSet:
        return vector_to_scf_patterns(full_unroll=self.full_unroll, target_rank=self.max_transfer_rank)
