"""Ops that cut a structured op into parts, and that choose sizes for the parts and their tiles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects import linalg
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, i64, index
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import I64, POSITIVE_I64
from payload_ir.schema.mixed import Mixed
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.formats.directives import read_int64
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from payload_ir.transforms.building.affine import apply_op
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.tiling.sizes import shrinking_sizes, two_sizes
from payload_ir.transforms.tiling.splitting import split
from transform_ops.schema import Context, EachOp, OpHandle, Produced, TransformOp, consumes, produces, reads
from transform_ops.schema.handles import Entity, IntegerParam, ParamType, ValueHandleType
from transform_ops.schema.sizes import packed_sizes


def _with_loop(op: TransformOp, target: Operation, loop: int) -> linalg.Structured:
    """The target, if it is a structured op that has the loop."""
    if not isinstance(target, linalg.Structured):
        raise op.silenceable("only applies to structured ops").note("target op", target.location)
    if not 0 <= loop < target.num_loops:
        raise op.silenceable(f"dimension {loop} does not exist in target op").note("target op", target.location)
    return target


def _read_point(reader: Reader) -> tuple[Value | None, int]:
    return (reader.operand(), DYNAMIC) if reader.peek("%") else (None, read_int64(reader))


class Split(
    TransformOp,
    name="transform.structured.split",
    syntax="""$target `after` custom<point>($dynamic_chunk_sizes, $static_chunk_sizes) attr-dict
        `:` type($target) (`,` type($dynamic_chunk_sizes)^)?""",
):
    """Cuts one loop of each target in two, and gives all first parts, then all second parts.

    With `multiway`, it cuts one target into chunks of the given sizes, and a last one for what is left.
    """

    target: OpHandle = consumes()
    dynamic_chunk_sizes: Value | None = reads()
    dimension: int = attribute(I64)
    static_chunk_sizes: int = attribute(I64)
    multiway: bool = flag()
    parts: OpHandle = produces()

    point = Directive(_read_point, lambda printer, handle, size: f"{printer.value(handle) if handle else size} ")
    failure = "failed to split"

    def infer_result_types(self) -> Sequence[Type]:
        return [self.target.type]

    def verify(self) -> None:
        if (self.static_chunk_sizes == DYNAMIC) != (self.dynamic_chunk_sizes is not None):
            raise self.error("expects either a dynamic or a static split point to be provided")

    def apply(self, context: Context) -> None:
        targets = [_with_loop(self, target, self.dimension) for target in context[self.target]]
        if self.multiway and len(targets) != 1:
            raise self.silenceable(f"requires exactly one target when multiway split is enabled (got {len(targets)})")
        sizes = self._sizes(context, len(targets))
        context[self.parts] = (self._split_many_ways if self.multiway else self._split_each)(context, targets, sizes)

    def _sizes(self, context: Context, targets: int) -> list[Mixed]:
        if (handle := self.dynamic_chunk_sizes) is None:
            return [self.static_chunk_sizes] * targets
        for entity in context[handle]:
            if isinstance(entity, Operation) and [result.type for result in entity.results] != [index]:
                raise self.silenceable(
                    "expected dynamic split point handle to point to a single-result index-typed op"
                ).note("dynamic split point", entity.location)
        if len(sizes := packed_sizes(self, context, handle)) != targets and not self.multiway:
            raise self.definite(
                f"expected the dynamic split point handle to point to as many operations ({len(sizes)}) "
                f"as the target handle ({targets})"
            )
        return sizes

    def _split_many_ways(
        self, context: Context, targets: Sequence[linalg.Structured], sizes: Sequence[Mixed]
    ) -> list[Operation]:
        done, rest = list[Operation](), list[Operation](targets)
        for size in sizes:
            if rest:
                first, *rest = split(context.rewriter, _with_loop(self, rest[0], self.dimension), self.dimension, size)
                done.append(first)
        return done + rest

    def _split_each(
        self, context: Context, targets: Sequence[linalg.Structured], sizes: Sequence[Mixed]
    ) -> list[Operation]:
        with context.rewriter.transaction():
            parts = [split(context.rewriter, op, self.dimension, size) for op, size in zip(targets, sizes, strict=True)]
            if 0 < len(whole := [each[0] for each in parts if len(each) == 1]) < len(parts):
                raise (
                    self.silenceable("splitting does not produce the second part for a subset of targets")
                    .note("expected splitting to produce the second part of all or none of the targets", self.location)
                    .note("first target with no second part", whole[0].location)
                )
        return [each[0] for each in parts] + [each[1] for each in parts if len(each) > 1]


class _SizeChoice(EachOp, CustomSyntax):
    """Its results are params, or handles to new ops that compute the sizes. The text gives their one type once."""

    target: OpHandle = reads()
    dimension: int = attribute(I64)
    target_size: int = attribute(POSITIVE_I64)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        target, attributes = reader.operand(), reader.attr_dict()
        reader.expect(":")
        start, type = reader.offset, reader.function_type()
        if len(type.inputs) != 1 or len(type.results) != 1:
            raise reader.error("expects a trailing functional type with one argument and one result", start)
        types = type.results * len(cls.definition.results.slots)
        return cls.create([reader.check_type(target, type.inputs[0])], types, attributes)

    def print(self, printer: Printer) -> str:
        signature = printer.signature(self.operands, self.results[:1])
        return f" {printer.value(self.target)}{printer.attr_dict(self)} : {signature}"

    def verify(self) -> None:
        if len({result.type for result in self.results}) != 1:
            raise self.error("expects all results type to be the same")

    def measured(self, target: Operation) -> linalg.Structured:
        op = _with_loop(self, target, self.dimension)
        if isinstance(self.results[0].type, ParamType) and op.static_loop_ranges[self.dimension] == DYNAMIC:
            raise self.silenceable("cannot compute parametric tile sizes for dynamically shaped payload op").note(
                "payload op", target.location
            )
        return op

    def entity(self, builder: Builder, size: Mixed) -> Entity:
        type = self.results[0].type
        if isinstance(type, ParamType) and isinstance(size, int):
            return IntegerAttr(size, type.integer if isinstance(type, IntegerParam) else i64)
        value = index_constant(builder, size) if isinstance(size, int) else apply_op(builder, lambda same: same, [size])
        return value if isinstance(type, ValueHandleType) or value.producer is None else value.producer


class MultitileSizes(_SizeChoice, name="transform.structured.multitile_sizes"):
    """Computes two tile sizes, multiples of `divisor`, that cover a loop exactly, and the point to split it at."""

    divisor: int = attribute(POSITIVE_I64, default=1, stored=False)
    low_size: Value = produces(hint="low_size")
    high_size: Value = produces(hint="high_size")
    split_point: Value = produces(hint="split_point")

    failure = "failed to compute multi-size tiling sizes"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        builder = context.rewriter.before(target)
        sizes = two_sizes(builder, self.measured(target), self.dimension, self.target_size, self.divisor)
        return [self.entity(builder, size) for size in sizes]


class ContinuousTileSizes(_SizeChoice, name="transform.structured.continuous_tile_sizes"):
    """Computes decreasing tile sizes that cover a loop exactly, and the chunk of each, for a multiway `split`."""

    tile_sizes: Value = produces(hint="tile_sizes")
    chunk_sizes: Value = produces(hint="chunk_sizes")

    def apply(self, context: Context) -> None:
        if (count := len(context[self.target])) != 1:
            raise self.silenceable(f"requires exactly one target (got {count})")
        super().apply(context)

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        builder = context.rewriter.before(target)
        chunks = shrinking_sizes(builder, self.measured(target), self.dimension, self.target_size)
        return [[self.entity(builder, chunk[column]) for chunk in chunks] for column in (0, 1)]
