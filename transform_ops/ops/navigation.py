"""Ops that lead from one handle to another along the structure of the payload."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import IsolatedFromAbove, attribute, flag
from payload_ir.schema.kinds import I64, POSITIVE_I64, STRING
from transform_ops.schema import (
    Context,
    MatchOp,
    OpHandle,
    Related,
    Relation,
    Silenceable,
    TransformOp,
    ValueHandle,
    produces,
    reads,
)
from transform_ops.schema.handles import brief
from transform_ops.schema.positions import POSITIONS_SYNTAX, PicksPositions
from transform_ops.schema.signatures import FUNCTIONAL


class Select(
    TransformOp,
    name="transform.select",
    syntax=f"$op_name `in` $target {FUNCTIONAL}",
):
    """Keeps the ops that have the given name."""

    target: OpHandle = reads()
    op_name: str = attribute(STRING)
    selected: OpHandle = produces()

    is_query = True

    def relations(self) -> Iterable[Related]:
        return [(self.selected, Relation.SUBSET, self.target)]

    def payload_op_names(self) -> Iterable[str]:
        return [self.op_name]

    def apply(self, context: Context) -> None:
        context[self.selected] = [op for op in context[self.target] if op.name == self.op_name]


class GetParentOp(MatchOp, name="transform.get_parent_op", syntax=f"$target {FUNCTIONAL}"):
    """Gives the nth ancestor of each op, counting only those that meet the conditions."""

    target: OpHandle = reads()
    isolated_from_above: bool = flag()
    allow_empty_results: bool = flag()
    op_name: str | None = attribute(STRING, default=None)
    deduplicate: bool = flag()
    nth_parent: int = attribute(POSITIVE_I64, default=1)
    found: OpHandle = produces()

    is_query = True

    def relations(self) -> Iterable[Related]:
        return [(self.target, Relation.NESTED, self.found)]

    def payload_op_names(self) -> Iterable[str]:
        return filter(None, [self.op_name])

    def apply(self, context: Context) -> None:
        parents = []
        for op in context[self.target]:
            parent = next(islice(filter(self._qualifies, op.ancestors()), self.nth_parent - 1, None), None)
            if parent is not None:
                parents.append(parent)
            elif self.allow_empty_results:
                break
            else:
                raise self.silenceable("could not find a parent op that matches all requirements").note(
                    "target op", op.location
                )
        context[self.found] = dict.fromkeys(parents) if self.deduplicate else parents

    def _qualifies(self, op: Operation) -> bool:
        return self.op_name in (None, op.name) and (isinstance(op, IsolatedFromAbove) or not self.isolated_from_above)


class GetDefiningOp(MatchOp, name="transform.get_defining_op", syntax=f"$target {FUNCTIONAL}"):
    """Gives the op that defines each value."""

    target: ValueHandle = reads()
    producers: OpHandle = produces()

    is_query = True

    def relations(self) -> Iterable[Related]:
        return [(self.target, Relation.SAME, self.producers)]

    def apply(self, context: Context) -> None:
        values = context[self.target]
        if argument := next((value for value in values if value.producer is None), None):
            raise self.silenceable("cannot get defining op of block argument").note("target value", argument.location)
        context[self.producers] = filter(None, (value.producer for value in values))


class GetProducerOfOperand(
    MatchOp, name="transform.get_producer_of_operand", syntax=f"$target `[` $operand_number `]` {FUNCTIONAL}"
):
    """Gives, for each op, the op that defines one of its operands."""

    target: OpHandle = reads()
    operand_number: int = attribute(I64)
    producers: OpHandle = produces()

    is_query = True

    def apply(self, context: Context) -> None:
        context[self.producers] = map(self._producer_for, context[self.target])

    def _producer_for(self, op: Operation) -> Operation:
        number = self.operand_number
        if 0 <= number < len(op.operands) and (producer := op.operands[number].producer):
            return producer
        raise self.silenceable(f"could not find a producer for operand number: {number} of {brief(op)}").note(
            "target op", op.location
        )


class GetConsumersOfResult(
    TransformOp, name="transform.get_consumers_of_result", syntax=f"$target `[` $result_number `]` {FUNCTIONAL}"
):
    """Gives the users of one result of one op: once for each use, and the latest first."""

    target: OpHandle = reads()
    result_number: int = attribute(I64)
    consumers: OpHandle = produces()

    is_query = True

    def apply(self, context: Context) -> None:
        ops = context[self.target]
        if len(ops) > 1:
            raise self.definite("handle must be mapped to exactly one payload op")
        for op in ops:
            if not 0 <= self.result_number < len(op.results):
                raise self.definite("result number overflow")
            context[self.consumers] = [use.op for use in reversed(op.results[self.result_number].uses)]


class _GetValues(PicksPositions, syntax=f"$target {POSITIONS_SYNTAX} {FUNCTIONAL}"):
    target: OpHandle = reads()
    values: ValueHandle = produces()

    is_query = True

    def candidates(self, op: Operation) -> Sequence[Value]:
        raise NotImplementedError

    def apply(self, context: Context) -> None:
        picked: list[Value] = []
        for op in context[self.target]:
            candidates = self.candidates(op)
            try:
                picked += [candidates[position] for position in self.positions_among(len(candidates))]
            except Silenceable as failure:
                raise failure.note("while considering positions of this payload operation", op.location) from None
        context[self.values] = picked


class GetOperand(_GetValues, MatchOp, name="transform.get_operand"):
    """Gives the listed operands of each op."""

    def candidates(self, op: Operation) -> Sequence[Value]:
        return op.operands


class GetResult(_GetValues, name="transform.get_result"):
    """Gives the listed results of each op."""

    def relations(self) -> Iterable[Related]:
        return [(self.values, Relation.SAME, self.target)]

    def candidates(self, op: Operation) -> Sequence[Value]:
        return op.results
