"""The matcher that takes a definition in IRDL, and the ops of that dialect which can be part of one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.ir.attributes import print_name
from payload_ir.ir.graph import Block, Region, Value
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader, Type
from payload_ir.schema import (
    IsolatedFromAbove,
    NoTerminator,
    Op,
    attribute,
    flag,
    region,
    result_of,
    variadic_operand,
)
from payload_ir.schema.enums import read_case
from payload_ir.schema.kinds import ANY_ATTR, I32, STRING, array_of, attr_of
from payload_ir.schema.symbols import Symbol, SymbolTable
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.formats.directives import print_named_operands, read_named_operands
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from transform_ops.ops.other_tools import Step
from transform_ops.schema import OpHandle, produces, reads

_VARIADICITIES = ("single", "optional", "variadic")


class CollectMatching(
    Step,
    SymbolTable,
    NoTerminator,
    name="transform.irdl.collect_matching",
    syntax="`in` $scope `:` functional-type(operands, results) attr-dict-with-keyword $body",
):
    scope: OpHandle = reads()
    matched: OpHandle = produces()
    body: Region = region()


class ConstraintType(Type):
    mnemonic = "irdl.attribute"


class RegionType(Type):
    mnemonic = "irdl.region"


class Variadicities(Attribute):
    mnemonic = "irdl.variadicity_array"
    cases: tuple[str, ...]

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        return cls(tuple(reader.separated(lambda: read_case(reader, _VARIADICITIES), "[]")))

    def print(self, nested: NestedPrinter) -> str:
        return f"#irdl<variadicity_array[{', '.join(f' {case}' for case in self.cases)}]>"


# Definitions


def _read_body(reader: Reader) -> tuple[Region]:
    body = reader.region() if reader.peek("{") else Region()
    return (body if body.blocks else Region(Block()),)


class _Definition(Symbol, NoTerminator, syntax="$sym_name attr-dict-with-keyword custom<unless_empty>($body)"):
    body: Region = region()

    unless_empty = Directive(_read_body, lambda printer, body: printer.region(body) if body.entry.ops else "")


class Dialect(_Definition, SymbolTable, IsolatedFromAbove, name="irdl.dialect"):
    pass


class OpDefinition(_Definition, name="irdl.operation"):
    pass


# The parts of an op


def _read_parts(reader: Reader) -> tuple[list[Value], list[str], Variadicities]:
    """`(name: optional %constraint, ...)`"""
    names, cases = [], []

    def read_part() -> Value:
        names.append(reader.name())
        reader.expect(":")
        cases.append("single" if reader.peek("%") else read_case(reader, _VARIADICITIES))
        return reader.operand()

    return reader.separated(read_part, "()"), names, Variadicities(tuple(cases))


def _print_parts(
    printer: Printer, constraints: Sequence[Value], names: Sequence[str], variadicities: Variadicities | None = None
) -> str:
    cases = variadicities.cases if variadicities else ["single"] * len(names)
    parts = zip(map(print_name, names), cases, map(printer.value, constraints), strict=True)
    texts = (f"{name}: {value}" if case == "single" else f"{name}: {case} {value}" for name, case, value in parts)
    return f"({', '.join(texts)})"


def _read_regions(reader: Reader) -> tuple[list[Value], list[str]]:
    constraints, names, variadicities = _read_parts(reader)
    if set(variadicities.cases) - {"single"}:
        raise reader.op_error("a region can't be optional or variadic")
    return constraints, names


class _Parts(Op):
    names: Sequence[str] = attribute(array_of(STRING))

    def verify(self) -> None:
        if len(self.names) != len(self.operands):
            raise self.error(f"has {len(self.operands)} constraints, but {len(self.names)} names")


class _Values(_Parts, syntax="`` custom<parts>($constraints, $names, $variadicity) attr-dict"):
    constraints: Sequence[Value] = variadic_operand(ConstraintType())
    variadicity: Variadicities = attribute(attr_of(Variadicities))

    parts = Directive(_read_parts, _print_parts)

    def verify(self) -> None:
        if len(self.variadicity.cases) != len(self.operands):
            raise self.error(f"has {len(self.operands)} constraints, but {len(self.variadicity.cases)} variadicities")


class Operands(_Values, name="irdl.operands"):
    pass


class Results(_Values, name="irdl.results"):
    pass


class Regions(_Parts, name="irdl.regions", syntax="`` custom<parts>($constraints, $names) attr-dict"):
    constraints: Sequence[Value] = variadic_operand(RegionType())

    parts = Directive(_read_regions, _print_parts)


class Attributes(_Parts, name="irdl.attributes", syntax="custom<parts>($constraints, $names) attr-dict"):
    constraints: Sequence[Value] = variadic_operand(ConstraintType())
    names: Sequence[str] = attribute(array_of(STRING), key="attributeValueNames")

    parts = Directive(read_named_operands, print_named_operands)


# Constraints


class _Constraint(Op):
    output: Value = result_of(ConstraintType())


class Anything(_Constraint, name="irdl.any", syntax="attr-dict"):
    pass


class Is(_Constraint, name="irdl.is", syntax="$expected ` ` attr-dict"):
    expected: Attribute = attribute(ANY_ATTR)


class Base(_Constraint, name="irdl.base", syntax="$base_name ` ` attr-dict"):
    base_name: str = attribute(STRING)


class Predicate(_Constraint, name="irdl.c_pred", syntax="$pred ` ` attr-dict"):
    pred: str = attribute(STRING)


class _Combination(_Constraint, syntax="`(` $constraints `)` ` ` attr-dict"):
    constraints: Sequence[Value] = variadic_operand(ConstraintType())


class AnyOf(_Combination, name="irdl.any_of"):
    pass


class AllOf(_Combination, name="irdl.all_of"):
    pass


class RegionConstraint(
    Op,
    name="irdl.region",
    syntax="`` (`(` $arguments $has_arguments^ `)`)? `` (` ` `with` `size` $block_count^)? attr-dict",
):
    arguments: Sequence[Value] = variadic_operand(ConstraintType())
    block_count: int | None = attribute(I32, key="numberOfBlocks", default=None)
    has_arguments: bool = flag(key="constrainedArguments")
    output: Value = result_of(RegionType())
