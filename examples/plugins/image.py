"""A whole dialect in one plugin: `image.flip` mirrors a tensor or a buffer, and a shade is a number from 0 to 1.

The ops come first and know nothing of what follows: how to fold, run, tile, bufferize, convert and match them.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from payload_ir import Operation, Use, Value, building, models
from payload_ir.building import Mixed, Slice
from payload_ir.dialects import arith, memref, scf
from payload_ir.ir import Attribute, MemRefType, NestedPrinter, RankedType, TensorType, TermReader, Type
from payload_ir.rewriting import Builder, Rewriter, define_pass
from payload_ir.rewriting.conversion import (
    Conversion,
    ConversionBuilder,
    ConversionPatterns,
    ConversionTarget,
    TypeConverter,
)
from payload_ir.schema import (
    READ,
    WRITE,
    DestinationStyle,
    Effect,
    Pure,
    attribute,
    operand,
    optional_result,
    result_of,
)
from payload_ir.schema.constraints import FLOAT, MEMREF, TENSOR, Derived, instance_of
from payload_ir.schema.kinds import I64, attr_of
from payload_ir.syntax import CustomSyntax, Printer, Reader
from transform_ops import Context, MatchOp, OpHandle, reads

# An attribute and a type. Their annotated fields identify them.


class Axes(Attribute):
    """`#image.axes<0, 1>`"""

    mnemonic = "image.axes"
    dims: frozenset[int]

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        return cls(frozenset(reader.separated(reader.integer, "<>")))

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{', '.join(map(str, sorted(self.dims)))}>"


class Shade(Type):
    """`!image.shade<f32>`"""

    mnemonic = "image.shade"
    number: Type

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        if not FLOAT.accepts(number := reader.type()):
            raise reader.error("a shade is made of a float type")
        reader.expect(">")
        return cls(number)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{nested(self.number)}>"


# Ops


class Clamp(Pure, name="image.clamp", syntax="$number attr-dict `:` type($number)"):
    """The shade that is nearest to a number."""

    number: Value = operand(FLOAT)
    shade: Value = result_of(Derived("number", Shade, "is a shade of the type of 'number'"))


class Level(Pure, name="image.level", syntax="$shade attr-dict `:` type($shade) `->` type($number)"):
    """A shade as a number."""

    shade: Value = operand(instance_of("shade", Shade))
    number: Value = result_of(FLOAT)

    def verify(self) -> None:
        if self.shade.type is not Shade(self.number.type):
            raise self.error("must give the number type of its shade")


class Flip(DestinationStyle, CustomSyntax, name="image.flip"):
    """Reverses the order of the elements along some axes. On buffers, the two must not overlap.

    %flipped = image.flip along <1> %source, %init : tensor<4x6xf32>, tensor<4x6xf32>
    """

    axes: Axes = attribute(attr_of(Axes))
    source: Value = operand(TENSOR | MEMREF)
    init: Value = operand(TENSOR | MEMREF)
    flipped: Value | None = optional_result(TENSOR, hint="flipped")

    @property
    def init_positions(self) -> range:
        return range(1, 2)

    def infer_result_types(self) -> Sequence[Type]:
        return [self.init.type] if isinstance(self.init.type, TensorType) else []

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.source), Effect(WRITE, self.init)] if self.on_buffers else []

    def verify(self) -> None:
        source, init = self.source.type_as(RankedType), self.init.type_as(RankedType)
        if not (self.on_tensors or self.on_buffers) or (source.shape, source.element) != (init.shape, init.element):
            raise self.error("takes two tensors or two buffers, of one shape and element type")
        if not self.axes.dims or not self.axes.dims <= set(range(source.rank)):
            raise self.error(f"needs one or more axes, each below the rank, which is {source.rank}")

    @classmethod
    def read(cls, reader: Reader) -> Self:
        reader.expect("along")
        axes, attributes, operands = Axes.read(reader), reader.attr_dict(), reader.typed_operands()
        if len(operands) != 2:
            raise reader.op_error("expected a source and an init")
        return cls(axes=axes, source=operands[0], init=operands[1], attributes=attributes)

    def print(self, printer: Printer) -> str:
        axes, attributes = self.axes.print_body(str), printer.attr_dict(self, skip=["axes"])
        return f" along {axes}{attributes} {printer.typed_values(self.operands)}"


# Folding


@models.FOLDS.of(Flip)
def fold_double_flip(op: Flip) -> models.Folded:
    first = op.source.producer
    return first.source if isinstance(first, Flip) and first.axes is op.axes else None


@models.FOLDS.of(Clamp)
def fold_clamped_shade(op: Clamp) -> models.Folded:
    level = op.number.producer
    return level.shade if isinstance(level, Level) else None


# Running, which is also what lets --check judge all that follows


@models.SEMANTICS.of(Flip)
def run_flip(op: Flip, frame: models.Frame) -> models.Results:
    models.check_same_shape(frame.shape(op.init), frame.shape(op.source), "the init")
    flipped = np.flip(frame.contents(op.source), tuple(op.axes.dims))
    if op.on_tensors:
        return flipped
    frame.memory.write(frame.buffer(op.init), flipped)
    return None


@models.SEMANTICS.of(Clamp)
def run_clamp(op: Clamp, frame: models.Frame) -> models.Results:
    cells, number = frame.cells(op.number), models.number_of(op.number.type)
    clamped = np.clip(models.decode(cells["bits"], number), 0, 1)
    return models.make_cells(number, models.encode(clamped, number), cells["flaw"])


@models.SEMANTICS.of(Level)
def run_level(op: Level, frame: models.Frame) -> models.Results:
    return frame[op.shade]


@models.SIZING_RULES.of(Flip)
def size_flip(op: Flip, sizing: models.Sizing) -> None:
    sizing.match(op.source, op.init)


# Tiling and bufferization


def mirrored(builder: Builder, op: Flip, part: Slice) -> Slice:
    """Where in the source a part of the result comes from: of 10 elements, [0:4] comes from [6:10]."""
    offsets = list(part.offsets)
    for axis in sorted(op.axes.dims):
        run = [building.dim(builder, op.source, axis), part.offsets[axis], part.sizes[axis]]
        offsets[axis] = building.affine_apply(builder, lambda extent, offset, size: extent - offset - size, run)
    return Slice.of(offsets, part.sizes)


@models.TILINGS.of(Flip)
class FlipTiling(models.Tiling[Flip]):
    """A loop for each dimension. A tile is a smaller flip, of the part of the source that lies opposite."""

    @property
    def num_loops(self) -> int:
        return self.op.init.type_as(RankedType).rank

    def extents(self, builder: Builder) -> list[Mixed]:
        return building.sizes(builder, self.op.init)

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> models.Tiled:
        op = self.op
        if not tile.has_unit_strides:
            raise self.refusal("a tile of a flip cannot skip elements")
        source = building.take_slice(builder, op.source, mirrored(builder, op, tile))
        init = building.take_slice(builder, destinations[0] if op.on_tensors else op.init, tile)
        flip = builder.insert(Flip(axes=op.axes, source=source, init=init))
        return models.Tiled(flip, flip.results, [source, init])


@models.BUFFERIZATIONS.of(Flip)
class FlipBufferization(models.DestinationBufferization[Flip]):
    """It does not claim to be elementwise, so a tensor that is flipped into itself gets a second buffer."""

    def reads(self, use: Use) -> bool:
        return not self.writes(use)


# Conversion

TO_STANDARD = ConversionPatterns()


@TO_STANDARD.of(Flip)
def flip_to_loop(op: Flip, builder: ConversionBuilder) -> bool:
    """flip along <0> %source, %init    ->    scf.parallel (%i): %init[%i] = %source[%size - %i - 1]"""
    if not isinstance(op.init.type, MemRefType):
        return builder.no_match("it is on tensors; bufferize it first")
    whole = Slice.at_origin(building.sizes(builder, op.init))
    loop = builder.insert(scf.Parallel.of(*(building.as_values(builder, bounds) for bounds in whole)))
    body, target = builder.rewriter.at_end(loop.body.entry), loop.induction_variables
    origin = mirrored(body, op, Slice.of(target, [1] * len(target))).offsets
    element = body.value(memref.Load(memref=op.source, indices=building.as_values(body, origin)))
    body.insert(memref.Store(value=element, memref=op.init, indices=target))
    body.insert(scf.Reduce.of())
    return builder.replace([])


@TO_STANDARD.of(Clamp)
def clamp_to_arith(op: Clamp, builder: ConversionBuilder) -> bool:
    black, white = (building.number_constant(builder, level, op.number.type) for level in (0, 1))
    raised = builder.value(arith.MaximumF(lhs=op.number, rhs=black))
    return builder.replace(arith.MinimumF(lhs=raised, rhs=white))


@TO_STANDARD.of(Level)
def level_to_number(op: Level, builder: ConversionBuilder) -> bool:
    return builder.replace(builder.operands)


@define_pass("convert-image-to-standard")
def convert_image_to_standard(rewriter: Rewriter, root: Operation) -> None:
    """Turns flips of buffers into loops, and shades into floats."""
    types = TypeConverter(lambda type: type.number if isinstance(type, Shade) else type)
    target = ConversionTarget().legal(Operation).illegal("image")
    Conversion(target).add(TO_STANDARD, types).apply(rewriter, root)


# A matcher


class MatchFlip(MatchOp, name="transform.match.image.flip", syntax="$op `along` $axis attr-dict `:` type($op)"):
    """Succeeds on a flip that reverses the axis."""

    op: OpHandle = reads()
    axis: int = attribute(I64)

    def apply(self, context: Context) -> None:
        flip = self.matched_op(context[self.op])
        if not (isinstance(flip, Flip) and self.axis in flip.axes.dims):
            raise self.silenceable(f"it is no flip along axis {self.axis}")
