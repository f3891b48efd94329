"""Ops on buffers that have no lowering of their own, as loops and copies."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from payload_ir.dialects import arith, linalg, math, memref, scf
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, MemRefType, f32
from payload_ir.rewriting.conversion import ConversionBuilder, ConversionPatterns
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import convert, index_constant, number_constant

BUFFER_EXPANSIONS = ConversionPatterns()


def _loop(
    builder: Builder, count: Value, inits: Sequence[Value], body: Callable[..., Sequence[Value]]
) -> Sequence[Value]:
    """`body` takes a builder, the counter and the carried values, and gives the next ones."""
    loop = builder.insert(scf.For.of(index_constant(builder, 0), count, index_constant(builder, 1), inits))
    inside = builder.rewriter.at_end(loop.body.entry)
    inside.insert(scf.Yield(values=body(inside, *loop.body.entry.arguments)))
    return loop.results


@BUFFER_EXPANSIONS.of(linalg.Softmax)
def _softmax(op: linalg.Softmax, builder: ConversionBuilder) -> bool:
    """Three sweeps along each row, for its maximum, its sum and its quotients. It also works in place."""
    type = op.input.type
    if not (isinstance(type, MemRefType) and isinstance(element := type.element, FloatType)):
        return builder.no_match("it does not work on buffers of floats")
    sizes = [builder.fold(memref.Dim(source=op.input, index=index_constant(builder, dim))) for dim in range(type.rank)]
    length, wide = sizes.pop(op.dimension), element if element.width > f32.width else f32

    def rows(builder: Builder, *outer: Value) -> Sequence[Value]:
        if len(outer) < len(sizes):
            return _loop(builder, sizes[len(outer)], (), lambda inside, counter: rows(inside, *outer, counter))

        def indices(counter: Value) -> list[Value]:
            return [*outer[: op.dimension], counter, *outer[op.dimension :]]

        def read(inside: Builder, counter: Value) -> Value:
            return convert(inside, inside.value(memref.Load(memref=op.input, indices=indices(counter))), wide)

        def power(inside: Builder, counter: Value) -> Value:
            return inside.value(math.Exp(input=inside.value(arith.SubF(lhs=read(inside, counter), rhs=largest))))

        def write(inside: Builder, counter: Value) -> Sequence[Value]:
            share = convert(inside, inside.value(arith.DivF(lhs=power(inside, counter), rhs=total)), element)
            return inside.insert(memref.Store(value=share, memref=op.init, indices=indices(counter))).results

        def reduced(
            kind: Callable[..., arith.FloatBinary], start: float, term: Callable[[Builder, Value], Value]
        ) -> Value:
            inits = [number_constant(builder, start, wide)]
            return _loop(builder, length, inits, lambda at, n, so_far: [at.value(kind(lhs=so_far, rhs=term(at, n)))])[0]

        largest = reduced(arith.MaximumF, float("-inf"), read)
        total = reduced(arith.AddF, 0, power)
        return _loop(builder, length, (), write)

    return builder.replace(rows(builder))


@BUFFER_EXPANSIONS.of(memref.DmaStart)
def _dma_start(op: memref.DmaStart, builder: ConversionBuilder) -> bool:
    """Copies at once. A stride applies in the memory space with the lower number, or else at the source."""
    source, target = (buffer.type_as(MemRefType) for buffer in (op.source, op.target))
    if source.element is not target.element or not (source.strided and target.strided):
        return builder.no_match("it needs strided buffers of one element type")
    length = op.elements_per_stride or index_constant(builder, 1)
    runs, steps = builder.fold(arith.DivUI(lhs=op.element_count, rhs=length)), [op.stride or length, length]
    source_space, target_space = (
        type.memory_space.value if isinstance(type.memory_space, IntegerAttr) else 0 for type in (source, target)
    )
    if target_space < source_space:
        steps.reverse()

    def view(buffer: Value, indices: Sequence[Value], step: Value) -> Value:
        metadata = builder.insert(memref.ExtractStridedMetadata(source=buffer))
        offset = metadata.offset
        for position, stride in zip(indices, metadata.strides, strict=True):
            offset = builder.value(arith.AddI(lhs=offset, rhs=builder.value(arith.MulI(lhs=position, rhs=stride))))
        return builder.value(memref.ReinterpretCast.of(metadata.base_buffer, offset, [runs, length], [step, 1]))

    views = map(view, (op.source, op.target), (op.source_indices, op.target_indices), steps)
    return builder.replace(memref.Copy.create(list(views)))


@BUFFER_EXPANSIONS.of(memref.DmaWait)
def _dma_wait(op: memref.DmaWait, builder: ConversionBuilder) -> bool:
    return builder.replace(())
