"""Carries a vector through a loop, in place of a broadcast of it."""

from __future__ import annotations

from payload_ir.analysis.indices.trip_counts import surely_runs
from payload_ir.dialects import scf, vector
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.entry_guards import guard_entry
from payload_ir.transforms.cleanup.licm import hoist_invariants_within


def hoist_redundant_broadcasts(rewriter: Rewriter, root: Operation) -> None:
    """Moves an extraction from a carried vector before its loop, and the broadcast that is yielded after it.

    r = for ... iter_args(v = init)       ->    s = for ... iter_args(row = init[0]) { yield f(row) }
      yield broadcast f(v[0])                   r = broadcast s

    A loop that may not run gets a guard, since it then gives `init`, whose rows may differ.
    """
    changed = True
    while changed:
        hoist_invariants_within(rewriter, root)
        changed = False
        for extract in root.walk(vector.Extract):
            changed |= extract is not root and _hoist(rewriter, extract)


def _hoist(rewriter: Rewriter, extract: vector.Extract) -> bool:
    loop, carried = extract.parent, extract.source
    if not (isinstance(loop, scf.For) and carried in loop.iter_args and carried.has_one_use):
        return False
    position, row = loop.iter_args.index(carried), extract.result.type
    broadcast, init, result = loop.yielded[position].producer, loop.inits[position], loop.results[position]
    if not isinstance(broadcast, vector.Broadcast) or broadcast.source.type is not row or row is carried.type:
        return False
    if any(map(loop.contains, extract.dynamic_position)):
        return False
    is_uniform = isinstance(init.producer, vector.Broadcast) and init.producer.source.type is row
    if not (is_uniform or surely_runs(loop)):
        guard_entry(rewriter, loop)

    final = rewriter.after(loop).clone(broadcast)
    rewriter.replace_uses(result, final.results[0])
    rewriter.set_operand(final, 0, result)
    rewriter.set_operand(loop.body.entry.terminator, position, broadcast.source)
    if not broadcast.results[0].is_used:
        rewriter.erase(broadcast)
    rewriter.before(loop).move(extract)
    rewriter.replace_uses(extract.result, carried, lambda _: True)
    rewriter.set_operand(extract, 0, loop.inits[position])
    rewriter.set_operand(loop, loop.init_positions[position], extract.result)
    for value in (carried, result):
        rewriter.set_type(value, row)
    return True
