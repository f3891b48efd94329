"""Simplifications of the ops inside and after a loop that follow from its bounds and from what it carries."""

from __future__ import annotations

from payload_ir.analysis.indices.affine_maps import canonical
from payload_ir.analysis.indices.bounds import Assumption, Facts, stated_range
from payload_ir.dialects import affine, memref, scf, tensor
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns

LOOP_SIMPLIFICATION = PatternSet()


@define_pass("scf-for-loop-canonicalization")
def simplify_in_loops(rewriter: Rewriter, root: Operation) -> None:
    """Decides `affine.min` and `affine.max` by the bounds of loops, and takes sizes from before loops."""
    apply_patterns(rewriter, root, LOOP_SIMPLIFICATION)


def decide_extremum(op: affine.Extremum, rewriter: Rewriter, assume: Assumption) -> bool:
    """Replaces a min or a max by one of its options, if the facts that `assume` states show that it always wins."""
    sign = -1 if isinstance(op, affine.Max) else 1
    options = sorted(op.map.results, key=lambda option: option.constant is None)
    for option in options:
        margins = (op.map.with_results([(other - option) * sign]) for other in options if other is not option)
        if all(stated_range(BoundMap(margin, op.operands), assume)[0] >= 0 for margin in margins):
            chosen = canonical(BoundMap(op.map.with_results([option]), op.operands))
            rewriter.replace(op, affine.Apply(map=chosen.map, inputs=chosen.operands))
            return True
    return rewriter.no_match("none of its results is known to always win")


@LOOP_SIMPLIFICATION.of(affine.Extremum)
def decide_by_loop_bounds(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """for i = 0 to 16 step 4 { affine.min(4, 16 - i) }   ->   for i = 0 to 16 step 4 { 4 }"""

    def assume_counters_in_range(facts: Facts) -> None:
        for value in op.operands:
            facts.within_its_loop(value)

    return decide_extremum(op, rewriter, assume_counters_in_range)


@LOOP_SIMPLIFICATION.of(tensor.Dim, memref.Dim)
def take_size_from_init(op: tensor.Dim | memref.Dim, rewriter: Rewriter) -> bool:
    """A carried value that iterations only insert into keeps the sizes that it had before the loop.

    for ... iter_args(t = init) { dim(t, 0) }   ->   for ... iter_args(t = init) { dim(init, 0) }
    """
    source = op.source
    loop = source.definer
    if not isinstance(loop, scf.For):
        return rewriter.no_match("its source is not carried by an scf.for")
    position = source.position - (source.producer is None)
    if not _keeps_shape(loop, position):
        return rewriter.no_match("an iteration may change the shape of its source")
    rewriter.update(op, source=loop.inits[position])
    return True


def _keeps_shape(outermost: scf.For, position: int) -> bool:
    pending: list[tuple[Value, Value]] = [(outermost.yielded[position], outermost.iter_args[position])]
    while pending:
        value, goal = pending.pop()
        op, at = value.producer, value.position
        if isinstance(op, tensor.InsertSlice):
            pending.append((op.whole, goal))
        elif isinstance(op, scf.For):
            pending += [(op.inits[at], goal), (op.yielded[at], op.iter_args[at])]
        elif value is not goal:
            return False
    return True
