"""Applies folds and patterns until none applies. Ops are visited in MLIR's order, which decides what comes out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

from payload_ir.ir.graph import Operation, Region
from payload_ir.rewriting.convergence import Watchdog
from payload_ir.rewriting.folding import ConstantPool, Folder
from payload_ir.rewriting.patterns import PatternSource, apply_first
from payload_ir.rewriting.regions import erase_unreachable_blocks, simplify_region
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.rewriting.worklist import Worklist
from payload_ir.schema.traits import ConstantLike, is_dead

RegionSimplification = Literal["disabled", "normal", "aggressive"]

Strictness = Literal["any op", "existing and new ops", "existing ops"]
"""Which ops may be rewritten besides those given: any that an edit touches, those that patterns create, or none."""


class Outcome(NamedTuple):
    changed: bool
    converged: bool
    """False where a limit stopped the driver before it could tell that nothing more applies."""


@dataclass(frozen=True, kw_only=True)
class GreedyDriver:
    """An iteration visits every op, and again each that a rewrite touches; then it simplifies the regions.

    This is MLIR's `applyPatternsGreedily`. Patterns that would go on for ever raise DiagnosticError.
    """

    patterns: PatternSource
    folder: Folder | None = None
    top_down: bool = False
    region_simplification: RegionSimplification = "aggressive"
    pool_constants: bool = True
    max_iterations: int | None = 10
    max_rewrites: int | None = None
    """Of patterns, in one iteration."""

    def rewrite_inside(self, rewriter: Rewriter, root: Operation) -> Outcome:
        """Rewrites all that is inside `root`, but not `root` itself."""
        outcomes = [self._rewrite_region(rewriter, region) for region in root.regions]
        return Outcome(any(each.changed for each in outcomes), all(each.converged for each in outcomes))

    def rewrite_ops(
        self, rewriter: Rewriter, ops: Sequence[Operation], strictness: Strictness = "existing and new ops"
    ) -> Outcome:
        """Rewrites the given ops, last first, in one iteration that leaves constants and blocks where they are."""
        ops = [op for op in ops if not op.erased]
        if not ops:
            return Outcome(changed=False, converged=True)
        worklist = Worklist(_common_region(ops), None if strictness == "any op" else ops, strictness != "existing ops")
        self._load_models(ops)
        for op in ops:
            worklist.push(op)
        with rewriter.listening(worklist):
            changed = self._drain(rewriter, worklist)
        return Outcome(changed, converged=worklist.pop() is None)

    def _rewrite_region(self, rewriter: Rewriter, region: Region) -> Outcome:
        changed = False
        for _ in count() if self.max_iterations is None else range(self.max_iterations):
            if not self._iterate(rewriter, region):
                return Outcome(changed, converged=True)
            changed = True
        return Outcome(changed, converged=not changed)

    def _iterate(self, rewriter: Rewriter, region: Region) -> bool:
        with rewriter.listening(Worklist(region)) as worklist:
            self._seed(rewriter, region, worklist)
            # In an unreachable block an op can use its own result, which would send patterns round in circles.
            changed = erase_unreachable_blocks(rewriter, region)
            changed |= self._drain(rewriter, worklist)
        if self.region_simplification != "disabled":
            changed |= simplify_region(rewriter, region, merge_blocks=self.region_simplification == "aggressive")
        return changed

    def _seed(self, rewriter: Rewriter, region: Region, worklist: Worklist) -> None:
        pool = ConstantPool(rewriter, region)
        walk = Operation.walk if self.top_down else Operation.walk_post_order
        ops = [op for block in region.blocks for outer in block.ops for op in walk(outer)]
        self._load_models(ops)
        for op in ops:
            if self.pool_constants and isinstance(op, ConstantLike):
                pool.add(op)
            worklist.push(op)
        if self.top_down:
            worklist.reverse()

    def _load_models(self, ops: Sequence[Operation]) -> None:
        """One dialect's module may add patterns to another's ops, so all have to be loaded before any is tried."""
        for op in {type(op): op for op in ops}.values():
            self.patterns.all(op)
            if self.folder is not None:
                self.folder.folds.all(op)

    def _drain(self, rewriter: Rewriter, worklist: Worklist) -> bool:
        changed, rewrites, watchdog = False, 0, Watchdog(len(worklist))
        while rewrites != self.max_rewrites and (op := worklist.pop()) is not None:
            if self._erase_or_fold(rewriter, op):
                pattern = None
            elif pattern := apply_first(self.patterns.all(op), op, rewriter):
                rewrites += 1
            else:
                continue
            changed = True
            watchdog.rewrote(op, pattern, worklist.depth, worklist.new_ops)
            worklist.new_ops = 0
        return changed

    def _erase_or_fold(self, rewriter: Rewriter, op: Operation) -> bool:
        if is_dead(op):
            rewriter.erase(op)
            return True
        if self.folder is None:
            return False
        if (values := self.folder.replacements(rewriter, op)) is not None:
            rewriter.replace(op, values)
            return True
        return self.folder.update(rewriter, op)


def _common_region(ops: Sequence[Operation]) -> Region:
    for candidate in (ops[0], *ops[0].ancestors()):
        if candidate.block and (region := candidate.block.region) and all(map(region.contains, ops)):
            return region
    raise ValueError("the ops do not lie in one module")
