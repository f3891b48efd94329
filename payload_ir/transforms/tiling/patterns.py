"""The canonicalizations that tidy up after tiling."""

from __future__ import annotations

from payload_ir.dialects import affine, arith, linalg, memref, scf, tensor
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.transforms.canonicalization.linalg import casts, relayout
from payload_ir.transforms.canonicalization.linalg.fills import FILL_PATTERNS
from payload_ir.transforms.canonicalization.tables import CanonicalizationOf
from payload_ir.transforms.canonicalization.tensor.casts import absorb_into_destination_style_user
from payload_ir.transforms.canonicalization.tensor.elements import EMPTY_PATTERNS

_KINDS = (
    *(affine.Apply, affine.For, affine.Min, affine.Max, arith.Constant, memref.SubView, memref.View),
    *(scf.For, scf.Parallel, linalg.Structured),
    *(tensor.Cast, tensor.Empty, tensor.ExtractSlice, tensor.InsertSlice, tensor.Pad),
)

# MLIR's set leaves a cast that forgets sizes in front of any destination-style op but a pack or an unpack.
TILING_CANONICALIZATION = PatternSet(
    CanonicalizationOf(
        *_KINDS,
        patterns=[relayout.absorb_operand_casts, *FILL_PATTERNS, *EMPTY_PATTERNS],
        without=[casts.absorb_operand_casts, absorb_into_destination_style_user],
    )
)
