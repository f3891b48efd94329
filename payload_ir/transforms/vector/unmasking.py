"""Moves the mask of a `vector.mask` into the op inside."""

from __future__ import annotations

from payload_ir.analysis.vector.contents import uniform_mask
from payload_ir.dialects import arith, vector
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.vector import unmask
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.canonicalization.vector.masks import empty_mask_as_select

LOWER_MASKED_TRANSFERS = PatternSet()


@LOWER_MASKED_TRANSFERS.of(vector.Mask)
def mask_as_operand(op: vector.Mask, rewriter: Rewriter) -> bool:
    """vector.mask %m { vector.transfer_read %t[%i], %pad }    ->    vector.transfer_read %t[%i], %pad, %m"""
    access, builder = op.masked, rewriter.before(op)
    if not isinstance(access, vector.Transfer | vector.Gather):
        return rewriter.no_match("it masks neither a transfer nor a gather")
    if op.passthru and isinstance(access, vector.TransferRead):
        return rewriter.no_match("a transfer_read has one padding for all lanes, and cannot take a passthru")
    mask = op.mask
    if access.mask and not uniform_mask(access.mask):
        mask = builder.value(arith.AndI(lhs=mask, rhs=access.mask))
    if isinstance(access, vector.Gather) and op.passthru:
        fallback = op.passthru
        if mask is not op.mask:
            fallback = builder.value(arith.Select(condition=op.mask, true_value=access.pass_thru, false_value=fallback))
        rewriter.update(access, pass_thru=fallback)
    rewriter.update(access, mask=mask)
    unmask(rewriter, op)
    return True


_UNMASKING = PatternSet(LOWER_MASKED_TRANSFERS)
_UNMASKING.of(vector.Mask)(empty_mask_as_select)


@define_pass("lower-vector-mask", anchor="func.func")
def lower_vector_mask(rewriter: Rewriter, root: Operation) -> None:
    """Gives transfers and gathers the mask of the `vector.mask` around them, and drops masks that do nothing."""
    apply_patterns(rewriter, root, _UNMASKING)
