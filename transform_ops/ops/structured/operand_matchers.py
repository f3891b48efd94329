"""The predicates inside `transform.match.structured` that look at operands and results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from payload_ir.dialects import linalg
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, IntegerType, element_type
from payload_ir.schema import attribute, flag
from payload_ir.schema.constraints import instance_of
from payload_ir.schema.kinds import I64
from transform_ops.ops.structured.matchers import PICKING_SYNTAX, PickingPredicate, Predicate, numbers
from transform_ops.schema import Context, MatchOp, Param, Payload, ValueHandle, produces, reads
from transform_ops.schema.handles import AffineMapParam, Entity, OpHandleType, ValueHandleType
from transform_ops.schema.signatures import FUNCTIONAL, WITH_OPTIONAL_RESULT


class _Operands(PickingPredicate, syntax=PICKING_SYNTAX):
    """Checks the maps of some operands. By the type of its result, it gives them, their producers or their maps."""

    permutation: bool = flag()
    projected_permutation: bool = flag()
    result: Value | None = produces(
        instance_of("an op handle, a value handle or an affine map", OpHandleType, ValueHandleType, AffineMapParam)
    )

    signature = WITH_OPTIONAL_RESULT
    noun: ClassVar[str]

    def group(self, op: linalg.Structured) -> range:
        """The positions of the operands to pick from."""
        raise NotImplementedError

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        group = self.group(op)
        return [[self._capture(op, group[number], number) for number in self.positions_in(op, len(group))]]

    def _capture(self, op: linalg.Structured, position: int, number: int) -> Entity:
        operand, map = op.operands[position], op.indexing_maps[position]
        if self.permutation and not map.is_permutation:
            raise self.silenceable(f"the indexing map for {self.noun} #{number} is not a permutation")
        if self.projected_permutation and not map.is_projected_permutation:
            raise self.silenceable(f"the indexing map for {self.noun} #{number} is not a projected permutation")
        if self.result is None or isinstance(self.result.type, ValueHandleType):
            return operand
        if isinstance(self.result.type, AffineMapParam):
            return map
        if operand.producer is None:
            raise self.silenceable(f"{self.noun} #{number} is not produced by an operation")
        return operand.producer

    def verify(self) -> None:
        if self.permutation and self.projected_permutation:
            raise self.error('"permutation" and "projected_permutation" are mutually exclusive')
        if len(self.listed) > 1 and self.result is not None:
            raise self.error("cannot bind multiple inputs/inits to the same value")


class Input(_Operands, name="transform.match.structured.input"):
    """Checks the indexing maps of some inputs. Its result type picks what it gives: value, producer or map."""

    noun = "input"
    subject = "DPS inputs"

    def group(self, op: linalg.Structured) -> range:
        return range(len(op.inputs))


class Init(_Operands, name="transform.match.structured.init"):
    """Checks the indexing maps of some inits. Its result type picks what it gives: value, producer or map."""

    noun = "output(init)"
    subject = "DPS inits (outputs)"

    def group(self, op: linalg.Structured) -> range:
        return op.init_positions


class NumInputs(Predicate, name="transform.match.structured.num_inputs", syntax=f"$target {FUNCTIONAL}"):
    """Gives the number of inputs."""

    count: Param = produces()

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        return [numbers([len(op.inputs)])]


class NumInits(Predicate, name="transform.match.structured.num_inits", syntax=f"$target {FUNCTIONAL}"):
    """Gives the number of inits."""

    count: Param = produces()

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        return [numbers([len(op.inits)])]


class Result(
    Predicate,
    name="transform.match.structured.result",
    syntax=f"$target `[` $position `]` (`any` $any^)? (`single` $single^)? {FUNCTIONAL}",
):
    """Gives one result or, with `any` or `single`, an op that uses it."""

    position: int = attribute(I64)
    any: bool = flag()
    single: bool = flag()
    result: Value = produces(instance_of("an op handle or a value handle", OpHandleType, ValueHandleType))

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        if not -len(op.results) <= self.position < len(op.results):
            raise self.silenceable(
                f"position {self.position} overflows the number of results(ints) of the payload operation"
            )
        value = op.results[self.position]
        if not (self.any or self.single):
            return [[value]]
        if not value.is_used:
            raise self.silenceable(f"no users of the result #{self.position}")
        if self.single and not value.has_one_use:
            raise self.silenceable("more than one result user with single user requested")
        return [value.users[-1:]]

    def verify(self) -> None:
        if (self.any or self.single) != isinstance(self.result.type, OpHandleType):
            raise self.error("expects either the any/single keyword or the type value handle result type")
        if self.any and self.single:
            raise self.error("'any' and 'single' are mutually exclusive")


class ElementalBitwidth(MatchOp, name="transform.match.structured.elemental_bitwidth", syntax=f"$target {FUNCTIONAL}"):
    """Gives the width of a number, or of the numbers in a tensor, buffer or vector."""

    target: ValueHandle = reads()
    width: Param = produces()

    def apply(self, context: Context) -> None:
        values = context[self.target]
        if len(values) != 1:
            raise self.definite("SingleValueMatchOpTrait requires the value handle to point to a single payload value")
        element = element_type(values[0].type)
        if not isinstance(element, IntegerType | FloatType):
            raise self.silenceable(f"unsupported type for bitwidth extraction: '{values[0].type}'")
        context[self.width] = numbers([element.width])
