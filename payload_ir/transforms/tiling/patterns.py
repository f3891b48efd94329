"""The canonicalizations that tidy up after tiling."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import affine, arith, linalg, memref, scf, tensor
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.patterns import Pattern, PatternSet
from payload_ir.transforms.canonicalization.tables import CANONICALIZATION

_KINDS = (
    *(affine.Apply, affine.For, affine.Min, affine.Max, arith.Constant, memref.SubView, memref.View),
    *(scf.For, scf.Parallel, linalg.Structured, linalg.Relayout),
    *(tensor.Cast, tensor.Empty, tensor.ExtractSlice, tensor.InsertSlice, tensor.Pad),
)


class _OfTilingOps:
    def all(self, op: Operation) -> Sequence[Pattern]:
        return CANONICALIZATION.all(op) if isinstance(op, _KINDS) else ()


TILING_CANONICALIZATION = PatternSet(_OfTilingOps())
