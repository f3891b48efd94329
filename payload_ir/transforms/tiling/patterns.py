"""The canonicalizations that tidy up after tiling."""

from __future__ import annotations

from payload_ir.dialects import affine, arith, linalg, memref, scf, tensor
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.transforms.canonicalization.tables import CanonicalizationOf

_KINDS = (
    *(affine.Apply, affine.For, affine.Min, affine.Max, arith.Constant, memref.SubView, memref.View),
    *(scf.For, scf.Parallel, linalg.Structured, linalg.Relayout),
    *(tensor.Cast, tensor.Empty, tensor.ExtractSlice, tensor.InsertSlice, tensor.Pad),
)

TILING_CANONICALIZATION = PatternSet(CanonicalizationOf(*_KINDS))
