"""Loops whose iterations may run at the same time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Self

from payload_ir.ir.attributes import ArrayAttr
from payload_ir.ir.graph import Block, BlockArgument, Region, Value, types_of
from payload_ir.ir.types import index
from payload_ir.schema import (
    AllocationScope,
    Bounds,
    DestinationStyle,
    Flow,
    GraphRegions,
    HasParent,
    ImplicitTerminator,
    Loop,
    NoTerminator,
    Pure,
    RecursiveEffects,
    RegionBranch,
    Terminator,
    attribute,
    operand,
    region,
    variadic_operand,
    variadic_region,
    variadic_result,
)
from payload_ir.schema.constraints import INDEX, TENSOR
from payload_ir.schema.kinds import DENSE_I64S, attr_of
from payload_ir.schema.mixed import Mixed, check_mixed, constant_int, merge_mixed, split_mixed
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats.directives import read_mixed, spell_mixed
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class ParallelLoop(Loop, RegionBranch, RecursiveEffects, ImplicitTerminator, AllocationScope):
    """Nothing flows between its iterations. Its terminator combines their values into the results."""

    outputs: Sequence[Value] = variadic_result()
    body: Region = region()

    @property
    def is_parallel(self) -> bool:
        return True

    @property
    def is_speculatable(self) -> bool:
        return False

    def flows(self) -> Iterator[Flow]:
        for source in (self, self.body.entry.terminator):
            yield Flow(source, range(0), self.body, ())
            yield Flow(source, range(0), None, ())


class InParallel(
    Terminator, Pure, HasParent, GraphRegions, NoTerminator, name="scf.forall.in_parallel", syntax="$body attr-dict"
):
    body: Region = region()

    parents = ("scf.forall",)

    def verify_regions(self) -> None:
        loop = self.parent
        assert isinstance(loop, Forall)
        for op in self.body.entry.ops:
            if op.name != "tensor.parallel_insert_slice":
                raise self.error("expected only ParallelCombiningOpInterface")
            if op.operands[1] not in loop.iter_args:
                raise op.error("may only insert into an output block argument")


class Forall(ParallelLoop, DestinationStyle, CustomSyntax, name="scf.forall"):
    lower: Sequence[Value] = variadic_operand(INDEX)
    upper: Sequence[Value] = variadic_operand(INDEX)
    step: Sequence[Value] = variadic_operand(INDEX)
    static_lower: Sequence[int] = attribute(DENSE_I64S, key="staticLowerBound")
    static_upper: Sequence[int] = attribute(DENSE_I64S, key="staticUpperBound")
    static_step: Sequence[int] = attribute(DENSE_I64S, key="staticStep")
    inits: Sequence[Value] = variadic_operand(TENSOR)
    mapping: ArrayAttr | None = attribute(attr_of(ArrayAttr), default=None)

    terminator_class = InParallel

    @staticmethod
    def bound_fields(bounds: Sequence[Bounds]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for position, name in enumerate(Bounds._fields):
            fields[f"static_{name}"], fields[name] = split_mixed(each[position] for each in bounds)
        return fields

    @classmethod
    def of(cls, bounds: Sequence[Bounds], inits: Sequence[Value] = (), mapping: ArrayAttr | None = None) -> Self:
        """With a block that holds only its terminator."""
        body = cls.terminated(Region(Block([*[index] * len(bounds), *types_of(inits)])))
        return cls(**cls.bound_fields(bounds), inits=inits, mapping=mapping, body=body, result_types=types_of(inits))

    @classmethod
    def terminated(cls, region: Region) -> Region:
        if not region.blocks:
            region.link(Block(), 0)
        if not isinstance(region.entry.last, Terminator):
            region.entry.append(InParallel(body=Region(Block())))
        return region

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.arguments[: len(self.static_upper)]

    @property
    def bounds(self) -> Sequence[Bounds]:
        lists = ((self.static_lower, self.lower), (self.static_upper, self.upper), (self.static_step, self.step))
        return list(map(Bounds, *(merge_mixed(static, dynamic) for static, dynamic in lists)))

    @property
    def init_positions(self) -> range:
        return self.positions_of("inits")

    @property
    def is_normalized(self) -> bool:
        return all(constant_int(lower) == 0 and constant_int(step) == 1 for lower, _, step in self.bounds)

    @property
    def combining_block(self) -> Block:
        """Where the `tensor.parallel_insert_slice` ops are."""
        return self.body.entry.terminator.regions[0].entry

    @classmethod
    def read(cls, reader: Reader) -> Self:
        counters = reader.separated(lambda: reader.argument(index), "()")
        if reader.accept("in"):
            lists = [[0] * len(counters), read_mixed(reader, "()"), [1] * len(counters)]
        else:
            lists = _read_ranges(reader)
        if any(len(items) != len(counters) for items in lists):
            raise reader.op_error(f"expected {len(counters)} bounds, one for each induction variable")
        shared, inits = reader.assignments() if reader.accept("shared_outs") else ([], [])
        reader.type_assignments(shared, inits, types := reader.result_types() if inits else [])
        body = cls.terminated(reader.region([*counters, *shared]))
        fields = cls.bound_fields(list(map(Bounds, *lists)))
        return cls(**fields, inits=inits, body=body, result_types=types, attributes=reader.attr_dict())

    def spell(self, printer: Printer) -> str:
        lower, upper, step = (spell_mixed(printer, [each[i] for each in self.bounds], "()") for i in range(3))
        text = f" ({printer.values(self.induction_variables)})"
        text += f" in {upper}" if self.is_normalized else f" = {lower} to {upper} step {step}"
        if self.inits:
            text += f" shared_outs{printer.assignments(self.iter_args, self.inits)} -> ({printer.types_of(self.inits)})"
        body = printer.region(self.body, arguments=False, terminator=bool(self.inits))
        return f"{text} {body}{printer.attr_dict(self, self.definition.property_keys - {'mapping'})}"

    def verify(self) -> None:
        rank = len(self.static_upper)
        check_mixed(self, "lower bound", self.static_lower, self.lower, rank)
        check_mixed(self, "upper bound", self.static_upper, self.upper, rank)
        check_mixed(self, "step", self.static_step, self.step, rank)
        if len(self.results) != len(self.inits):
            raise self.error(f"produces {len(self.results)} results, but has only {len(self.inits)} outputs")
        if types_of(self.body.entry.arguments) != (*[index] * rank, *types_of(self.inits)):
            raise self.error(f"region expects {rank} index arguments, and then one for each output")
        if self.mapping and self.mapping.items and len(self.mapping.items) < rank:
            raise self.error("mapping attribute size must match op rank")


def _read_ranges(reader: Reader) -> list[Sequence[Mixed]]:
    """`= (...) to (...) step (...)`"""
    lists: list[Sequence[Mixed]] = []
    for keyword in ("=", "to", "step"):
        reader.expect(keyword)
        lists.append(read_mixed(reader, "()"))
    return lists


class ReduceReturn(Terminator, Pure, HasParent, name="scf.reduce.return", syntax="$value attr-dict `:` type($value)"):
    value: Value = operand()

    parents = ("scf.reduce",)

    def verify(self) -> None:
        if self.block and types_of(self.block.arguments[:1]) != (self.value.type,):
            raise self.error("must have the type of the reduction inputs")


class Reduce(
    Terminator,
    HasParent,
    RecursiveEffects,
    name="scf.reduce",
    syntax="(`(` $values^ `:` type($values) `)`)? $reductions attr-dict",
):
    values: Sequence[Value] = variadic_operand()
    reductions: Sequence[Region] = variadic_region()

    parents = ("scf.parallel",)

    def verify_regions(self) -> None:
        if len(self.reductions) != len(self.values):
            raise self.error("expects number of reduction regions to be the same as number of reduction operands")
        for number, (value, reduction) in enumerate(zip(self.values, self.reductions, strict=True)):
            if types_of(reduction.entry.arguments) != (value.type,) * 2:
                raise self.error(
                    f"expected two block arguments with type '{value.type}' in the {number}-th reduction region"
                )
            if not isinstance(reduction.entry.last, ReduceReturn):
                raise self.error("reduction bodies must be terminated with an 'scf.reduce.return' op")


class Parallel(ParallelLoop, CustomSyntax, name="scf.parallel"):
    lower: Sequence[Value] = variadic_operand(INDEX)
    upper: Sequence[Value] = variadic_operand(INDEX)
    step: Sequence[Value] = variadic_operand(INDEX)
    inits: Sequence[Value] = variadic_operand()

    terminator_class = Reduce

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.arguments

    @property
    def bounds(self) -> Sequence[Bounds]:
        return list(map(Bounds, self.lower, self.upper, self.step))

    @classmethod
    def read(cls, reader: Reader) -> Self:
        counters, lists = reader.separated(lambda: reader.argument(index), "()"), []
        for keyword in ("=", "to", "step"):
            reader.expect(keyword)
            lists.append(reader.operands("()"))
            reader.check_types(lists[-1], [index] * len(counters))
        inits = reader.operands("()") if reader.accept("init") else []
        reader.check_types(inits, types := reader.result_types())
        lower, upper, step = lists
        body, attributes = cls.terminated(reader.region(counters)), reader.attr_dict()
        return cls(
            lower=lower, upper=upper, step=step, inits=inits, body=body, result_types=types, attributes=attributes
        )

    def spell(self, printer: Printer) -> str:
        counters, lower, upper, step = map(
            printer.values, (self.induction_variables, self.lower, self.upper, self.step)
        )
        inits = f" init ({printer.values(self.inits)})" if self.inits else ""
        head = f" ({counters}) = ({lower}) to ({upper}) step ({step}){inits}{printer.result_types(self.result_types)}"
        return f"{head} {printer.region(self.body, arguments=False, terminator=True)}{printer.attr_dict(self)}"

    def verify(self) -> None:
        if not self.step or not len(self.lower) == len(self.upper) == len(self.step):
            raise self.error("needs as many lower bounds as upper bounds and steps, and at least one")
        if any((number := constant_int(step)) is not None and number <= 0 for step in self.step):
            raise self.error("constant step operand must be positive")
        if types_of(self.induction_variables) != (index,) * len(self.step):
            raise self.error("expects one induction variable of index type for each bound and step value")

    def verify_regions(self) -> None:
        if not types_of(self.results) == types_of(self.inits) == types_of(self.body.entry.terminator.operands):
            raise self.error("expects its results, initial values and reductions to agree in number and type")
