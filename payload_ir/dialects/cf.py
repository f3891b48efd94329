"""The cf dialect: unstructured control flow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from payload_ir.ir.attributes import wrap_integer
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Block, Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import IntegerType, VectorType
from payload_ir.schema import (
    OUTPUT,
    WRITE,
    Branch,
    Effect,
    Op,
    Pure,
    attribute,
    operand,
    successor,
    variadic_operand,
    variadic_successor,
)
from payload_ir.schema.constraints import BOOL, INTEGER
from payload_ir.schema.kinds import DENSE_I32S, STRING, attr_of
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class Jump(NamedTuple):
    """Where a branch goes, and what it passes."""

    target: Block
    values: tuple[Value, ...]

    @classmethod
    def of(cls, branch: Branch, successor: int) -> Jump:
        return cls(branch.successors[successor], branch.passed(successor))

    @classmethod
    def read(cls, reader: Reader) -> Jump:
        target, values = reader.successor(), []
        if reader.accept("("):
            values = reader.typed_operands()
            reader.expect(")")
        return cls(target, tuple(values))

    def print(self, printer: Printer) -> str:
        return printer.successor(self.target) + (f"({printer.typed_values(self.values)})" if self.values else "")


class Assert(Op, name="cf.assert", syntax="$condition `,` $message attr-dict"):
    condition: Value = operand(BOOL)
    message: str = attribute(STRING, key="msg")

    def effects(self) -> Sequence[Effect]:
        return [Effect.on(OUTPUT, WRITE)]


class UnconditionalBranch(Branch, Pure, syntax="$target (`(` $values^ `:` type($values) `)`)? attr-dict"):
    target: Block = successor()
    values: Sequence[Value] = variadic_operand()

    def passed_positions(self, successor: int) -> range:
        return range(len(self.operands))

    def fields_passing(self, successor: int, values: Sequence[Value]) -> dict[str, Any]:
        return {"values": values}


class ConditionalBranch(
    Branch,
    Pure,
    syntax="""$condition (`weights` `(` $branch_weights^ `)`)? `,`
        $if_true (`(` $true_values^ `:` type($true_values) `)`)? `,`
        $if_false (`(` $false_values^ `:` type($false_values) `)`)? attr-dict""",
):
    condition: Value = operand(BOOL)
    true_values: Sequence[Value] = variadic_operand()
    false_values: Sequence[Value] = variadic_operand()
    branch_weights: Sequence[int] | None = attribute(DENSE_I32S, default=None)
    if_true: Block = successor()
    if_false: Block = successor()

    def passed_positions(self, successor: int) -> range:
        return self.positions_of("false_values" if successor else "true_values")

    def fields_passing(self, successor: int, values: Sequence[Value]) -> dict[str, Any]:
        return {"false_values" if successor else "true_values": values}

    def verify(self) -> None:
        weights = self.branch_weights
        if weights and len(weights) != 2:
            message = f"expects number of branch weights to match number of successors: {len(weights)} vs 2"
            raise DiagnosticError(message, self.location)
        if weights and not any(weights):
            raise DiagnosticError("branch weights cannot all be zero", self.location)


class MultiwayBranch(Branch, Pure, CustomSyntax):
    """Takes the first case that equals the flag, or else the default."""

    flag: Value = operand(INTEGER)
    default_values: Sequence[Value] = variadic_operand()
    case_operands: Sequence[Value] = variadic_operand()
    case_values: DenseElementsAttr | None = attribute(attr_of(DenseElementsAttr), default=None)
    case_operand_segments: Sequence[int] = attribute(DENSE_I32S)
    default_target: Block = successor()
    case_targets: Sequence[Block] = variadic_successor()

    @classmethod
    def of(
        cls,
        flag: Value,
        default: Jump,
        cases: Sequence[tuple[int, Jump]],
        attributes: dict[str, Attribute] | None = None,
    ) -> Self:
        numbers = [number for number, _ in cases]
        return cls(
            flag=flag,
            default_target=default.target,
            default_values=default.values,
            case_values=DenseElementsAttr.of_numbers(numbers, VectorType((len(cases),), flag.type)) if cases else None,
            case_targets=[jump.target for _, jump in cases],
            case_operands=[value for _, jump in cases for value in jump.values],
            case_operand_segments=[len(jump.values) for _, jump in cases],
            attributes=attributes or {},
        )

    @property
    def default(self) -> Jump:
        return Jump.of(self, 0)

    @property
    def cases(self) -> list[tuple[int, Jump]]:
        """Each number is as an `IntegerAttr` of the flag's type would hold it."""
        numbers, type = self.case_values.numbers() if self.case_values else [], self.flag.type_as(IntegerType)
        return [(wrap_integer(number, type), Jump.of(self, index)) for index, number in enumerate(numbers, 1)]

    def jump_for(self, flag: int) -> Jump:
        return next((jump for number, jump in self.cases if number == flag), self.default)

    def passed_positions(self, successor: int) -> range:
        if not successor:
            return self.positions_of("default_values")
        start = self.positions_of("case_operands").start + sum(self.case_operand_segments[: successor - 1])
        return range(start, start + self.case_operand_segments[successor - 1])

    def fields_passing(self, successor: int, values: Sequence[Value]) -> dict[str, Any]:
        if not successor:
            return {"default_values": values}
        groups = [values if index == successor else self.passed(index) for index in range(1, len(self.successors))]
        return {"case_operands": [v for group in groups for v in group], "case_operand_segments": [*map(len, groups)]}

    def verify(self) -> None:
        values, sizes = self.case_values, self.case_operand_segments
        if values is not None and values.type.element is not self.flag.type:
            raise self.error(f"'flag' type ('{self.flag.type}') should match case value type ('{values.type.element}')")
        if (count := values.type.element_count if values else 0) != len(self.case_targets):
            raise self.error(
                f"number of case values ({count}) should match number of case destinations ({len(self.case_targets)})"
            )
        if len(sizes) != count or min(sizes, default=0) < 0 or sum(sizes) != len(self.case_operands):
            raise self.error("'case_operand_segments' must share out the case operands among the cases")


class Br(UnconditionalBranch, name="cf.br"): ...


class CondBr(ConditionalBranch, name="cf.cond_br"): ...


class Switch(MultiwayBranch, name="cf.switch"):
    @classmethod
    def read(cls, reader: Reader) -> Switch:
        def jump() -> Jump:
            reader.expect(":")
            return Jump.read(reader)

        flag = reader.operand()
        reader.expect(":")
        if not isinstance(reader.check_type(flag, reader.type()).type, IntegerType):
            raise reader.op_error(f"operand #0 must be integer, but got '{flag.type}'")
        for token in (",", "[", "default"):
            reader.expect(token)
        default, cases = jump(), []
        while reader.accept(","):
            cases.append((reader.integer(), jump()))
        reader.expect("]")
        return cls.of(flag, default, cases, reader.attr_dict())

    @property
    def needs_generic_form(self) -> bool:
        """MLIR's parser takes no `%name#1` among the values for the default."""
        return any(value.producer and len(value.producer.results) > 1 for value in self.default.values)

    def print(self, printer: Printer) -> str:
        def line(label: object, jump: Jump) -> str:
            return f"\n{printer.indent}  {label}: {jump.print(printer)}"

        head = f" {printer.typed_values([self.flag])}, ["
        mask = (1 << self.flag.type_as(IntegerType).width) - 1
        lines = [line("default", self.default), *(line(number & mask, jump) for number, jump in self.cases)]
        end = f"\n{printer.indent}]" if self.case_targets else "]"
        return head + ",".join(lines) + end + printer.attr_dict(self, ("case_values", "case_operand_segments"))
