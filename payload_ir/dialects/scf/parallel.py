"""Loops whose iterations may run at the same time."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.scf.conditionals import Guarded
from payload_ir.ir.attributes import ArrayAttr
from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, Value, types_of
from payload_ir.ir.types import index
from payload_ir.schema import (
    AllocationScope,
    Bounds,
    DestinationStyle,
    GraphRegions,
    HasParent,
    ImplicitTerminator,
    NoTerminator,
    Pure,
    Terminator,
    attribute,
    operand,
    region,
    variadic_operand,
    variadic_region,
    variadic_result,
)
from payload_ir.schema.constraints import INDEX, TENSOR
from payload_ir.schema.interfaces import ConcurrentLoop
from payload_ir.schema.kinds import DENSE_I64S, attr_of
from payload_ir.schema.mixed import Mixed, constant_int, merge_mixed, split_mixed, verify_mixed
from payload_ir.syntax.control import print_body, print_carried, read_carried
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats.directives import print_mixed, read_mixed
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

DEVICE_MAPPING = attr_of(ArrayAttr).where(
    "of device mappings, such as #gpu.thread<x>", lambda mapping: all(str(it).startswith("#") for it in mapping.items)
)


class ParallelLoop(ConcurrentLoop, ImplicitTerminator, Guarded, AllocationScope, CustomSyntax):
    outputs: Sequence[Value] = variadic_result()
    body: Region = region()


def _read_limits(reader: Reader, word: str, rank: int) -> list[Mixed]:
    """`word (%a, 4)`, with one entry for each induction variable."""
    reader.expect(word)
    start, limits = reader.offset, read_mixed(reader, "()")
    if len(limits) != rank:
        raise reader.error(f"expected {rank} operands", start)
    return [limit if isinstance(limit, int) else reader.check_type(limit, index) for limit in limits]


class InParallel(
    Terminator, Pure, HasParent, NoTerminator, GraphRegions, name="scf.forall.in_parallel", syntax="$body attr-dict"
):
    body: Region = region()

    parents = ("scf.forall",)

    @classmethod
    def of(cls) -> InParallel:
        return cls(body=Region(Block()))

    def verify(self) -> None:
        loop = self.parent
        assert isinstance(loop, Forall)
        for op in self.body.entry.ops:
            if op.name != "tensor.parallel_insert_slice":
                raise self.error(f"expected only ParallelCombiningOpInterface ops, but found '{op.name}'")
            if op.operands[1] not in loop.iter_args:
                raise op.error("may only insert into an output block argument")


class Forall(DestinationStyle, ParallelLoop, name="scf.forall"):
    lower: Sequence[Value] = variadic_operand(INDEX)
    upper: Sequence[Value] = variadic_operand(INDEX)
    step: Sequence[Value] = variadic_operand(INDEX)
    inits: Sequence[Value] = variadic_operand(TENSOR)
    static_lower: Sequence[int] = attribute(DENSE_I64S, key="staticLowerBound")
    static_upper: Sequence[int] = attribute(DENSE_I64S, key="staticUpperBound")
    static_step: Sequence[int] = attribute(DENSE_I64S, key="staticStep")
    mapping: ArrayAttr | None = attribute(attr_of(ArrayAttr), default=None)

    terminator_class = InParallel

    @classmethod
    def of(cls, bounds: Sequence[Bounds], inits: Sequence[Value] = (), mapping: ArrayAttr | None = None) -> Forall:
        """The body ends in an empty `scf.forall.in_parallel`."""
        body = Region(Block([*[index] * len(bounds), *types_of(inits)], [InParallel.of()]))
        operands, attributes = cls.encode_fields({**cls.bound_fields(bounds), "inits": inits, "mapping": mapping}, {})
        return cls.create(operands, types_of(inits), attributes, [body])

    @staticmethod
    def bound_fields(bounds: Sequence[Bounds]) -> dict[str, Sequence[Mixed]]:
        """The field changes, for `Rewriter.update`, that give a loop these bounds."""
        fields: dict[str, Sequence[Mixed]] = {}
        for at, part in enumerate(Bounds._fields):
            fields[f"static_{part}"], fields[part] = split_mixed(bound[at] for bound in bounds)
        return fields

    @classmethod
    def terminated(cls, region: Region) -> Region:
        if not region.blocks:
            region.link(Block(), 0)
        if not isinstance(region.blocks[-1].last, Terminator):
            region.blocks[-1].append(InParallel.of())
        return region

    @property
    def rank(self) -> int:
        return len(self.static_lower)

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.arguments[: self.rank]

    @property
    def bounds(self) -> Sequence[Bounds]:
        return [Bounds(*limits) for limits in zip(*(merge_mixed(*part) for part in self._limits), strict=True)]

    @property
    def _limits(self) -> list[tuple[Sequence[int], Sequence[Value]]]:
        static = self.static_lower, self.static_upper, self.static_step
        return list(zip(static, (self.lower, self.upper, self.step), strict=True))

    @property
    def is_normalized(self) -> bool:
        return all(constant_int(lower) == 0 and constant_int(step) == 1 for lower, _, step in self.bounds)

    @property
    def init_positions(self) -> range:
        return self.positions_of("inits")

    @property
    def combining_block(self) -> Block:
        """Where the `tensor.parallel_insert_slice` ops are."""
        return self.body.entry.terminator.regions[0].entry

    def writes_into(self, shared: Value) -> list[Operation]:
        """The ops of the combining block that have a shared output as their destination."""
        return [op for op in self.combining_block.ops if op.operands[1] is shared]

    @classmethod
    def read(cls, reader: Reader) -> Forall:
        counters = reader.separated(lambda: reader.argument(index), "()")
        if reader.peek("in"):
            bounds = [Bounds(0, upper, 1) for upper in _read_limits(reader, "in", len(counters))]
        else:
            limits = [_read_limits(reader, word, len(counters)) for word in ("=", "to", "step")]
            bounds = list(map(Bounds, *limits))
        arguments, inits, types = read_carried(reader, "shared_outs")
        body = cls.terminated(reader.region([*counters, *arguments]))
        operands, attributes = cls.encode_fields({**cls.bound_fields(bounds), "inits": inits}, reader.attr_dict())
        return cls.create(operands, types, attributes, [body])

    def print(self, printer: Printer) -> str:
        lower, upper, step = (print_mixed(printer, merge_mixed(*part), "()") for part in self._limits)
        limits = f"in {upper}" if self.is_normalized else f"= {lower} to {upper} step {step}"
        header = f" ({printer.values(self.induction_variables)}) {limits}"
        header += print_carried(printer, "shared_outs", self.iter_args, self.inits)
        spelled = ("staticLowerBound", "staticUpperBound", "staticStep")
        return f"{header} {print_body(printer, self, self.body)}{printer.attr_dict(self, spelled)}"

    def verify(self) -> None:
        if len(self.results) != len(self.inits):
            raise self.error(f"produces {len(self.results)} results, but has only {len(self.inits)} outputs")
        if len(self.body.entry.arguments) != self.rank + len(self.inits):
            raise self.error(f"region expects {self.rank + len(self.inits)} arguments")
        for position, counter in enumerate(self.induction_variables):
            if counter.type is not index:
                raise self.error(f"expects {position}-th block argument to be an index")
        for position, (argument, init) in enumerate(zip(self.iter_args, self.inits, strict=True)):
            if argument.type is not init.type:
                raise self.error(f"type mismatch between {position}-th output and corresponding block argument")
        for label, (static, dynamic) in zip(("lower bound", "upper bound", "step"), self._limits, strict=True):
            verify_mixed(self, label, static, dynamic, self.rank)
        self._verify_mapping()

    def _verify_mapping(self) -> None:
        """A mask says which processors take part; every other entry names the processors of one dimension."""
        spelled = [str(entry) for entry in self.mapping.items] if self.mapping else []
        if self.mapping and not DEVICE_MAPPING.accepts(self.mapping):
            raise self.error("attribute 'mapping' failed to satisfy constraint: Device Mapping array attribute")
        masks = sum(text.startswith("#gpu.mask<") for text in spelled)
        if spelled and len(spelled) - masks != self.rank:
            raise self.error("mapping attribute size must match op rank")
        if masks > 1:
            raise self.error("supports at most one device masking attribute")


class ReduceReturn(Terminator, Pure, HasParent, name="scf.reduce.return", syntax="$value attr-dict `:` type($value)"):
    value: Value = operand()

    parents = ("scf.reduce",)

    def verify(self) -> None:
        assert self.block is not None
        if self.block.arguments and self.value.type is not (expected := self.block.arguments[0].type):
            raise self.error(f"must have type '{expected}' (the type of the reduction inputs)")


class Reduce(
    Terminator,
    Guarded,
    HasParent,
    name="scf.reduce",
    syntax="(`(` $values^ `:` type($values) `)`)? $reductions attr-dict",
):
    values: Sequence[Value] = variadic_operand()
    reductions: Sequence[Region] = variadic_region()

    parents = ("scf.parallel",)

    @classmethod
    def of(cls, values: Sequence[Value] = ()) -> Reduce:
        """Each reduction has its two arguments, and needs its `scf.reduce.return`."""
        return cls(values=values, reductions=[Region(Block([value.type] * 2)) for value in values])

    def verify_regions(self) -> None:
        if len(self.reductions) != len(self.values):
            raise self.error(
                f"expects number of reduction regions: {len(self.reductions)} "
                f"to be the same as number of reduction operands: {len(self.values)}"
            )
        for position, (value, reduction) in enumerate(zip(self.values, self.reductions, strict=True)):
            if types_of(reduction.entry.arguments) != (value.type, value.type):
                raise self.error(
                    f"expected two block arguments with type '{value.type}' in the {position}-th reduction region"
                )
            if not isinstance(reduction.entry.last, ReduceReturn):
                raise self.error("reduction bodies must be terminated with an 'scf.reduce.return' op")


class Parallel(ParallelLoop, name="scf.parallel"):
    lower: Sequence[Value] = variadic_operand(INDEX)
    upper: Sequence[Value] = variadic_operand(INDEX)
    step: Sequence[Value] = variadic_operand(INDEX)
    inits: Sequence[Value] = variadic_operand()

    terminator_class = Reduce

    @classmethod
    def of(
        cls, lower: Sequence[Value], upper: Sequence[Value], step: Sequence[Value], inits: Sequence[Value] = ()
    ) -> Parallel:
        """With an empty block, which the caller fills and terminates."""
        body = Region(Block([index] * len(step)))
        return cls(lower=lower, upper=upper, step=step, inits=inits, body=body, result_types=types_of(inits))

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.arguments

    @property
    def bounds(self) -> Sequence[Bounds]:
        return list(map(Bounds, self.lower, self.upper, self.step))

    @property
    def reduce(self) -> Reduce:
        last = self.body.entry.last
        assert isinstance(last, Reduce)
        return last

    @classmethod
    def read(cls, reader: Reader) -> Parallel:
        counters = reader.separated(lambda: reader.argument(index), "()")
        fields = {}
        for part, word in zip(Bounds._fields, ("=", "to", "step"), strict=True):
            start, fields[part] = reader.offset, _read_limits(reader, word, len(counters))
            if not all(isinstance(limit, Value) for limit in fields[part]):
                raise reader.error("expected SSA operand", start)
        inits = reader.operands("()") if reader.accept("init") else []
        reader.check_types(inits, types := reader.result_types())
        body = cls.terminated(reader.region(counters))
        operands, attributes = cls.encode_fields({**fields, "inits": inits}, reader.attr_dict())
        return cls.create(operands, types, attributes, [body])

    def print(self, printer: Printer) -> str:
        counters, lower, upper, step = map(
            printer.values, (self.induction_variables, self.lower, self.upper, self.step)
        )
        inits = f" init ({printer.values(self.inits)})" if self.inits else ""
        header = f" ({counters}) = ({lower}) to ({upper}) step ({step}){inits}{printer.result_types(self.result_types)}"
        return f"{header} {printer.region(self.body, arguments=False, terminator=True)}{printer.attr_dict(self)}"

    def verify(self) -> None:
        counters = self.induction_variables
        if not self.step:
            raise self.error("needs at least one tuple element for lowerBound, upperBound and step")
        if not len(self.lower) == len(self.upper) == len(self.step):
            raise self.error("expects as many lower bounds and upper bounds as steps")
        if any((number := constant_int(step)) is not None and number <= 0 for step in self.step):
            raise self.error("constant step operand must be positive")
        if len(counters) != len(self.step):
            raise self.error(
                f"expects the same number of induction variables: {len(counters)} "
                f"as bound and step values: {len(self.step)}"
            )
        if any(counter.type is not index for counter in counters):
            raise self.error("expects arguments for the induction variable to be of index type")
        if not isinstance(last := self.body.entry.last, Reduce):
            error = self.error("expects body to terminate with 'scf.reduce'")
            raise error.note("terminator here", last.location) if last else error
        self._verify_reductions(last)

    def _verify_reductions(self, reduce: Reduce) -> None:
        for label, count in (("reductions", len(reduce.reductions)), ("initial values", len(self.inits))):
            if count != len(self.results):
                raise self.error(
                    f"expects number of results: {len(self.results)} to be the same as number of {label}: {count}"
                )
        for position, (value, result) in enumerate(zip(reduce.values, self.results, strict=False)):
            if value.type is not result.type:
                raise reduce.error(
                    f"expects type of {position}-th reduction operand: '{value.type}' "
                    f"to be the same as the {position}-th result type: '{result.type}'"
                )
