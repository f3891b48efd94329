"""Ops that name sets of rewrites for structured ops."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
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
