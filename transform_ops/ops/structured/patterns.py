"""Ops that name sets of rewrites for structured ops."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.transforms.elementwise.additions import FOLD_ADD_INTO_DEST
from payload_ir.transforms.elementwise.operands import ERASE_UNNECESSARY_INPUTS
from payload_ir.transforms.structured.unit_dims import ViaReshapes, ViaSlices, unit_dim_patterns
from transform_ops.schema.patterns import PatternsOp


class FoldUnitExtentDimsViaReshapes(
    PatternsOp, name="transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes"
):
    """Removes loops and dimensions of size 1 from generic ops and pads, by collapsing and expanding shapes."""

    def patterns(self) -> PatternSet:
        return unit_dim_patterns(ViaReshapes())


class FoldUnitExtentDimsViaSlices(PatternsOp, name="transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices"):
    """Removes loops and dimensions of size 1 from generic ops and pads, by rank-reducing slices."""

    def patterns(self) -> PatternSet:
        return unit_dim_patterns(ViaSlices())


class EraseUnnecessaryInputs(PatternsOp, name="transform.apply_patterns.linalg.erase_unnecessary_inputs"):
    """Removes each input of a generic op that is not read, or that repeats another operand."""

    def patterns(self) -> PatternSet:
        return ERASE_UNNECESSARY_INPUTS


class FoldAddIntoDest(PatternsOp, name="transform.apply_patterns.linalg.fold_add_into_dest"):
    """Makes a contraction start from the tensor that a `linalg.add` adds to its result, in place of zeros."""

    def patterns(self) -> PatternSet:
        return FOLD_ADD_INTO_DEST
