"""Sequential loops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from payload_ir.dialects.scf.conditionals import Guarded, Yield
from payload_ir.ir.attributes import UNIT
from payload_ir.ir.graph import Block, Region, Value, types_of
from payload_ir.ir.terms import Type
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
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.mixed import constant_int
from payload_ir.syntax.control import print_body, print_carried, read_carried
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_COUNTER = SameType(SIGNLESS_OR_INDEX)


class For(CountingLoop, ImplicitTerminator, RecursiveEffects, AllocationScope, CustomSyntax, name="scf.for"):
    lower: Value = operand(_COUNTER)
    upper: Value = operand(_COUNTER)
    step: Value = operand(_COUNTER)
    inits: Sequence[Value] = variadic_operand()
    unsigned: bool = flag(key="unsignedCmp")
    outputs: Sequence[Value] = variadic_result()
    body: Region = region()

    terminator_class = Yield

    @classmethod
    def of(cls, lower: Value, upper: Value, step: Value, inits: Sequence[Value] = (), *, unsigned: bool = False) -> For:
        """With an empty block, which the caller fills and terminates."""
        types = types_of(inits)
        body = Region(Block([lower.type, *types]))
        return cls(lower=lower, upper=upper, step=step, inits=inits, unsigned=unsigned, body=body, result_types=types)

    @property
    def bounds(self) -> Sequence[Bounds]:
        return [Bounds(self.lower, self.upper, self.step)]

    @property
    def is_unsigned(self) -> bool:
        return self.unsigned

    @property
    def init_positions(self) -> range:
        return range(3, len(self.operands))

    @property
    def is_speculatable(self) -> bool:
        """With any other step, the counter may wrap around and the loop never end."""
        return constant_int(self.step) == 1

    @classmethod
    def read(cls, reader: Reader) -> For:
        unsigned, counter, limits = reader.accept("unsigned"), reader.argument(), []
        for word in ("=", "to", "step"):
            reader.expect(word)
            limits.append(reader.operand())
        arguments, inits, types = read_carried(reader, "iter_args")
        counter.type = reader.type() if reader.accept(":") else index
        reader.check_types(limits, [counter.type] * 3)
        body = cls.terminated(reader.region([counter, *arguments]))
        attributes = reader.attr_dict() | ({"unsignedCmp": UNIT} if unsigned else {})
        return cls.create([*limits, *inits], types, attributes, [body])

    def print(self, printer: Printer) -> str:
        counter, lower, upper, step = map(printer.value, (self.induction_variable, *self.operands[:3]))
        header = f"{' unsigned' * self.unsigned} {counter} = {lower} to {upper} step {step}"
        header += print_carried(printer, "iter_args", self.iter_args, self.inits)
        if self.lower.type is not index:
            header += f"  : {printer.term(self.lower.type)}"
        return f"{header} {print_body(printer, self, self.body)}{printer.attr_dict(self, ['unsignedCmp'])}"

    def verify(self) -> None:
        if self.induction_variable.type is not self.lower.type:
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


class While(Loop, RegionBranch, Guarded, CustomSyntax, name="scf.while"):
    inits: Sequence[Value] = variadic_operand()
    outputs: Sequence[Value] = variadic_result()
    before: Region = region()
    after: Region = region()

    @classmethod
    def of(cls, inits: Sequence[Value], result_types: Sequence[Type]) -> While:
        """Both blocks have their arguments, and need their terminators."""
        before, after = Region(Block(types_of(inits))), Region(Block(result_types))
        return cls(inits=inits, before=before, after=after, result_types=result_types)

    @property
    def test(self) -> Condition:
        last = self.before.entry.last
        assert isinstance(last, Condition)
        return last

    @property
    def yielded(self) -> Sequence[Value]:
        return self.after.entry.terminator.operands

    @property
    def init_positions(self) -> range:
        return range(len(self.operands))

    def flows(self) -> Iterator[Flow]:
        condition, back = self.test, self.after.entry.terminator
        yield Flow(self, self.init_positions, self.before, self.iter_args)
        yield Flow(condition, range(1, len(condition.operands)), self.after, self.after.entry.arguments)
        yield Flow(condition, range(1, len(condition.operands)), None, self.results)
        yield Flow(back, range(len(back.operands)), self.before, self.iter_args)

    @classmethod
    def read(cls, reader: Reader) -> While:
        arguments, inits = reader.assignments() if reader.peek("(") else ([], [])
        reader.expect(":")
        start, signature = reader.offset, reader.function_type()
        if len(signature.inputs) != len(inits):
            counts = f"expected {len(inits)} got {len(signature.inputs)}"
            raise reader.error(f"expected as many input types as operands ({counts})", start)
        reader.type_assignments(arguments, inits, signature.inputs)
        before = reader.region(arguments)
        reader.expect("do")
        regions = before, reader.region()
        return cls.create(inits, signature.results, reader.attr_dict(keyword=True), regions)

    def print(self, printer: Printer) -> str:
        inits = f" {printer.assignments(self.iter_args, self.inits)}" if self.inits else ""
        header = f"{inits} : {printer.signature(self.inits, self.results)}"
        regions = f"{printer.region(self.before, arguments=False)} do {printer.region(self.after)}"
        return f"{header} {regions}{printer.attr_dict(self, keyword=True)}"

    def verify(self) -> None:
        for field, block, kind in (("before", self.before.entry, Condition), ("after", self.after.entry, Yield)):
            if not isinstance(block.last, kind):
                error = self.error(f"expects the '{field}' region to terminate with '{kind.name}'")
                raise error.note("terminator here", block.last.location) if block.last else error
