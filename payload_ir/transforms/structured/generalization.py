"""Spells out what the name of a structured op implies."""

from __future__ import annotations

from payload_ir.dialects import linalg
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns

GENERALIZATION = PatternSet()


def generalize(rewriter: Rewriter, op: linalg.Structured) -> linalg.Generic:
    """Replaces an op by a `linalg.generic` with the same loops, maps and body. A generic op stays."""
    if isinstance(op, linalg.Generic):
        return op
    generic = rewriter.before(op).insert(
        linalg.Generic(
            inputs=op.inputs, inits=op.inits, indexing_maps=op.indexing_maps, iterator_types=op.iterator_types
        )
    )
    rewriter.move_blocks(op.region, generic.region)
    rewriter.replace(op, generic)
    return generic


@GENERALIZATION.of(linalg.Structured)
def _generalize_named_op(op: linalg.Structured, rewriter: Rewriter) -> bool:
    return generalize(rewriter, op) is not op


@define_pass("linalg-generalize-named-ops")
def generalize_named_ops(rewriter: Rewriter, root: Operation) -> None:
    """Turns every structured op into a `linalg.generic`."""
    apply_patterns(rewriter, root, GENERALIZATION)
