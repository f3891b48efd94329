"""Loops with affine bounds, and conditionals on integer sets."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from payload_ir.dialects.affine.operands import BoundMap, verify_identifiers
from payload_ir.dialects.affine.syntax import (
    print_applied,
    print_inputs,
    print_subscripts,
    read_applied,
    read_inputs,
    read_subscripts,
)
from payload_ir.dialects.arith.flags import ATOMIC_KIND
from payload_ir.ir.affine import AffineDim, AffineExpr, AffineMap, AffineSymbol, IntegerSet
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Block, BlockArgument, Region, Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IntegerType, TensorType, i32, index
from payload_ir.schema import (
    AllocationScope,
    Bounds,
    HasParent,
    ImplicitTerminator,
    Pure,
    RecursiveEffects,
    RegionBranch,
    ReturnLike,
    attribute,
    region,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import INDEX
from payload_ir.schema.interfaces import ConcurrentLoop, CountingLoop
from payload_ir.schema.kinds import AFFINE_MAP, I64, INDEX_ATTR, Kind, array_of, attr_of
from payload_ir.syntax.control import print_body, print_branches, print_carried, read_branches, read_carried
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats.directives import read_int64
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_ONE_SYMBOL = AffineMap(0, 1, (AffineSymbol(0),))

_GROUP_SIZES = Kind[Sequence[int]](
    "32-bit signless integer elements attribute",
    lambda attr: isinstance(attr, DenseElementsAttr) and attr.type.element is i32,
    lambda attr: attr.numbers(),
    lambda sizes: DenseElementsAttr.of_numbers(sizes, TensorType((len(sizes),), i32)),
)


class Yield(ReturnLike, Pure, HasParent, name="affine.yield", syntax="attr-dict ($values^ `:` type($values))?"):
    values: Sequence[Value] = variadic_operand()

    parents = ("affine.for", "affine.if", "affine.parallel")

    def verify(self) -> None:
        assert self.parent is not None
        if len(self.parent.results) != len(self.values):
            raise self.error("parent of yield must have same number of results as the yield operands")
        if types_of(self.parent.results) != types_of(self.values):
            raise self.error("types mismatch between yield op and its parent")


class _Structured(ImplicitTerminator, RecursiveEffects, CustomSyntax):
    outputs: Sequence[Value] = variadic_result()

    terminator_class = Yield


class For(CountingLoop, _Structured, AllocationScope, name="affine.for"):
    """Counts from the greatest result of its lower map up to the least of its upper map."""

    lower_operands: Sequence[Value] = variadic_operand(INDEX)
    upper_operands: Sequence[Value] = variadic_operand(INDEX)
    inits: Sequence[Value] = variadic_operand()
    lower_map: AffineMap = attribute(AFFINE_MAP, key="lowerBoundMap")
    upper_map: AffineMap = attribute(AFFINE_MAP, key="upperBoundMap")
    step: int = attribute(INDEX_ATTR)
    body: Region = region()

    @classmethod
    def of(
        cls, lower: BoundMap, upper: BoundMap, step: int = 1, inits: Sequence[Value] = (), body: Region | None = None
    ) -> For:
        """By default with an empty block, which the caller fills and terminates."""
        return cls(
            lower_map=lower.map,
            lower_operands=lower.operands,
            upper_map=upper.map,
            upper_operands=upper.operands,
            step=step,
            inits=inits,
            body=body or Region(Block([index, *types_of(inits)])),
            result_types=types_of(inits),
        )

    @property
    def lower(self) -> BoundMap:
        return BoundMap(self.lower_map, tuple(self.lower_operands))

    @property
    def upper(self) -> BoundMap:
        return BoundMap(self.upper_map, tuple(self.upper_operands))

    @property
    def bounds(self) -> Sequence[Bounds] | None:
        lower, upper = (
            limit.operands[0] if limit.map is _ONE_SYMBOL else limit.map.single_constant
            for limit in (self.lower, self.upper)
        )
        return None if lower is None or upper is None else [Bounds(lower, upper, self.step)]

    @property
    def init_positions(self) -> range:
        return self.positions_of("inits")

    @property
    def is_speculatable(self) -> bool:
        """With any other step, the counter may wrap around and the loop never end."""
        return self.step == 1

    @classmethod
    def read(cls, reader: Reader) -> For:
        counter = reader.argument(index)
        reader.expect("=")
        lower = _read_limit(reader, "max")
        reader.expect("to")
        upper = _read_limit(reader, "min")
        step = read_int64(reader) if reader.accept("step") else 1
        arguments, inits, _ = read_carried(reader, "iter_args")
        loop = cls.of(lower, upper, step, inits, cls.terminated(reader.region([counter, *arguments])))
        loop.attributes = reader.attr_dict() | loop.attributes
        return loop

    def print(self, printer: Printer) -> str:
        limits = f"{_print_limit(printer, self.lower, 'max')} to {_print_limit(printer, self.upper, 'min')}"
        counter = printer.value(self.induction_variable) + printer.argument_location(self.induction_variable)
        header = f" {counter} = {limits}" + f" step {self.step}" * (self.step != 1)
        header += print_carried(printer, "iter_args", self.iter_args, self.inits)
        return f"{header} {print_body(printer, self, self.body)}{printer.dictionary(self.discardable_attributes)}"

    def verify(self) -> None:
        if self.induction_variable.type is not index:
            raise self.error("expected body to have a single index argument for the induction variable")
        if self.step <= 0:
            raise self.error("expected step to be representable as a positive signed integer")
        for label, limit in (("lower", self.lower), ("upper", self.upper)):
            verify_identifiers(self, limit)
            if not limit.map.results:
                raise self.error(f"expected {label} bound map to have at least one result")


def _read_limit(reader: Reader, combiner: str) -> BoundMap:
    """A number, a symbol, or a map and its inputs, after `combiner` if it has several results."""
    is_combined = reader.accept(combiner)
    if reader.peek("%"):
        return BoundMap(_ONE_SYMBOL, (reader.check_type(reader.operand(), index),))
    if not (reader.peek("#") or reader.peek("affine_map")):
        return BoundMap(AffineMap.constant(read_int64(reader)))
    start, limit = reader.offset, read_applied(reader)
    if len(limit.map.results) > 1 and not is_combined:
        label = "lower" if combiner == "max" else "upper"
        raise reader.error(f"{label} loop bound affine map with multiple results requires '{combiner}' prefix", start)
    return limit


def _print_limit(printer: Printer, limit: BoundMap, combiner: str) -> str:
    if limit.map is _ONE_SYMBOL:
        return printer.value(limit.operands[0])
    if not limit.operands and limit.map.single_constant is not None:
        return str(limit.map.single_constant)
    return f"{combiner} " * (len(limit.map.results) > 1) + print_applied(printer, limit)


class If(RegionBranch, _Structured, name="affine.if"):
    inputs: Sequence[Value] = variadic_operand(INDEX)
    condition: IntegerSet = attribute(attr_of(IntegerSet))
    then_region: Region = region()
    else_region: Region = region("at most one")

    @property
    def constraints(self) -> BoundMap:
        return BoundMap(self.condition.as_map, self.operands)

    @classmethod
    def read(cls, reader: Reader) -> If:
        start, condition = reader.offset, reader.attribute()
        if not isinstance(condition, IntegerSet):
            raise reader.error("invalid kind of attribute specified: expected an integer set", start)
        inputs, types = read_inputs(reader, condition.as_map), reader.result_types()
        regions = read_branches(reader, cls)
        return cls.create(inputs, types, reader.attr_dict() | {"condition": condition}, regions)

    def print(self, printer: Printer) -> str:
        header = printer.term(self.condition) + print_inputs(printer, self.constraints)
        header += printer.result_types(self.result_types)
        return f" {header} {print_branches(printer, self)}{printer.attr_dict(self, ['condition'])}"

    def verify(self) -> None:
        if any(block.arguments for branch in self.regions for block in branch.blocks):
            raise self.error("regions should have no arguments")
        verify_identifiers(self, self.constraints)


class Parallel(ConcurrentLoop, _Structured, AllocationScope, name="affine.parallel"):
    """The results of each bound map are divided into groups, one for each induction variable."""

    inputs: Sequence[Value] = variadic_operand(INDEX)
    reductions: Sequence[str] = attribute(array_of(ATOMIC_KIND))
    lower_map: AffineMap = attribute(AFFINE_MAP, key="lowerBoundsMap")
    lower_groups: Sequence[int] = attribute(_GROUP_SIZES, key="lowerBoundsGroups")
    upper_map: AffineMap = attribute(AFFINE_MAP, key="upperBoundsMap")
    upper_groups: Sequence[int] = attribute(_GROUP_SIZES, key="upperBoundsGroups")
    steps: Sequence[int] = attribute(array_of(I64))
    body: Region = region()

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.arguments

    @property
    def lower(self) -> BoundMap:
        return BoundMap(self.lower_map, self.operands[: self.lower_map.num_inputs])

    @property
    def upper(self) -> BoundMap:
        return BoundMap(self.upper_map, self.operands[self.lower_map.num_inputs :])

    @property
    def limits(self) -> list[tuple[BoundMap, BoundMap]]:
        """The lower and the upper bounds of each induction variable."""
        return list(zip(_split(self.lower, self.lower_groups), _split(self.upper, self.upper_groups), strict=True))

    @classmethod
    def read(cls, reader: Reader) -> Parallel:
        counters = reader.separated(lambda: reader.argument(index), "()")
        reader.expect("=")
        lower, lower_groups = _read_groups(reader, "max")
        reader.expect("to")
        upper, upper_groups = _read_groups(reader, "min")
        steps = read_subscripts(reader, "()").map.constants if reader.accept("step") else [1] * len(counters)
        if steps is None:
            raise reader.op_error("steps must be constant integers")
        kinds = reader.separated(lambda: ATOMIC_KIND.read(reader), "()") if reader.accept("reduce") else []
        return cls(
            inputs=[*lower.operands, *upper.operands],
            lower_map=lower.map,
            lower_groups=lower_groups,
            upper_map=upper.map,
            upper_groups=upper_groups,
            steps=steps,
            reductions=[ATOMIC_KIND.decode(kind) for kind in kinds],
            result_types=reader.result_types(),
            body=cls.terminated(reader.region(counters)),
            attributes=reader.attr_dict(),
        )

    def print(self, printer: Printer) -> str:
        lower = ", ".join(_print_group(printer, group, "max") for group, _ in self.limits)
        upper = ", ".join(_print_group(printer, group, "min") for _, group in self.limits)
        header = f" ({printer.values(self.induction_variables)}) = ({lower}) to ({upper})"
        if any(step != 1 for step in self.steps):
            header += f" step ({', '.join(map(str, self.steps))})"
        if self.results:
            kinds = ", ".join(f'"{kind}"' for kind in self.reductions)
            header += f" reduce ({kinds}) -> ({printer.types(self.result_types)})"
        return f"{header} {print_body(printer, self, self.body)}{printer.dictionary(self.discardable_attributes)}"

    def verify(self) -> None:
        counts = len(self.induction_variables), len(self.lower_groups), len(self.upper_groups), len(self.steps)
        if len(set(counts)) > 1:
            raise self.error(
                "the number of region arguments ({}) and the number of map groups for lower ({}) and upper bound ({}), "
                "and the number of steps ({}) must all match".format(*counts)
            )
        if any(counter.type is not index for counter in self.induction_variables):
            raise self.error("expects arguments for the induction variable to be of index type")
        for label, limit, groups in (
            ("lower", self.lower, self.lower_groups),
            ("upper", self.upper, self.upper_groups),
        ):
            if any(size < 1 for size in groups):
                raise self.error(f"expected {label} bound map to have at least one result")
            if sum(groups) != len(limit.map.results):
                raise self.error(f"expected {label} bounds map to have {sum(groups)} results")
            verify_identifiers(self, limit)
        if len(self.reductions) != len(self.results):
            raise self.error("a reduction must be specified for each output")
        if not all(map(_reduces, self.reductions, self.result_types)):
            raise self.error("result type cannot match reduction attribute")


def _reduces(kind: str, type: Type) -> bool:
    if kind == "assign":
        return True
    if kind.endswith("f"):
        return isinstance(type, FloatType)
    return isinstance(type, IntegerType) and (kind.endswith("i") or type.signedness == kind[-1])


def _split(limit: BoundMap, sizes: Sequence[int]) -> list[BoundMap]:
    results = iter(limit.map.results)
    return [BoundMap(limit.map.with_results(islice(results, size)), limit.operands) for size in sizes]


def _read_groups(reader: Reader, combiner: str) -> tuple[BoundMap, list[int]]:
    """`(%a, combiner(%b, 4))`, as one map over the distinct values, and the size of each group."""
    groups = reader.separated(lambda: read_subscripts(reader, "()" if reader.accept(combiner) else ""), "()")
    dims = list(dict.fromkeys(dim for group in groups for dim in group.dims))
    symbols = list(dict.fromkeys(symbol for group in groups for symbol in group.symbols))
    results: list[AffineExpr] = []
    for group in groups:
        new_dims = [AffineDim(dims.index(dim)) for dim in group.dims]
        new_symbols = [AffineSymbol(symbols.index(symbol)) for symbol in group.symbols]
        results += (result.substitute(new_dims, new_symbols) for result in group.map.results)
    merged = BoundMap(AffineMap.of(len(dims), len(symbols), results), (*dims, *symbols))
    return merged, [len(group.map.results) for group in groups]


def _print_group(printer: Printer, group: BoundMap, combiner: str) -> str:
    texts = print_subscripts(printer, group)
    return texts[0] if len(texts) == 1 else f"{combiner}({', '.join(texts)})"
