"""Ops that run one of their regions, once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from payload_ir.ir.attributes import UNIT
from payload_ir.ir.graph import Block, Region, Value, types_of
from payload_ir.ir.terms import Type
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
from payload_ir.syntax.control import print_branches, read_branches
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats.directives import read_int64
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class Yield(ReturnLike, Pure, HasParent, name="scf.yield", syntax="attr-dict ($values^ `:` type($values))?"):
    values: Sequence[Value] = variadic_operand()

    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")


class Guarded(RecursiveEffects):
    """Must not run where it would not have, whatever it holds: it may never finish, for one."""

    @property
    def is_speculatable(self) -> bool:
        return False


class RunsOneRegion(RegionBranch, RecursiveEffects):
    outputs: Sequence[Value] = variadic_result()

    def verify(self) -> None:
        for number, branch in enumerate(self.regions):
            if branch.blocks and branch.entry.arguments:
                raise self.error(f"region cannot have any arguments: region #{number} should have no arguments")


class ExecuteRegion(RunsOneRegion, Guarded, CustomSyntax, name="scf.execute_region"):
    no_inline: bool = flag()
    body: Region = region("any")

    @classmethod
    def read(cls, reader: Reader) -> ExecuteRegion:
        types, no_inline, body = reader.result_types(), reader.accept("no_inline"), reader.region()
        attributes = reader.attr_dict() | ({"no_inline": UNIT} if no_inline else {})
        return cls.create((), types, attributes, [body])

    def print(self, printer: Printer) -> str:
        header = printer.result_types(self.result_types) + " no_inline" * self.no_inline
        return f"{header} {printer.region(self.body, arguments=False)}{printer.attr_dict(self, ['no_inline'])}"

    def verify(self) -> None:
        if not self.body.blocks:
            raise self.error("region needs to have at least one block")


class If(RunsOneRegion, ImplicitTerminator, CustomSyntax, name="scf.if"):
    condition: Value = operand(BOOL)
    then_region: Region = region()
    else_region: Region = region("at most one")

    terminator_class = Yield

    @classmethod
    def of(cls, condition: Value, result_types: Sequence[Type] = (), *, with_else: bool = True) -> If:
        """With empty blocks, which the caller fills and terminates."""
        otherwise = Region(Block()) if with_else else Region()
        return cls(condition=condition, then_region=Region(Block()), else_region=otherwise, result_types=result_types)

    @property
    def then_block(self) -> Block:
        return self.then_region.entry

    @property
    def else_block(self) -> Block | None:
        return self.else_region.entry if self.else_region.blocks else None

    @classmethod
    def read(cls, reader: Reader) -> If:
        condition, types = reader.check_type(reader.operand(), BOOL.type), reader.result_types()
        regions = read_branches(reader, cls)
        return cls.create([condition], types, reader.attr_dict(), regions)

    def print(self, printer: Printer) -> str:
        types = f" -> ({printer.types(self.result_types)})" if self.results else ""
        return f" {printer.value(self.condition)}{types} {print_branches(printer, self)}{printer.attr_dict(self)}"

    def verify(self) -> None:
        if self.results and self.else_block is None:
            raise self.error("must have an else block if defining values")


class IndexSwitch(RunsOneRegion, ImplicitTerminator, Guarded, CustomSyntax, name="scf.index_switch"):
    selector: Value = operand(INDEX)
    cases: Sequence[int] = attribute(DENSE_I64S)
    default_region: Region = region()
    case_regions: Sequence[Region] = variadic_region()

    terminator_class = Yield

    def region_for(self, number: int) -> Region:
        return self.case_regions[self.cases.index(number)] if number in self.cases else self.default_region

    @classmethod
    def read(cls, reader: Reader) -> IndexSwitch:
        selector, attributes = reader.check_type(reader.operand(), INDEX.type), reader.attr_dict()
        types = reader.types() if reader.accept("->") else []
        cases, regions = [], []
        while reader.accept("case"):
            cases.append(read_int64(reader))
            regions.append(cls.terminated(reader.region()))
        reader.expect("default")
        return cls(
            selector=selector,
            cases=cases,
            default_region=cls.terminated(reader.region()),
            case_regions=regions,
            attributes=attributes,
            result_types=types,
        )

    def print(self, printer: Printer) -> str:
        types = f" -> {printer.types(self.result_types)}" if self.results else ""
        lines = [f" {printer.value(self.selector)}{printer.attr_dict(self, ['cases'])}{types} "]
        for case, branch in zip(self.cases, self.case_regions, strict=True):
            lines.append(f"case {case} {printer.region(branch, arguments=False, terminator=True)}")
        return f"\n{printer.indent}".join([*lines, f"default {printer.region(self.default_region)}"])

    def verify(self) -> None:
        if len(self.cases) != len(self.case_regions):
            raise self.error(f"has {len(self.case_regions)} case regions but {len(self.cases)} case values")
        for case, count in Counter(self.cases).items():
            if count > 1:
                raise self.error(f"has duplicate case value: {case}")
        for number, branch in enumerate(self.regions):
            self._verify_branch(branch.entry, f"case region #{number - 1}" if number else "default region")

    def _verify_branch(self, block: Block, label: str) -> None:
        if not isinstance(last := block.last, Yield):
            raise self.error(f"expected region to end with scf.yield, but got {last.name if last else 'nothing'}")
        if len(last.values) != len(self.results):
            raise self.error(
                f"expected each region to return {len(self.results)} values, but {label} returns {len(last.values)}"
            ).note("see yield operation here", last.location)
        for position, (found, wanted) in enumerate(zip(types_of(last.values), self.result_types, strict=True)):
            if found is not wanted:
                raise self.error(f"expected result #{position} of each region to be '{wanted}'").note(
                    f"{label} returns '{found}' here", last.location
                )
