"""Ops that apply rewrite patterns and the standard cleanups inside their targets."""

from __future__ import annotations

from payload_ir.ir.graph import Operation, Region
from payload_ir.rewriting.greedy import GreedyDriver
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import GraphRegions, IsolatedFromAbove, Loop, NoTerminator, attribute, flag, region
from payload_ir.schema.kinds import I64
from payload_ir.transforms.canonicalization.tables import CANONICALIZATION, FOLDER
from payload_ir.transforms.cleanup.cse import eliminate_common_subexpressions
from payload_ir.transforms.cleanup.dce import eliminate_dead_code
from payload_ir.transforms.cleanup.licm import hoist_loop_invariants
from transform_ops.schema import Context, EachOp, OpHandle, TransformOp, reads
from transform_ops.schema.patterns import PatternsOp

_MAX_CSE_ROUNDS = 50


class ApplyPatterns(
    TransformOp,
    GraphRegions,
    NoTerminator,
    name="transform.apply_patterns",
    syntax="`to` $target $body attr-dict `:` type($target)",
):
    """Folds and rewrites all inside each target, with the listed patterns, until nothing changes."""

    target: OpHandle = reads()
    apply_cse: bool = flag()
    max_iterations: int = attribute(I64, default=-1)
    max_num_rewrites: int = attribute(I64, default=-1)
    body: Region = region("at most one")

    def apply(self, context: Context) -> None:
        # Each rewrite is sound by itself, so those made before a limit was reached stay.
        converged = [self._rewrite(target, context) for target in context[self.target] if not target.erased]
        if not all(converged):
            raise self.silenceable("greedy pattern application failed").advise(
                "the patterns still applied at the limit: raise max_iterations or max_num_rewrites"
            )

    def _rewrite(self, target: Operation, context: Context) -> bool:
        """Whether it reached a fixed point."""
        self.check_outside(target)
        driver = GreedyDriver(
            patterns=PatternSet(*(op.patterns() for op in self.body.walk() if isinstance(op, PatternsOp))),
            folder=FOLDER,
            max_iterations=None if self.max_iterations < 0 else self.max_iterations,
            max_rewrites=None if self.max_num_rewrites < 0 else self.max_num_rewrites,
        )
        for _ in range(_MAX_CSE_ROUNDS):
            if isinstance(target, IsolatedFromAbove):
                outcome = driver.rewrite_inside(context.rewriter, target)
            else:
                outcome = driver.rewrite_ops(context.rewriter, target.walk_post_order()[:-1], "any op")
            if not (outcome.converged and self.apply_cse and eliminate_common_subexpressions(context.rewriter, target)):
                return outcome.converged
        raise self.definite("fixpoint iteration did not converge")

    def verify(self) -> None:
        for op in self.body.entry.ops if self.body.blocks else ():
            if not isinstance(op, PatternsOp):
                raise self.error("expected children ops to implement PatternDescriptorOpInterface").note(
                    "op without interface", op.location
                )


class CanonicalizationPatterns(PatternsOp, name="transform.apply_patterns.canonicalization"):
    """The patterns of the `canonicalize` pass, for every dialect."""

    def patterns(self) -> PatternSet:
        return CANONICALIZATION


class _Cleanup(EachOp, syntax="`to` $target attr-dict `:` type($target)"):
    target: OpHandle = reads()


class ApplyCse(_Cleanup, name="transform.apply_cse"):
    """Merges ops that compute the same thing."""

    def apply_to(self, target: Operation, context: Context) -> None:
        self.check_outside(target)
        eliminate_common_subexpressions(context.rewriter, target)


class ApplyDce(_Cleanup, name="transform.apply_dce"):
    """Erases the ops inside each target that have no effects and whose results are unused."""

    def apply_to(self, target: Operation, context: Context) -> None:
        self.check_outside(target)
        eliminate_dead_code(context.rewriter, target)


class ApplyLicm(_Cleanup, name="transform.apply_licm"):
    """Moves out of each loop the pure ops that compute the same in every iteration."""

    def apply_to(self, target: Operation, context: Context) -> None:
        hoist_loop_invariants(context.rewriter, self.expect(target, Loop))
