"""Spells out what the name of a structured op implies."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns

GENERALIZATION = PatternSet()


def generalize(rewriter: Rewriter, op: linalg.Structured) -> linalg.Generic:
    """Replaces an op by a `linalg.generic` with the same loops, maps and body. A generic op stays.

    linalg.add ins(a, b) outs(c)    ->    linalg.generic ins(a, b) outs(c) { addf }
    """
    if isinstance(op, linalg.Generic):
        return op
    generic = generic_like(rewriter, op, op.operands, op.indexing_maps, op.iterator_types)
    rewriter.replace(op, generic)
    return generic


def generic_like(
    rewriter: Rewriter,
    op: linalg.Structured,
    operands: Sequence[Value],
    maps: Sequence[AffineMap],
    kinds: Sequence[str],
) -> linalg.Generic:
    """Inserts before `op` a generic op with as many inits, which takes over its body."""
    count = len(operands) - len(op.inits)
    generic = linalg.Generic(inputs=operands[:count], inits=operands[count:], indexing_maps=maps, iterator_types=kinds)
    rewriter.move_blocks(op.region, rewriter.before(op).insert(generic).region)
    return generic


@GENERALIZATION.of(linalg.Structured)
def _generalize_named_op(op: linalg.Structured, rewriter: Rewriter) -> bool:
    return generalize(rewriter, op) is not op or rewriter.no_match("it is generic already")


@define_pass("linalg-generalize-named-ops")
def generalize_named_ops(rewriter: Rewriter, root: Operation) -> None:
    """Turns every structured op into a `linalg.generic`."""
    apply_patterns(rewriter, root, GENERALIZATION)
