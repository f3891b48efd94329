"""How tensor ops bufferize."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import bufferization, linalg, memref, tensor
from payload_ir.dialects.memref.layouts import collapsed_type, expanded_type
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.dialects.tensor.elements import ElementBody
from payload_ir.ir.cloning import ValueMap, clone
from payload_ir.ir.graph import Block, Operation, Region, Use, Value
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, MemRefType, RankedType, TensorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import SubsetInsertion
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.bufferization.buffer_types import BufferTypes, any_layout, contiguous
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.copies import dynamic_sizes_of
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, DestinationModel, Model, ViewModel
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import index_constant


def _strided_type(types: BufferTypes, value: Value, user: Operation) -> MemRefType:
    type = types[value]
    if not isinstance(type, MemRefType) or type.strided is None:
        raise refuse(user, f"needs a buffer with a strided layout, but gets a '{type}'")
    return type


def _stand_in(types: BufferTypes, value: Value, user: Operation) -> Value:
    """A value with the type that a tensor's buffer will have, for building an op only to learn its type."""
    return Value(_strided_type(types, value, user))


# Single elements and sizes


@MODELS.of(tensor.Dim, tensor.Rank)
class ShapeQuery(Model[tensor.Dim | tensor.Rank]):
    def reads(self, use: Use) -> bool:
        return False

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op, source = self.op, buffers.of(self.op.source)
        query = memref.Dim(source=source, index=op.index) if isinstance(op, tensor.Dim) else memref.Rank(source=source)
        return [builder.value(query)]


@MODELS.of(tensor.Extract)
class Extract(Model[tensor.Extract]):
    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        return [builder.value(memref.Load(memref=buffers.of(self.op.tensor), indices=self.op.indices))]


@MODELS.of(tensor.Insert)
class Insert(DestinationModel[tensor.Insert]):
    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        dest = buffers.of(self.op.dest)
        builder.insert(memref.Store(value=self.op.scalar, memref=dest, indices=self.op.indices))
        return [dest]


# Views


@MODELS.of(tensor.Cast)
class Cast(ViewModel[tensor.Cast]):
    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        source, type = types[self.op.source], result.type_as(AnyTensorType)
        if isinstance(source, MemRefType) and isinstance(type, RankedType):
            return source.with_shape(type.shape)
        return any_layout(type, source.memory_space)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        return [shapes.cast(builder, buffers.of(self.op.source), self.buffer_type(self.op.result, buffers.types))]


@MODELS.of(tensor.ExtractSlice)
class ExtractSlice(ViewModel[tensor.ExtractSlice]):
    is_whole = False

    def _view(self, source: Value) -> memref.SubView:
        return memref.SubView.of(source, self.op.slice, self.op.part_type.shape)

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return self._view(_stand_in(types, self.op.source, self.op)).result.type_as(MemRefType)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        _strided_type(buffers.types, self.op.source, self.op)
        return [builder.value(self._view(buffers.of(self.op.source)))]


@MODELS.of(tensor.ExpandShape)
class ExpandShape(ViewModel[tensor.ExpandShape]):
    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        op = self.op
        return expanded_type(_strided_type(types, op.source, op), op.reassociation, op.result_type.shape)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op = self.op
        type = self.buffer_type(op.result, buffers.types)
        fields = op.shape_fields(op.output_shape)
        source = buffers.of(op.source)
        return [
            builder.value(
                memref.ExpandShape(source=source, reassociation=op.reassociation, **fields, result_types=[type])
            )
        ]


@MODELS.of(tensor.CollapseShape)
class CollapseShape(ViewModel[tensor.CollapseShape]):
    def reads(self, use: Use) -> bool:
        """A source whose layout cannot be collapsed is copied, which reads it."""
        return True

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return self._as_view(types) or contiguous(self.op.result_type, types[self.op.source].memory_space)

    def _as_view(self, types: BufferTypes) -> MemRefType | None:
        source = types[self.op.source]
        assert isinstance(source, MemRefType)
        return collapsed_type(source, self.op.reassociation, proven=True)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op, source = self.op, buffers.of(self.op.source)
        if self._as_view(buffers.types) is None:
            source = _made_contiguous(buffers, builder, source, op)
        type = self.buffer_type(op.result, buffers.types)
        return [builder.value(memref.CollapseShape(source=source, reassociation=op.reassociation, result_types=[type]))]


@MODELS.of(tensor.Reshape)
class Reshape(ViewModel[tensor.Reshape]):
    def reads(self, use: Use) -> bool:
        return use.position == 1

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return contiguous(result.type_as(AnyTensorType), types[self.op.source].memory_space)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op = self.op
        source, shape = buffers.of_each(op.operands)
        if isinstance(source.type, MemRefType) and source.type.layout is not None:
            source = _made_contiguous(buffers, builder, source, op)
        type = self.buffer_type(op.result, buffers.types)
        return [builder.value(memref.Reshape(source=source, shape=shape, result_types=[type]))]


def _made_contiguous(buffers: Buffers, builder: Builder, buffer: Value, op: Operation) -> Value:
    type = buffer.type_as(MemRefType).replace(layout=None)
    return buffers.reallocated(builder, buffer, type, f"'{op.name}' needs the elements to be contiguous")


# Insertions


@MODELS.of(tensor.InsertSlice)
class InsertSlice(DestinationModel[tensor.InsertSlice]):
    """Where the source is already that part of the destination, the copy folds away."""

    def reads(self, use: Use) -> bool:
        return use.position == 0 or not self.op.slice.covers(self.op.whole_type.shape)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        _strided_type(buffers.types, self.op.dest, self.op)
        dest = buffers.of(self.op.dest)
        buffers.copy_into_slice(builder, buffers.of(self.op.source), dest, self.op.slice)
        return [dest]


@MODELS.of(tensor.ParallelInsertSlice)
class ParallelInsertSlice(Model[tensor.ParallelInsertSlice]):
    """Its destination is the loop's result, so it is always written in place."""

    def reads(self, use: Use) -> bool:
        """The parts that no iteration replaces are part of the result."""
        op = self.op
        if use.position == 0 or not (op.slice.has_zero_offsets and op.slice.has_unit_strides):
            return True
        return not all(proves(size, "==", Size(op.dest, dim)) for dim, size in enumerate(op.sizes))

    def writes(self, use: Use) -> bool:
        return use.position == 1

    def place_for_copy(self, use: Use) -> None:
        return None

    @property
    def joint_insertions(self) -> Sequence[SubsetInsertion]:
        users = self.op.dest.users
        return [op for op in users if isinstance(op, SubsetInsertion) and op.block is self.op.block]

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op = self.op
        assert op.parent is not None
        _strided_type(buffers.types, op.dest, op)
        source, dest = buffers.of(op.source), buffers.of(op.dest)
        buffers.copy_into_slice(buffers.rewriter.before(op.parent), source, dest, op.slice)
        return ()


# New tensors


def _new_tensor(buffers: Buffers, builder: Builder, like: Value) -> Value:
    type = buffers.types[like]
    sizes, space = dynamic_sizes_of(builder, like), buffers.types.spelled_space(type)
    return buffers.lowered(
        builder, bufferization.AllocTensor(dynamic_sizes=sizes, memory_space=space, result_types=[like.type])
    )


def element_region(op: ElementBody) -> Region:
    """The body of a pad or a generate, as that of a structured op with one init."""
    body = op.body.entry
    block = Block([op.results[0].type_as(TensorType).element])
    values: ValueMap = {
        argument: block.append(linalg.Index(dim=argument.position)).result for argument in body.arguments
    }
    for inner in body.ops[:-1]:
        block.append(clone(inner, values))
    block.append(linalg.Yield(values=[values.get(op.yielded, op.yielded)]))
    return Region(block)


def _mapped(buffers: Buffers, builder: Builder, like: Value, region: Region) -> Value:
    init = _new_tensor(buffers, builder, like)
    return buffers.lowered(builder, linalg.Map(inputs=[], inits=[init], region=region))


@MODELS.of(tensor.Empty)
class Empty(Model[tensor.Empty]):
    allocates = True

    def defines(self, result: Value) -> bool:
        return False

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        return [_new_tensor(buffers, builder, self.op.result)]


@MODELS.of(tensor.FromElements)
class FromElements(Model[tensor.FromElements]):
    allocates = True

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        buffer = buffers.of(_new_tensor(buffers, builder, self.op.result))
        shape = buffer.type_as(MemRefType).shape
        numbers = [index_constant(builder, number) for number in range(max(shape, default=0) * all(shape))]
        for element, indices in zip(self.op.elements, product(*(numbers[:size] for size in shape)), strict=True):
            builder.insert(memref.Store(value=element, memref=buffer, indices=indices))
        return [buffer]


@MODELS.of(tensor.Splat)
class Splat(Model[tensor.Splat]):
    allocates = True

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        body = Block([self.op.input.type], [linalg.Yield(values=[self.op.input])])
        return [_mapped(buffers, builder, self.op.result, Region(body))]


@MODELS.of(tensor.Generate)
class Generate(Model[tensor.Generate]):
    allocates = True

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        return [_mapped(buffers, builder, self.op.result, element_region(self.op))]


@MODELS.of(tensor.Pad)
class Pad(Model[tensor.Pad]):
    allocates = True

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return contiguous(self.op.result_type, types[self.op.source].memory_space)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op = self.op
        padded = buffers.of(_mapped(buffers, builder, op.result, element_region(op)))
        source = buffers.of(op.source)
        buffers.copy_into_slice(builder, source, padded, Slice.of(op.low, shapes.sizes(builder, source)))
        return [padded]


@MODELS.of(tensor.Concat)
class Concat(Model[tensor.Concat]):
    allocates = True

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op = self.op
        whole = buffers.of(_new_tensor(buffers, builder, op.result))
        sizes = shapes.sizes(builder, whole)
        offsets: list[Mixed] = [0] * len(sizes)
        for position, source in enumerate(buffers.of_each(op.inputs)):
            if position:
                offsets[op.dim] = affine.add(builder, offsets[op.dim], sizes[op.dim])
            sizes[op.dim] = shapes.dim(builder, source, op.dim)
            buffers.copy(builder, source, shapes.take_slice(builder, whole, Slice.of(offsets, sizes)))
        return [whole]
