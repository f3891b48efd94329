"""Taking apart and putting together structs, arrays and vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects.llvm.types import AGGREGATE, COMPATIBLE, VECTOR, member_at
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType
from payload_ir.schema import Pure, attribute, operand, result_of
from payload_ir.schema.constraints import SIGNLESS_INTEGER, SameType, element_of
from payload_ir.schema.kinds import DENSE_I32S, DENSE_I64S
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_VECTOR, _AGGREGATE = SameType(VECTOR), SameType(AGGREGATE)


def _member(op: Operation, container: Value, position: Sequence[int]) -> Type:
    if not position or (member := member_at(container.type, position)) is None:
        raise op.error(f"position out of bounds: {list(position)} in '{container.type}'")
    return member


class _EndsInSpace(CustomSyntax):
    """mlir-opt prints a space where it leaves out a type that follows from the rest."""

    def print(self, printer: Printer) -> str:
        return f"{super().print(printer)} "


class ExtractValue(
    Pure, _EndsInSpace, name="llvm.extractvalue", syntax="$container `` $position attr-dict `:` type($container)"
):
    container: Value = operand(AGGREGATE)
    position: Sequence[int] = attribute(DENSE_I64S)
    result: Value = result_of(COMPATIBLE)

    def infer_result_types(self) -> Sequence[Type]:
        return [_member(self, self.container, self.position)]

    def verify(self) -> None:
        if self.result.type is not _member(self, self.container, self.position):
            raise self.error(f"type mismatch: the member is no '{self.result.type}'")


class InsertValue(
    Pure,
    _EndsInSpace,
    name="llvm.insertvalue",
    syntax="$value `,` $container `` $position attr-dict `:` type($container)",
):
    container: Value = operand(_AGGREGATE)
    value: Value = operand(COMPATIBLE)
    position: Sequence[int] = attribute(DENSE_I64S)
    result: Value = result_of(_AGGREGATE)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        op = super().read(reader)
        if (member := member_at(op.result.type, op.position)) is None:
            raise reader.op_error("position out of bounds")
        reader.check_type(op.value, member)
        return op

    def verify(self) -> None:
        if self.value.type is not _member(self, self.container, self.position):
            raise self.error(f"type mismatch: cannot insert '{self.value.type}' into '{self.container.type}'")


_LANE = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"


class ExtractElement(Pure, name="llvm.extractelement", syntax=_LANE):
    vector: Value = operand(VECTOR)
    position: Value = operand(SIGNLESS_INTEGER)
    result: Value = result_of(element_of("vector"))


class InsertElement(Pure, name="llvm.insertelement", syntax=f"$value `,` {_LANE}"):
    vector: Value = operand(_VECTOR)
    value: Value = operand(element_of("vector"))
    position: Value = operand(SIGNLESS_INTEGER)
    result: Value = result_of(_VECTOR)


class ShuffleVector(
    Pure, _EndsInSpace, name="llvm.shufflevector", syntax="$first `,` $second $mask attr-dict `:` type($first)"
):
    """-1 in the mask gives a poison lane."""

    first: Value = operand(_VECTOR)
    second: Value = operand(_VECTOR)
    mask: Sequence[int] = attribute(DENSE_I32S)
    result: Value = result_of(VECTOR)

    def infer_result_types(self) -> Sequence[Type]:
        if not isinstance(self.first.type, VectorType) or not self.mask:
            raise self.error("expected vectors, and a mask that is not empty")
        return [self.first.type.with_shape([len(self.mask)])]

    def verify(self) -> None:
        lanes = 2 * self.first.type_as(VectorType).shape[0]
        if not all(-1 <= lane < lanes for lane in self.mask) or [self.result.type] != self.infer_result_types():
            raise self.error(f"expected a mask with one of the {lanes} lanes for each lane of the result")
