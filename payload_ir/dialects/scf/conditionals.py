"""Ops that run one of their regions once, and the terminator that most of scf shares."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.ir.graph import Block, Region, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import i1
from payload_ir.schema import (
    HasParent,
    ImplicitTerminator,
    Pure,
    RecursiveEffects,
    RegionBranch,
    ReturnLike,
    attribute,
    flag,
    operand,
    region,
    variadic_operand,
    variadic_region,
    variadic_result,
)
from payload_ir.schema.constraints import BOOL, INDEX
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class Yield(ReturnLike, Pure, HasParent, name="scf.yield", syntax="attr-dict ($values^ `:` type($values))?"):
    values: Sequence[Value] = variadic_operand()

    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")


class RunsOneRegion(RegionBranch, RecursiveEffects):
    outputs: Sequence[Value] = variadic_result()

    def verify(self) -> None:
        if any(region.blocks and region.entry.arguments for region in self.regions):
            raise self.error("region should have no arguments")


class If(RunsOneRegion, ImplicitTerminator, CustomSyntax, name="scf.if"):
    condition: Value = operand(BOOL)
    then_region: Region = region()
    else_region: Region = region("at most one")

    terminator_class = Yield

    @classmethod
    def of(cls, condition: Value, result_types: Sequence[Type] = (), *, with_else: bool = True) -> Self:
        """With empty blocks, which the caller fills and terminates."""
        otherwise = Region(Block()) if with_else else Region()
        return cls(condition=condition, then_region=Region(Block()), else_region=otherwise, result_types=result_types)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        return cls(
            condition=reader.check_type(reader.operand(), i1),
            result_types=reader.result_types(),
            then_region=cls.terminated(reader.region()),
            else_region=cls.terminated(reader.region()) if reader.accept("else") else Region(),
            attributes=reader.attr_dict(),
        )

    def spell(self, printer: Printer) -> str:
        arrow = f" -> ({printer.types_of(self.results)})" if self.results else ""
        regions = (printer.region(r, terminator=bool(self.results)) for r in self.regions if r.blocks)
        return f" {printer.value(self.condition)}{arrow} {' else '.join(regions)}{printer.attr_dict(self)}"

    def verify(self) -> None:
        if self.results and not self.else_region.blocks:
            raise self.error("must have an else block if defining values")


class ExecuteRegion(RunsOneRegion, CustomSyntax, name="scf.execute_region"):
    no_inline: bool = flag()
    body: Region = region("any")

    @property
    def is_speculatable(self) -> bool:
        return False

    @classmethod
    def read(cls, reader: Reader) -> Self:
        types, no_inline = reader.result_types(), reader.accept("no_inline")
        body, attributes = reader.region(), reader.attr_dict()
        return cls(
            result_types=types, no_inline=no_inline or "no_inline" in attributes, body=body, attributes=attributes
        )

    def spell(self, printer: Printer) -> str:
        head = printer.result_types(self.result_types) + " no_inline" * self.no_inline
        return f"{head} {printer.region(self.body)}{printer.attr_dict(self, ['no_inline'])}"

    def verify(self) -> None:
        if not self.body.blocks:
            raise self.error("region needs to have at least one block")


def _read_cases(reader: Reader) -> tuple[list[int], list[Region]]:
    cases, regions = [], []
    while reader.accept("case"):
        cases.append(reader.integer())
        regions.append(reader.region())
    return cases, regions


def _spell_cases(printer: Printer, cases: Sequence[int], regions: Sequence[Region]) -> str:
    each = zip(cases, regions, strict=True)
    return "".join(f"\n{printer.indent}case {case} {printer.region(region, terminator=True)}" for case, region in each)


class IndexSwitch(
    RunsOneRegion,
    ImplicitTerminator,
    name="scf.index_switch",
    syntax=r"$selector attr-dict (`->` type($outputs)^)? ` ` `` custom<case_list>($cases, $case_regions) `\n` `default` $default_region",
):
    selector: Value = operand(INDEX)
    cases: Sequence[int] = attribute(DENSE_I64S)
    default_region: Region = region()
    case_regions: Sequence[Region] = variadic_region()

    terminator_class = Yield
    case_list = Directive(_read_cases, _spell_cases)

    @property
    def is_speculatable(self) -> bool:
        return False

    def verify(self) -> None:
        if len(self.cases) != len(self.case_regions):
            raise self.error(f"has {len(self.case_regions)} case regions but {len(self.cases)} case values")
        if len(set(self.cases)) != len(self.cases):
            raise self.error("has duplicate case value")
