"""Loops, which changed their names, their attributes and their terminators."""

from __future__ import annotations

from payload_ir.ir.affine import AffineMap
from payload_ir.schema import Op
from payload_ir.schema.definition import SEGMENTS
from payload_ir.schema.kinds import DENSE_I32S
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS

SPELLINGS.names |= {
    "scf.foreach_thread": "scf.forall",
    "scf.foreach_thread.perform_concurrently": "scf.forall.in_parallel",
}
SPELLINGS.format("`(` $values `)` attr-dict `:` type($values) $reductions", "scf.reduce")


@SPELLINGS.upgrade("scf.parallel")
def _merge_reductions(loop: Op, reader: Reader) -> None:
    """Each reduction was an op of its own, and a yield ended the body."""
    for block in (block for region in loop.regions for block in region.blocks):
        reductions = [op for op in block.ops if op.name == "scf.reduce"]
        old = [*reductions, *(op for op in block.ops[-1:] if op.name == "scf.yield" and not op.operands)]
        if old == reductions and (not old or old == [block.last]):
            continue
        regions = [region for op in reductions for region in op.regions]
        values = [value for op in reductions for value in op.operands]
        for op in old:
            op.relink((), ())
            block.unlink(op)
        for region in regions:
            region.op = None
        block.append(reader.op_class("scf.reduce").create(values, regions=regions, location=old[0].location))


def _affine_bounds(op: Op, reader: Reader) -> None:
    """The maps had other names, and alone said which operands are whose."""
    lower, upper = op.attributes.get("lower_bound"), op.attributes.get("upper_bound")
    if op.name == "affine.for" and isinstance(lower, AffineMap) and isinstance(upper, AffineMap):
        del op.attributes["lower_bound"], op.attributes["upper_bound"]
        sizes = [lower.num_inputs, upper.num_inputs, len(op.operands) - lower.num_inputs - upper.num_inputs]
        op.attributes |= {"lowerBoundMap": lower, "upperBoundMap": upper, SEGMENTS: DENSE_I32S.encode(sizes)}


SPELLINGS.generic_upgrades.append(_affine_bounds)
