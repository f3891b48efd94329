"""Ops that name sets of rewrites for packs, unpacks and pads."""

from __future__ import annotations

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import attribute
from payload_ir.schema.kinds import BOOLEAN
from payload_ir.transforms.packing.decomposition import DECOMPOSE_RELAYOUTS
from payload_ir.transforms.packing.folding import FOLD_INTO_RELAYOUTS, fold_empty_relayout_patterns
from payload_ir.transforms.padding.decomposition import DECOMPOSE_PADS
from payload_ir.transforms.vectorization.pads import FOLD_PADS_INTO_TRANSFERS
from transform_ops.schema.patterns import PatternsOp


class FoldIntoPackAndUnpack(PatternsOp, name="transform.apply_patterns.tensor.fold_into_pack_and_unpack"):
    """Lets packs and unpacks do the work of the pads, slices and transposes next to them."""

    def patterns(self) -> PatternSet:
        return FOLD_INTO_RELAYOUTS


class FoldPackUnpackIntoEmpty(PatternsOp, name="transform.apply_patterns.linalg.fold_pack_unpack_into_empty"):
    """Replaces a pack or an unpack of an empty tensor by its destination."""

    fold_single_use_only: bool = attribute(BOOLEAN, default=False)

    def patterns(self) -> PatternSet:
        return fold_empty_relayout_patterns(single_use_only=self.fold_single_use_only)


class DecomposePackUnpack(PatternsOp, name="transform.apply_patterns.linalg.decompose_pack_unpack"):
    """Turns a pack or an unpack of a single tile into a pad, a transpose and slices."""

    def patterns(self) -> PatternSet:
        return DECOMPOSE_RELAYOUTS


class DecomposePad(PatternsOp, name="transform.apply_patterns.linalg.decompose_pad"):
    """Turns each `tensor.pad` into a fill and an insertion."""

    def patterns(self) -> PatternSet:
        return DECOMPOSE_PADS


class PadVectorization(PatternsOp, name="transform.apply_patterns.linalg.pad_vectorization"):
    """Lets transfers that check their bounds do the work of a `tensor.pad`."""

    def patterns(self) -> PatternSet:
        return FOLD_PADS_INTO_TRANSFERS
