"""Loops whose iterations run in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Self

from payload_ir.dialects.scf.conditionals import Yield
from payload_ir.ir.graph import Block, BlockArgument, Region, Value, types_of
from payload_ir.ir.types import index
from payload_ir.schema import (
    AllocationScope,
    Bounds,
    Flow,
    HasParent,
    ImplicitTerminator,
    Loop,
    Pure,
    RecursiveEffects,
    RegionBranch,
    Terminator,
    flag,
    operand,
    region,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import BOOL, SIGNLESS_OR_INDEX, SameType
from payload_ir.schema.mixed import constant_int
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_COUNTER = SameType(SIGNLESS_OR_INDEX)


class CountingLoop(Loop, RegionBranch, RecursiveEffects, ImplicitTerminator, AllocationScope):
    """One induction variable, and values that the terminator carries to the next iteration or out."""

    outputs: Sequence[Value] = variadic_result()
    body: Region = region()

    @property
    def induction_variable(self) -> BlockArgument:
        return self.body.entry.arguments[0]

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.arguments[:1]

    @property
    def yielded(self) -> Sequence[Value]:
        return self.body.entry.terminator.operands

    def flows(self) -> Iterator[Flow]:
        for source, positions in ((self, self.init_positions), (self.body.entry.terminator, range(len(self.yielded)))):
            yield Flow(source, positions, self.body, self.iter_args)
            yield Flow(source, positions, None, self.results)


class For(CountingLoop, CustomSyntax, name="scf.for"):
    lower: Value = operand(_COUNTER)
    upper: Value = operand(_COUNTER)
    step: Value = operand(_COUNTER)
    inits: Sequence[Value] = variadic_operand()
    unsigned: bool = flag(key="unsignedCmp")

    terminator_class = Yield

    @classmethod
    def of(cls, lower: Value, upper: Value, step: Value, inits: Sequence[Value] = ()) -> Self:
        """With an empty block, which the caller fills and terminates."""
        body = Region(Block([lower.type, *types_of(inits)]))
        return cls(lower=lower, upper=upper, step=step, inits=inits, body=body, result_types=types_of(inits))

    @property
    def bounds(self) -> Sequence[Bounds]:
        return [Bounds(self.lower, self.upper, self.step)]

    @property
    def init_positions(self) -> range:
        return range(3, len(self.operands))

    @property
    def is_speculatable(self) -> bool:
        return constant_int(self.step) == 1

    @classmethod
    def read(cls, reader: Reader) -> Self:
        unsigned, counter, limits = reader.accept("unsigned"), reader.argument(), []
        for keyword in ("=", "to", "step"):
            reader.expect(keyword)
            limits.append(reader.operand())
        carried, inits = reader.assignments() if reader.accept("iter_args") else ([], [])
        types = reader.result_types() if inits else []
        reader.type_assignments(carried, inits, types)
        counter.type = reader.type() if reader.accept(":") else index
        lower, upper, step = (reader.check_type(limit, counter.type) for limit in limits)
        body, attributes = cls.terminated(reader.region([counter, *carried])), reader.attr_dict()
        unsigned = unsigned or "unsignedCmp" in attributes
        return cls(
            lower=lower,
            upper=upper,
            step=step,
            inits=inits,
            unsigned=unsigned,
            body=body,
            result_types=types,
            attributes=attributes,
        )

    def spell(self, printer: Printer) -> str:
        counter, lower, upper, step = map(printer.value, (self.induction_variable, *self.operands[:3]))
        text = f"{' unsigned' * self.unsigned} {counter} = {lower} to {upper} step {step}"
        if self.inits:
            text += f" iter_args{printer.assignments(self.iter_args, self.inits)} -> ({printer.types_of(self.inits)})"
        if self.lower.type is not index:
            text += f"  : {printer.term(self.lower.type)}"
        body = printer.region(self.body, arguments=False, terminator=bool(self.inits))
        return f"{text} {body}{printer.attr_dict(self, ['unsignedCmp'])}"

    def verify(self) -> None:
        if len(self.inits) != len(self.results):
            raise self.error("mismatch in number of loop-carried values and defined values")
        if types_of(self.induction_variables) != (self.lower.type,):
            raise self.error("expected induction variable to be same type as bounds and step")


class Condition(
    Terminator,
    Pure,
    HasParent,
    name="scf.condition",
    syntax="`(` $condition `)` attr-dict ($values^ `:` type($values))?",
):
    condition: Value = operand(BOOL)
    values: Sequence[Value] = variadic_operand()

    parents = ("scf.while",)


class While(Loop, RegionBranch, RecursiveEffects, CustomSyntax, name="scf.while"):
    inits: Sequence[Value] = variadic_operand()
    outputs: Sequence[Value] = variadic_result()
    before: Region = region()
    after: Region = region()

    @property
    def init_positions(self) -> range:
        return range(len(self.operands))

    @property
    def is_speculatable(self) -> bool:
        return False

    @property
    def test(self) -> Condition:
        terminator = self.before.entry.last
        assert isinstance(terminator, Condition)
        return terminator

    @property
    def yielded(self) -> Sequence[Value]:
        return self.after.entry.terminator.operands

    def flows(self) -> Iterator[Flow]:
        forwarded = range(1, len(self.test.operands))
        yield Flow(self, self.init_positions, self.before, self.iter_args)
        yield Flow(self.test, forwarded, self.after, self.after.entry.arguments)
        yield Flow(self.test, forwarded, None, self.results)
        yield Flow(self.after.entry.terminator, range(len(self.yielded)), self.before, self.iter_args)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        carried, inits = reader.assignments() if reader.peek("(") else ([], [])
        reader.expect(":")
        signature = reader.function_type()
        reader.type_assignments(carried, inits, signature.inputs)
        before = reader.region(carried)
        reader.expect("do")
        after, attributes = reader.region(), reader.attr_dict(keyword=True)
        return cls(inits=inits, before=before, after=after, result_types=signature.results, attributes=attributes)

    def spell(self, printer: Printer) -> str:
        carried = f" {printer.assignments(self.iter_args, self.inits)}" if self.inits else ""
        head = f"{carried} : {printer.signature(self.inits, self.results)}"
        regions = f"{printer.region(self.before, arguments=False)} do {printer.region(self.after)}"
        return f"{head} {regions}{printer.attr_dict(self, keyword=True)}"

    def verify(self) -> None:
        if not isinstance(self.before.entry.last, Condition):
            raise self.error("expects the 'before' region to terminate with 'scf.condition'")
        if not isinstance(self.after.entry.last, Yield):
            raise self.error("expects the 'after' region to terminate with 'scf.yield'")
