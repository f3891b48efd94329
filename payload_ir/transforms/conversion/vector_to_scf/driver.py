"""The patterns of `convert-vector-to-scf`, as its options select them, and the pass."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.conversion.vector_to_scf.buffered import loop_over_rows
from payload_ir.transforms.conversion.vector_to_scf.lanes import loop_over_lanes
from payload_ir.transforms.conversion.vector_to_scf.printing import print_each_element
from payload_ir.transforms.conversion.vector_to_scf.rows import Rows
from payload_ir.transforms.conversion.vector_to_scf.scalable import write_columns
from payload_ir.transforms.conversion.vector_to_scf.unrolled import unroll_rows
from payload_ir.transforms.vector.transfer_permutations import TRANSFER_PERMUTATIONS


def vector_to_scf_patterns(
    *, full_unroll: bool = False, target_rank: int = 1, lower_tensors: bool = False, lower_scalable: bool = False
) -> PatternSet:
    """MLIR's `populateVectorToSCFConversionPatterns`."""
    patterns = PatternSet()

    def why_not(op: vector.Transfer) -> str | None:
        if isinstance(op.parent, vector.Mask):
            return "it is inside a vector.mask: apply lower_masked_transfers first"
        if isinstance(op.base.type, TensorType) and not lower_tensors:
            return "its base is a tensor"
        if op.vector_type.element is not op.base_type.element:
            return "its base has other elements than its vector"
        return None

    @patterns.of(vector.Transfer)
    def split_into_rows(op: vector.Transfer, rewriter: Rewriter) -> bool:
        if op.vector_type.rank <= target_rank:
            return rewriter.no_match("its vector has the target rank, or a lower one")
        if reason := why_not(op):
            return rewriter.no_match(reason)
        depth = [*op.vector_type.scalable[: op.vector_type.rank - target_rank], True].index(True)
        if not depth:
            return rewriter.no_match("its leading dimension is scalable")
        return (unroll_rows if full_unroll else loop_over_rows)(Rows.of(op, depth), rewriter)

    @patterns.of(vector.TransferWrite)
    def split_into_columns(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
        reason = why_not(op) if lower_scalable else "lower-scalable is off"
        return rewriter.no_match(reason) if reason else write_columns(op, rewriter)

    @patterns.of(vector.Transfer)
    def split_into_lanes(op: vector.Transfer, rewriter: Rewriter) -> bool:
        reason = why_not(op) if target_rank == 1 else "the target rank is not 1"
        return rewriter.no_match(reason) if reason else loop_over_lanes(op, rewriter)

    patterns.of(vector.Print)(print_each_element)
    return patterns


@define_pass("convert-vector-to-scf")
def convert_vector_to_scf(
    rewriter: Rewriter,
    root: Operation,
    *,
    full_unroll: bool = False,
    target_rank: int = 1,
    lower_tensors: bool = False,
    lower_scalable: bool = False,
) -> None:
    """Splits transfers until their vectors have the target rank and lie contiguously, and prints into scalars."""
    if target_rank < 0:
        raise DiagnosticError(f"convert-vector-to-scf needs a target-rank of 0 or more, not {target_rank}")
    apply_patterns(rewriter, root, TRANSFER_PERMUTATIONS)
    patterns = vector_to_scf_patterns(
        full_unroll=full_unroll, target_rank=target_rank, lower_tensors=lower_tensors, lower_scalable=lower_scalable
    )
    apply_patterns(rewriter, root, patterns)
