"""Transforms of loops and conditionals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from payload_ir.dialects import affine, scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import Loop, attribute, flag
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.kinds import BOOLEAN, NON_NEGATIVE_I64, POSITIVE_I64, STRING
from payload_ir.transforms.building.control import replace_by_block
from payload_ir.transforms.loops.coalescing import coalesce
from payload_ir.transforms.loops.fusion import fuse_siblings
from payload_ir.transforms.loops.jamming.driver import unroll_and_jam
from payload_ir.transforms.loops.outlining import outline
from payload_ir.transforms.loops.parallel import forall_to_parallel, to_sequential
from payload_ir.transforms.loops.peeling import peel_first, peel_last
from payload_ir.transforms.loops.pipelining.driver import pipeline
from payload_ir.transforms.loops.promotion import promote_if_one_iteration
from payload_ir.transforms.loops.simplification import LOOP_SIMPLIFICATION
from payload_ir.transforms.loops.subsets import hoist_invariant_subsets
from payload_ir.transforms.loops.unrolling import unroll
from transform_ops.schema import (
    Context,
    EachOp,
    OpHandle,
    Produced,
    Silenceable,
    TransformOp,
    consumes,
    produces,
    reads,
)
from transform_ops.schema.handles import handle_to
from transform_ops.schema.patterns import PatternsOp
from transform_ops.schema.signatures import FUNCTIONAL, TARGET_ONLY

_Parallel = TypeVar("_Parallel", scf.Forall, scf.Parallel)


class ForLoopCanonicalization(PatternsOp, name="transform.apply_patterns.scf.for_loop_canonicalization"):
    """Simplifies `affine.min` and `affine.max` with loop bounds, and reads the sizes of carried tensors from inits."""

    def patterns(self) -> PatternSet:
        return LOOP_SIMPLIFICATION


class Unroll(EachOp, name="transform.loop.unroll", syntax=TARGET_ONLY):
    """Unrolls each `scf.for` or `affine.for`, so that one iteration does the work of `factor` iterations."""

    target: OpHandle = consumes()
    factor: int = attribute(POSITIVE_I64)

    failure = "failed to unroll"

    def apply_to(self, target: Operation, context: Context) -> None:
        if not isinstance(target, scf.For | affine.For):
            raise self.silenceable(f"failed to unroll, incorrect type of payload: {_not_a_for(target)}").note(
                "target payload op", target.location
            )
        unroll(context.rewriter, target, self.factor)


class UnrollAndJam(EachOp, name="transform.loop.unroll_and_jam", syntax=TARGET_ONLY):
    """Unrolls each `scf.for` or `affine.for` by `factor`, and runs the copies of each inner loop as one loop."""

    target: OpHandle = consumes()
    factor: int = attribute(POSITIVE_I64)

    failure = "failed to unroll and jam"

    def apply_to(self, target: Operation, context: Context) -> None:
        if not isinstance(target, scf.For | affine.For):
            raise Refusal(_not_a_for(target), target.location)
        unroll_and_jam(context.rewriter, target, self.factor)


class Pipeline(EachOp, name="transform.loop.pipeline", syntax=f"$target {FUNCTIONAL}"):
    """Overlaps the iterations of each loop, so that values are read some iterations before they are used.

    A `vector.transfer_read` takes `read_latency` cycles, and any other op one. An iteration starts every
    `iteration_interval` cycles.
    """

    target: OpHandle = consumes(handle_to("scf.for"))
    iteration_interval: int = attribute(POSITIVE_I64, default=1)
    read_latency: int = attribute(NON_NEGATIVE_I64, default=10)
    transformed: OpHandle = produces()

    failure = "failed to pipeline"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [pipeline(context.rewriter, self.expect(target, scf.For), self.iteration_interval, self.read_latency)]


def _not_a_for(target: Operation) -> str:
    return f"'{target.name}' is neither an scf.for nor an affine.for"


class Peel(EachOp, name="transform.loop.peel", syntax=f"$target {FUNCTIONAL}"):
    """Splits off the last, partial iteration of each loop, or with `peel_front` the first.

    A loop whose step divides its range is a failure whatever `fail_if_already_divisible` says, as it is in MLIR.
    """

    target: OpHandle = consumes(handle_to("scf.for"))
    peel_front: bool = attribute(BOOLEAN, default=False)
    fail_if_already_divisible: bool = attribute(BOOLEAN, default=False)
    peeled_loop: OpHandle = produces(hint="peeled_loop")
    remainder_loop: OpHandle = produces(hint="remainder_loop")

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        peel = peel_first if self.peel_front else peel_last
        return [target, peel(context.rewriter, self.expect(target, scf.For))]

    def explain(self, refusal: Refusal) -> Silenceable:
        failure = super().explain(refusal)
        which, reason = "first" if self.peel_front else "last", refusal.diagnostics[0].message
        failure.diagnostics[0].message = f"failed to peel the {which} iteration: {reason}"
        return failure


class Outline(EachOp, name="transform.loop.outline", syntax=f"$target {FUNCTIONAL}"):
    """Moves each loop into a new function, and calls that."""

    target: OpHandle = consumes()
    func_name: str = attribute(STRING)
    function: OpHandle = produces(hint="function")
    call: OpHandle = produces(hint="call")

    failure = "failed to outline"
    target_note = "target op"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return outline(context.rewriter, target, self.func_name)


class Coalesce(EachOp, name="transform.loop.coalesce", syntax=f"$target {FUNCTIONAL}"):
    """Merges the perfectly nested loops of each target into one loop."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    failure = "failed to coalesce"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, scf.For | affine.For):
            raise Refusal(_not_a_for(target), target.location)
        coalesce(context.rewriter, target)
        return [target]


class PromoteIfOneIteration(EachOp, name="transform.loop.promote_if_one_iteration", syntax=TARGET_ONLY):
    """Replaces each loop that runs exactly once by its body."""

    target: OpHandle = consumes()

    def apply_to(self, target: Operation, context: Context) -> None:
        promote_if_one_iteration(context.rewriter, self.expect(target, Loop))


class HoistLoopInvariantSubsets(EachOp, name="transform.loop.hoist_loop_invariant_subsets", syntax=TARGET_ONLY):
    """Moves out of each loop the extraction and insertion of a slice that is the same in every iteration."""

    target: OpHandle = reads()

    def apply_to(self, target: Operation, context: Context) -> None:
        if isinstance(loop := self.expect(target, Loop), CountingLoop):
            hoist_invariant_subsets(context.rewriter, loop)


class _Conversion(TransformOp, syntax=f"$target {FUNCTIONAL}"):
    target: OpHandle = consumes()
    transformed: Sequence[OpHandle] = produces()

    usually_one = ("transformed",)

    failure = "failed to convert the loop"

    def _only_loop(self, context: Context, kind: type[_Parallel]) -> _Parallel:
        ops = context[self.target]
        if len(ops) != 1:
            raise self.silenceable(f"expected a single payload op, but got {len(ops)}")
        if not isinstance(ops[0], kind):
            raise self.silenceable(f"expected the payload to be {kind.name}").note("payload op", ops[0].location)
        return ops[0]

    def _make_sequential(self, context: Context, loop: scf.Forall | scf.Parallel) -> None:
        if len(self.results) != len(loop.bounds):
            raise self.silenceable(
                f"op expects as many results ({len(self.results)}) "
                f"as payload has induction variables ({len(loop.bounds)})"
            ).note("payload op", loop.location)
        self.set_results(context, ([each] for each in to_sequential(context.rewriter, loop)))


class ForallToFor(_Conversion, name="transform.loop.forall_to_for"):
    """Replaces one `scf.forall` on buffers by a nest of `scf.for`, with a result for each."""

    def apply(self, context: Context) -> None:
        self._make_sequential(context, self._only_loop(context, scf.Forall))


class ParallelToFor(_Conversion, name="transform.loop.parallel_for_to_nested_fors"):
    """Replaces one `scf.parallel` without reductions by a nest of `scf.for`. Gives the outermost, or each of them."""

    def apply(self, context: Context) -> None:
        loop = self._only_loop(context, scf.Parallel)
        if len(self.results) == 1:
            self.set_results(context, [to_sequential(context.rewriter, loop)[:1]])
        else:
            self._make_sequential(context, loop)


class ForallToParallel(_Conversion, name="transform.loop.forall_to_parallel"):
    """Replaces one `scf.forall` on buffers by an `scf.parallel`."""

    def apply(self, context: Context) -> None:
        loop = self._only_loop(context, scf.Forall)
        if len(self.results) != 1:
            raise self.silenceable(f"op expects one result, given {len(self.results)}").note(
                "payload op", loop.location
            )
        self.set_results(context, [[forall_to_parallel(context.rewriter, loop)]])


class FuseSibling(TransformOp, name="transform.loop.fuse_sibling", syntax=f"$target `into` $source {FUNCTIONAL}"):
    """Merges one loop into another with the same bounds, if the order of their iterations does not matter."""

    target: OpHandle = consumes()
    source: OpHandle = consumes()
    fused_loop: OpHandle = produces()

    def apply(self, context: Context) -> None:
        targets, sources = context[self.target], context[self.source]
        if len(targets) != 1 or len(sources) != 1:
            raise self.definite(
                f"requires exactly one target handle (got {len(targets)}) "
                f"and exactly one source handle (got {len(sources)})"
            )
        context[self.fused_loop] = [fuse_siblings(context.rewriter, targets[0], sources[0])]

    def explain(self, refusal: Refusal) -> Silenceable:
        """Unlike most failures, MLIR reports this one at the payload."""
        return Silenceable.of(refusal.diagnostics).advise(f"the fusion was asked for at {self.location}")


class TakeAssumedBranch(
    EachOp,
    name="transform.scf.take_assumed_branch",
    syntax=f"$target (`take_else_branch` $take_else_branch^)? {FUNCTIONAL}",
):
    """Replaces each `scf.if` by one of its branches. The script must be sure that the other is not needed."""

    target: OpHandle = reads()
    take_else_branch: bool = flag()

    reports_lost_handles = False

    def apply_to(self, target: Operation, context: Context) -> None:
        conditional = self.expect(target, scf.If)
        branch = conditional.else_block if self.take_else_branch else conditional.then_block
        if branch is None:
            raise self.definite("requires an scf.if op with a single-block `else` region").note(
                "target payload op", target.location
            )
        replace_by_block(context.rewriter, conditional, branch)
