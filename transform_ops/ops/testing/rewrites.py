"""Test ops that change the payload, to exercise the tracking of handles."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import UNIT, StringAttr
from payload_ir.ir.graph import Operation, UnregisteredOp, Value, types_of
from payload_ir.rewriting.events import ReplacingOp
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Op, Terminator, attribute, flag, variadic_operand, variadic_result
from payload_ir.schema.kinds import STRING
from transform_ops.ops.testing.consumers import remark
from transform_ops.schema import Context, EachOp, OpHandle, TransformOp, consumes, reads
from transform_ops.schema.patterns import PatternsOp
from transform_ops.schema.signatures import FUNCTIONAL, TARGET_ONLY


class DummyPayload(Op, name="transform.test_dummy_payload_op", syntax=f"$inputs {FUNCTIONAL}"):
    """A payload op that does nothing, and is invalid with `fail_to_verify`."""

    inputs: Sequence[Value] = variadic_operand()
    fail_to_verify: bool = flag()
    outputs: Sequence[Value] = variadic_result()

    def verify(self) -> None:
        if self.fail_to_verify:
            raise self.error("fail_to_verify is set")


class ProduceInvalidIR(EachOp, name="transform.test_produce_invalid_ir", syntax=TARGET_ONLY):
    """Inserts an op that does not verify into each target."""

    target: OpHandle = reads()

    def apply_to(self, target: Operation, context: Context) -> None:
        if not target.regions or not target.regions[0].blocks:
            raise self.silenceable("expected a target with a body")
        context.rewriter.at_start(target.regions[0].entry).insert(DummyPayload(fail_to_verify=True))


class RemarkAndErase(
    TransformOp,
    name="transform.test_emit_remark_and_erase_operand",
    syntax="$target `,` $remark attr-dict `:` type($target)",
):
    """Emits a remark and erases the targets. With `fail_after_erase` it then fails silenceably."""

    target: OpHandle = consumes()
    remark: str = attribute(STRING)
    fail_after_erase: bool = flag()

    def apply(self, context: Context) -> None:
        remark(self, context, self.remark)
        for op in context[self.target]:
            self.check_outside(op)
            if any(result.is_used for result in op.results):
                raise self.silenceable("cannot erase an op that has uses").note("target op", op.location)
            if op is context.root or isinstance(op, Terminator):
                raise self.silenceable("cannot erase the root or a terminator").note("target op", op.location)
            if not op.erased:
                context.rewriter.erase(op)
        if self.fail_after_erase:
            raise self.silenceable("silenceable error")


class NotifyReplaced(
    TransformOp,
    name="transform.test_notify_payload_op_replaced",
    syntax=f"$original `,` $replacement {FUNCTIONAL}",
):
    """Announces replacements without making them."""

    original: OpHandle = reads()
    replacement: OpHandle = reads()

    def apply(self, context: Context) -> None:
        originals, replacements = context[self.original], context[self.replacement]
        if len(originals) != len(replacements):
            raise self.silenceable("expected same number of original and replacement payload operations")
        for old, new in zip(originals, replacements, strict=True):
            context.rewriter.announce(ReplacingOp(old, new.results, new))


class TrackedRewrite(
    TransformOp,
    name="transform.test_tracked_rewrite",
    syntax=f"$target {FUNCTIONAL}",
):
    """Erases the ops marked `erase_me`, replaces those marked `replace_me`, and counts what a loop would meet."""

    target: OpHandle = reads()

    def apply(self, context: Context) -> None:
        ops = context[self.target]
        met = len(ops[:1]) + sum("erase_me" not in op.attributes for op in ops[1:])
        for op in ops:
            if "erase_me" in op.attributes and not op.erased:
                context.rewriter.erase(op)
            elif "replace_me" in op.attributes and not op.erased:
                successor = op.like()
                successor.attributes = {"new_op": UNIT}
                context.rewriter.replace(op, successor)
        remark(self, context, f"{met} iterations")


_TEST_PATTERNS = PatternSet()


@_TEST_PATTERNS.of(Operation)
def _replace_with_new_op(op: Operation, rewriter: Rewriter) -> bool:
    name = op.attributes.get("replace_with_new_op")
    if isinstance(name, StringAttr) and op.name != "test.erase_op":
        rewriter.replace(op, UnregisteredOp.named(name.value, op.operands, types_of(op.results)))
    return op.erased


@_TEST_PATTERNS.of(UnregisteredOp)
def _erase_op(op: Operation, rewriter: Rewriter) -> bool:
    if op.name == "test.erase_op" and not any(result.is_used for result in op.results):
        rewriter.erase(op)
    return op.erased


class TestPatterns(PatternsOp, name="transform.apply_patterns.transform.test_patterns"):
    """Replaces each op marked `replace_with_new_op`, and erases each unused `test.erase_op`."""

    def patterns(self) -> PatternSet:
        return _TEST_PATTERNS
