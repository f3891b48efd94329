"""Parallel loops, which changed their names and their terminators."""

from __future__ import annotations

from payload_ir.schema import Op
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
