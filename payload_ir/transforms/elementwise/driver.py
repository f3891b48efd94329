"""The pass that fuses elementwise ops. The order of its patterns is mlir-opt's, and decides what comes out."""

from __future__ import annotations

from payload_ir.dialects import affine, linalg, tensor
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.greedy import GreedyDriver
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.linalg import casts, redundancy
from payload_ir.transforms.canonicalization.tables import FOLDER, CanonicalizationOf
from payload_ir.transforms.elementwise import constants, expansion, fusion, operands, reshapes


def _patterns() -> PatternSet:
    merging, folding = PatternSet(), PatternSet()
    merging.of(linalg.Generic)(fusion.fuse_elementwise_producer)
    merging.of(linalg.Generic)(constants.read_fill_value)
    merging.of(linalg.Generic)(constants.inline_uniform_constant)
    merging.of(linalg.Generic)(operands.write_into_empty)
    merging.of(linalg.Generic)(operands.drop_spare_operands)
    merging.of(linalg.Generic)(operands.skip_unused_accumulation)
    merging.of(linalg.Structured)(expansion.expand_after_collapse)
    merging.of(tensor.ExpandShape)(expansion.expand_before_producer)
    merging.of(tensor.ExpandShape)(reshapes.expand_before_pad)
    merging.of(tensor.ExpandShape)(reshapes.expand_before_collapse)
    merging.of(tensor.Pad)(reshapes.pad_before_collapse)
    folding.of(linalg.Structured)(constants.transpose_constant)
    of_linalg = (
        *(redundancy.erase_identity, redundancy.erase_op_on_empty_buffer),
        *(casts.infer_static_shapes, casts.absorb_result_cast),
    )
    tidying = CanonicalizationOf(affine.Apply, tensor.ExpandShape, tensor.CollapseShape, patterns=of_linalg)
    return PatternSet(merging, tidying, folding)


@define_pass("linalg-fuse-elementwise-ops")
def fuse_elementwise_ops(rewriter: Rewriter, root: Operation) -> None:
    """Merges each elementwise generic op on tensors into its only user, through reshapes, and inlines constants."""
    GreedyDriver(patterns=_patterns(), folder=FOLDER, top_down=True).rewrite_inside(rewriter, root)
