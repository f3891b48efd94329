"""Ops that make handles out of handles without looking into the payload."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.schema import attribute, flag
from payload_ir.schema.constraints import SameType
from payload_ir.schema.kinds import BOOLEAN, I64
from transform_ops.schema import Context, MatchOp, OpHandle, Related, Relation, TransformOp, produces, reads
from transform_ops.schema.handles import same_kind
from transform_ops.schema.op import ANY_HANDLE
from transform_ops.schema.signatures import FUNCTIONAL

_MERGED = SameType(ANY_HANDLE)

_MOST_REPLICAS = 2**22


class Cast(TransformOp, name="transform.cast", syntax="$input attr-dict `:` type($input) `to` type($output)"):
    """Gives the same ops under another handle type, which must allow them."""

    input: OpHandle = reads()
    output: OpHandle = produces()

    def relations(self) -> Iterable[Related]:
        return [(self.output, Relation.SAME, self.input)]

    def apply(self, context: Context) -> None:
        context[self.output] = context[self.input]


class MergeHandles(
    MatchOp,
    name="transform.merge_handles",
    syntax="(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($merged)",
):
    """Joins the payloads of several handles into one handle, in order."""

    handles: Sequence[Value] = reads(_MERGED)
    deduplicate: bool = flag()
    merged: Value = produces(_MERGED)

    is_query = True

    @property
    def allows_repeated_handles(self) -> bool:
        return True

    def relations(self) -> Iterable[Related]:
        return [(handle, Relation.SUBSET, self.merged) for handle in self.handles]

    def infer_result_types(self) -> Sequence[Type]:
        return types_of(self.handles[:1])

    def apply(self, context: Context) -> None:
        entities = [entity for handle in self.handles for entity in context[handle]]
        context[self.merged] = dict.fromkeys(entities) if self.deduplicate else entities

    def verify(self) -> None:
        if not self.handles:
            raise self.error("expected 1 or more operands, but found 0")


class SplitHandle(TransformOp, name="transform.split_handle", syntax=f"$handle {FUNCTIONAL}"):
    """Gives one handle for each item of the payload. Extra items go to `overflow_result`, if that is given."""

    handle: Value = reads()
    pass_through_empty_handle: bool = attribute(BOOLEAN, default=True)
    fail_on_payload_too_small: bool = attribute(BOOLEAN, default=True)
    overflow_result: int | None = attribute(I64, default=None)
    parts: Sequence[Value] = produces()

    def relations(self) -> Iterable[Related]:
        return [(part, Relation.SUBSET, self.handle) for part in self.parts]

    def apply(self, context: Context) -> None:
        payload, count = context[self.handle], len(self.parts)
        may_be_short = not self.fail_on_payload_too_small or (self.pass_through_empty_handle and not payload)
        if (len(payload) > count and self.overflow_result is None) or (len(payload) < count and not may_be_short):
            raise self.silenceable(f"expected to contain {count} payloads but it contains {len(payload)} payloads")
        parts = [list(payload[position : position + 1]) for position in range(count)]
        if self.overflow_result is not None:
            parts[self.overflow_result] += payload[count:]
        self.set_results(context, parts)

    def verify(self) -> None:
        if self.overflow_result is not None and not 0 <= self.overflow_result < len(self.parts):
            raise self.error("overflow_result is not a valid result index")
        if not all(same_kind(self.handle.type, part.type) for part in self.parts):
            raise self.error("expects result types to implement the same transform interface as the operand type")


class Replicate(
    TransformOp,
    name="transform.replicate",
    syntax="`num` `(` $pattern `)` $handles attr-dict `:` type($pattern) `,` type($handles)",
):
    """Repeats the payload of each handle once for each op of `pattern`."""

    pattern: OpHandle = reads()
    handles: Sequence[Value] = reads()
    replicated: Sequence[Value] = produces()

    is_query = True

    def relations(self) -> Iterable[Related]:
        return [(new, Relation.SAME, old) for new, old in zip(self.replicated, self.handles, strict=True)]

    def infer_result_types(self) -> Sequence[Type]:
        return types_of(self.handles)

    def apply(self, context: Context) -> None:
        times = len(context[self.pattern])
        if (size := times * sum(len(context[handle]) for handle in self.handles)) > _MOST_REPLICAS:
            raise self.definite(f"the results would have {size} entries, and the limit is {_MOST_REPLICAS}")
        self.set_results(context, [list(context[handle]) * times for handle in self.handles])

    def verify(self) -> None:
        if types_of(self.handles) != types_of(self.replicated):
            raise self.error("failed to verify that all of {handles, replicated} have same type")
