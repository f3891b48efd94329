"""Test ops that produce handles, sound or deliberately not."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation, UnregisteredOp, Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import i32
from payload_ir.schema import attribute, flag
from payload_ir.schema.constraints import Exactly
from payload_ir.schema.kinds import ANY_ATTR, I32, I64
from transform_ops.schema import (
    Context,
    EachOp,
    MatchOp,
    OpHandle,
    Param,
    Produced,
    TransformOp,
    ValueHandle,
    produces,
    reads,
)
from transform_ops.schema.handles import Entity, OpHandleType, ParamType
from transform_ops.schema.signatures import FUNCTIONAL


class TestDialectOp(OpHandleType):
    mnemonic = "transform.test_dialect_op"

    def check(self, payload: Sequence[Entity], handle: Location) -> None:
        if any(isinstance(op, Operation) and op.dialect != "test" for op in payload):
            raise DiagnosticError("expected the payload operation to belong to the 'test' dialect", handle)


class TestDialectParam(ParamType):
    mnemonic = "transform.test_dialect_param"

    def check(self, payload: Sequence[Entity], handle: Location) -> None:
        if not all(isinstance(value, IntegerAttr) and value.type is i32 for value in payload):
            raise DiagnosticError("expected the parameter to be a i32 integer attribute", handle)


_TEST_PARAM = Exactly(TestDialectParam())


class SelfOrOperand(
    TransformOp, name="transform.test_produce_self_handle_or_forward_operand", syntax=f"($input^)? {FUNCTIONAL}"
):
    """Gives the first op of its operand or, without an operand, this op itself."""

    input: OpHandle | None = reads()
    output: OpHandle = produces()

    def apply(self, context: Context) -> None:
        context[self.output] = [self] if self.input is None else context[self.input][:1]


class _FromOps(TransformOp, syntax=f"$input {FUNCTIONAL}"):
    input: OpHandle = reads()


class CopyPayload(_FromOps, name="transform.test_copy_payload"):
    """Gives a new handle to the same ops."""

    output: OpHandle = produces()

    def apply(self, context: Context) -> None:
        context[self.output] = context[self.input]


class ReversePayload(_FromOps, name="transform.test_reverse_payload_ops"):
    """Gives the same ops in reverse order."""

    output: OpHandle = produces()

    def apply(self, context: Context) -> None:
        context[self.output] = reversed(context[self.input])


class OwnOperand(_FromOps, name="transform.test_produce_value_handle_to_self_operand"):
    """Gives a value handle to its own operand."""

    output: ValueHandle = produces()

    def apply(self, context: Context) -> None:
        context[self.output] = [self.input]


class _NumberedValue(EachOp, syntax=f"$input `,` $number {FUNCTIONAL}"):
    input: OpHandle = reads()
    number: int = attribute(I64)
    output: ValueHandle = produces()

    def pick(self, values: Sequence[Value], owner: str) -> Sequence[Produced]:
        if not 0 <= self.number < len(values):
            raise self.silenceable(f"{owner} #{self.number}")
        return [values[self.number]]


class NthResult(_NumberedValue, name="transform.test_produce_value_handle_to_result"):
    """Gives one result of each op."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return self.pick(target.results, "payload has no result")


class NthArgument(_NumberedValue, name="transform.test_produce_value_handle_to_argument_of_parent_block"):
    """Gives one argument of the block around each op."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return self.pick(target.block.arguments if target.block else (), "parent of the payload has no argument")


class _FromNothing(TransformOp, syntax="attr-dict `:` type($output)"):
    output: Value = produces()


class EmptyPayload(_FromNothing, name="transform.test_produce_empty_payload"):
    """Gives a handle that holds nothing."""

    def apply(self, context: Context) -> None:
        context[self.output] = []


class _Null(_FromNothing):
    def apply(self, context: Context) -> None:
        context[self.output] = [cast(Entity, None)]


class NullPayload(_Null, name="transform.test_produce_null_payload"):
    """Gives an op handle that holds a null, which is an error."""


class NullParam(_Null, name="transform.test_produce_null_param"):
    """Gives a parameter that holds a null, which is an error."""


class NullValue(_Null, name="transform.test_produce_null_value"):
    """Gives a value handle that holds a null, which is an error."""


class ProduceParam(
    TransformOp, name="transform.test_produce_param", syntax="`(` $attr `)` attr-dict `:` type($output)"
):
    """Gives a parameter that holds one attribute."""

    attr: Attribute = attribute(ANY_ATTR)
    output: Param = produces()

    def apply(self, context: Context) -> None:
        context[self.output] = [self.attr]


class AddToParam(TransformOp, name="transform.test_add_to_param", syntax="($param^ `,`)? $addendum attr-dict"):
    """Adds a number to each value of a parameter, or to 0 without one."""

    param: Param | None = reads(_TEST_PARAM)
    addendum: int = attribute(I32)
    output: Param = produces(_TEST_PARAM)

    def apply(self, context: Context) -> None:
        numbers = [0] if self.param is None else map(I32.decode, context[self.param])
        context[self.output] = [I32.encode(number + self.addendum) for number in numbers]


class CountTestOps(
    EachOp,
    MatchOp,
    name="transform.test_produce_param_with_number_of_test_ops",
    syntax="$input attr-dict `:` type($input)",
):
    """Counts the ops of the test dialect in each target."""

    input: OpHandle = reads()
    output: Param = produces(_TEST_PARAM)

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [I32.encode(sum(op.dialect == "test" for op in target.walk()))]


class ParamOrOperand(EachOp, _FromOps, name="transform.test_produce_transform_param_or_forward_operand"):
    """Gives each target and the number 42. Flags make either result the wrong kind, or the first one null."""

    first_result_is_param: bool = flag()
    first_result_is_null: bool = flag()
    second_result_is_handle: bool = flag()
    outputs: Sequence[Value] = produces()

    def result_names(self) -> Sequence[str]:
        return ["out", "param"][: len(self.results)]

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        first = IntegerAttr(0) if self.first_result_is_param else None if self.first_result_is_null else target
        return [first, target if self.second_result_is_handle else IntegerAttr(42)]


class _MakesOps(EachOp, _FromOps):
    """Inserts an op named "foo" before each target for each True in `pattern`, and gives those."""

    outputs: Sequence[OpHandle] = produces()

    def made(self, target: Operation, context: Context, *pattern: bool) -> Sequence[Produced]:
        return [
            context.rewriter.before(target).insert(UnregisteredOp.named("foo")) if make else None for make in pattern
        ]


class WrongNumberOfResults(_MakesOps, name="transform.test_wrong_number_of_results"):
    """Gives one op for each target, however many results it declares."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return self.made(target, context, True)


class WrongNumberOfMultiResults(_MakesOps, name="transform.test_wrong_number_of_multi_results"):
    """Gives a result for its first target only."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return self.made(target, context, True) if target is context[self.input][0] else []


class CorrectNumberOfMultiResults(_MakesOps, name="transform.test_correct_number_of_multi_results"):
    """Gives two new ops for each target."""

    def result_names(self) -> Sequence[str]:
        return ("result1", "result2")

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return self.made(target, context, True, True)


class MixedNullResults(_MakesOps, name="transform.test_mixed_null_and_non_null_results"):
    """Gives a null and a new op for each target."""

    def result_names(self) -> Sequence[str]:
        return ("null", "non_null")

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return self.made(target, context, False, True)
