"""Running the memref dialect."""

from __future__ import annotations

from math import prod

from payload_ir.analysis.buffers.arenas import PLANNED
from payload_ir.dialects import memref
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.execution.machine import access
from payload_ir.execution.machine.arenas import ELEMENT_AS_PLANNED
from payload_ir.execution.machine.buffers import Buffer, Storage, check_sizes, print_shape, row_major
from payload_ir.execution.machine.cells import INDEX_MASK, as_signed, element_bytes, number_of
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.core import ELEMENTS_PER_STEP, SEMANTICS, Frame, Results, check_shape
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.execution.machine.kernels import combiner_op
from payload_ir.execution.machine.races import Touch
from payload_ir.execution.semantics.dma import Address, await_transfers, start_transfer
from payload_ir.ir.attributes import UNIT, TypeAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType, Shape, StridedLayout
from payload_ir.schema.mixed import merge_mixed

# Lifetimes


@SEMANTICS.of(memref.Alloc, memref.Alloca)
def _allocate(op: memref.Alloc | memref.Alloca, frame: Frame) -> Results:
    type = op.type
    if op.symbols and isinstance(type.layout, StridedLayout):
        offset, *strides = frame.indices(merge_mixed([type.layout.offset, *type.layout.strides], op.symbols))
        type = type.replace(layout=StridedLayout(tuple(strides), offset))
    storage = Storage.HEAP if isinstance(op, memref.Alloc) else Storage.STACK
    buffer = frame.machine.allocate(storage, type, frame.indices(op.sizes))
    if "bufferization.manual_deallocation" in op.attributes:
        buffer.allocation.holder = None
    return buffer


@SEMANTICS.of(memref.Dealloc)
def _free(op: memref.Dealloc, frame: Frame) -> None:
    frame.memory.free(frame.buffer(op.memref).allocation)


@SEMANTICS.of(memref.Realloc)
def _reallocate(op: memref.Realloc, frame: Frame) -> Results:
    old, type = frame.buffer(op.source), op.result.type_as(MemRefType)
    size = type.shape[0] if op.dynamic_size is None else frame.index(op.dynamic_size)
    new, kept = frame.machine.allocate(Storage.HEAP, type, (size,)), [min(size, old.shape[0])]
    frame.memory.copy(old.view(old.offset, kept, old.strides), new.view(0, kept, new.strides))
    frame.memory.free(old.allocation)
    return new


@SEMANTICS.of(memref.AllocaScope)
def _scope(op: memref.AllocaScope, frame: Frame) -> Results:
    height = frame.memory.stack_height
    results = frame.run(op.body)
    frame.memory.unwind(height, op)
    return results


@SEMANTICS.of(memref.GetGlobal)
def _global(op: memref.GetGlobal, frame: Frame) -> Results:
    machine = frame.machine
    definition = machine.resolve(op, op.symbol)
    assert isinstance(definition, memref.Global)
    if definition not in machine.globals:
        if definition.initial_value is None and definition.is_public:
            raise Unsupported(f"@{op.symbol} is defined elsewhere")
        machine.op = definition
        buffer = machine.globals[definition] = machine.allocate(Storage.GLOBAL, definition.type, definition.type.shape)
        if definition.initial_value is not None and definition.initial_value is not UNIT:
            buffer.allocation.cells[buffer.everywhere()] = array_constant(definition.initial_value)
        buffer.allocation.is_constant = definition.constant
    return machine.globals[definition]


# Accesses


@SEMANTICS.of(memref.Load)
def _load(op: memref.Load, frame: Frame) -> Results:
    return access.load(frame, frame.buffer(op.memref), frame.indices(op.indices))


@SEMANTICS.of(memref.Store)
def _store(op: memref.Store, frame: Frame) -> None:
    access.store(frame, frame.buffer(op.memref), frame.indices(op.indices), frame[op.value])


@SEMANTICS.of(memref.Copy)
def _copy(op: memref.Copy, frame: Frame) -> None:
    source = frame.buffer(op.source)
    frame.memory.copy(source, frame.buffer(op.target))
    frame.machine.spend(prod(source.shape) // ELEMENTS_PER_STEP)


@SEMANTICS.of(memref.AtomicRMW, memref.GenericAtomicRMW)
def _atomic(op: memref.AtomicRMW | memref.GenericAtomicRMW, frame: Frame) -> Results:
    buffer = frame.buffer(op.memref)
    position = int(access.locate(buffer, frame.indices(op.indices)))
    old = frame.memory.load(buffer, position, Touch.ATOMIC)
    if isinstance(op, memref.GenericAtomicRMW):
        frame.run(op.body, [old])
        new = frame.scalar(frame.end.operands[0])
    elif op.kind == "assign":
        new = frame.scalar(op.value)
    else:
        (new,) = frame.machine.known_kernel(combiner_op(op.kind, op.value.type)).on_scalars(old, frame.scalar(op.value))
    frame.memory.store(buffer, position, new, Touch.ATOMIC)
    return old


@SEMANTICS.of(memref.DmaStart)
def _dma_start(op: memref.DmaStart, frame: Frame) -> None:
    source = Address(op.source, frame.indices(op.source_indices))
    target = Address(op.target, frame.indices(op.target_indices))
    counts = frame.indices(count for count in (op.element_count, op.stride, op.elements_per_stride) if count)
    start_transfer(frame, source, target, Address(op.tag, frame.indices(op.tag_indices)), counts)


@SEMANTICS.of(memref.DmaWait)
def _dma_wait(op: memref.DmaWait, frame: Frame) -> None:
    await_transfers(frame, Address(op.tag, frame.indices(op.tag_indices)))


@SEMANTICS.of(memref.Prefetch)
def _no_effect(op: Operation, frame: Frame) -> None:
    return None


# Views


def as_declared(buffer: Buffer, result: Value) -> Buffer:
    """Compiled code believes the type, so the view must have the shape and the layout that it states."""
    type = result.type
    check_shape(buffer.shape, type)
    if isinstance(type, MemRefType) and 0 not in buffer.shape and (layout := type.strided):
        has_strides = buffer.is_contiguous if type.layout is None else buffer.has_strides(layout.strides)
        if not has_strides or layout.offset not in (DYNAMIC, buffer.offset):
            actual = StridedLayout(buffer.strides, buffer.offset)
            raise Trap(FaultKind.SHAPE_MISMATCH, f"a buffer with the layout {actual} is no '{type}'")
    return buffer


@SEMANTICS.of(memref.Cast, memref.MemorySpaceCast, memref.AssumeAlignment)
def _cast(op: memref.Cast | memref.MemorySpaceCast | memref.AssumeAlignment, frame: Frame) -> Results:
    return as_declared(frame.buffer(op.source), op.result)


@SEMANTICS.of(memref.DistinctObjects)
def _distinct(op: memref.DistinctObjects, frame: Frame) -> Results:
    return frame.all(op.sources)


@SEMANTICS.of(memref.SubView)
def _subview(op: memref.SubView, frame: Frame) -> Results:
    source, window, dropped = frame.buffer(op.source), access.Window.of(op, frame), op.dropped_dims
    window.check_within(source.shape, *source.allocation.history)
    offset = source.offset + sum(at * stride for at, stride in zip(window.offsets, source.strides, strict=True))
    strides = [step * stride for step, stride in zip(window.strides, source.strides, strict=True)]
    view = source.view(offset, without_dims(window.sizes, dropped), without_dims(strides, dropped))
    return as_declared(view, op.result)


@SEMANTICS.of(memref.ReinterpretCast)
def _reinterpret(op: memref.ReinterpretCast, frame: Frame) -> Results:
    (offset,), sizes, strides = access.Window.of(op, frame)
    check_sizes(sizes)
    return as_declared(frame.buffer(op.source).view(offset, sizes, strides), op.result)


@SEMANTICS.of(memref.ExpandShape)
def _expand(op: memref.ExpandShape, frame: Frame) -> Results:
    source, shape = frame.buffer(op.source), frame.indices(op.output_shape)
    check_sizes(shape)
    groups = [[shape[dim] for dim in group] for group in op.reassociation]
    access.check_same_shape(source.shape, tuple(map(prod, groups)), "the source")
    strides = [step * stride for group, stride in zip(groups, source.strides, strict=True) for step in row_major(group)]
    return as_declared(source.view(source.offset, shape, strides or row_major(shape)), op.result)


@SEMANTICS.of(memref.CollapseShape)
def _collapse(op: memref.CollapseShape, frame: Frame) -> Results:
    source, shape, strides = frame.buffer(op.source), [], []
    for group in op.reassociation:
        part = source.view(0, [source.shape[dim] for dim in group], [source.strides[dim] for dim in group])
        stride = source.strides[next((dim for dim in reversed(group) if source.shape[dim] != 1), group[-1])]
        if 0 not in source.shape and not part.has_strides([stride * step for step in row_major(part.shape)]):
            raise Trap(FaultKind.SHAPE_MISMATCH, f"the dimensions {list(group)} do not follow each other in memory")
        shape.append(prod(part.shape))
        strides.append(stride)
    return as_declared(source.view(source.offset, shape, strides), op.result)


def requested_shape(frame: Frame, source: Value, shape: Value) -> Shape:
    """What a reshape asks for, in a tensor or a buffer."""
    cells = frame.contents(shape)
    if flaw := int(cells["flaw"].max(initial=0)):
        raise frame.machine.misuse(flaw, "an index or a size")
    sizes = tuple(as_signed(cells["bits"], number_of(shape.type).width).tolist())
    if min(sizes, default=0) < 0 or prod(sizes) != prod(frame.shape(source)):
        message = f"{print_shape(frame.shape(source))} elements can't take the shape {print_shape(sizes)}"
        raise Trap(FaultKind.SHAPE_MISMATCH, message)
    return sizes


@SEMANTICS.of(memref.Reshape)
def _reshape(op: memref.Reshape, frame: Frame) -> Results:
    source, shape = frame.buffer(op.source), requested_shape(frame, op.source, op.shape)
    return as_declared(source.view(source.offset, shape, row_major(shape)), op.result)


@SEMANTICS.of(memref.Transpose)
def _transpose(op: memref.Transpose, frame: Frame) -> Results:
    source, order = frame.buffer(op.source), op.order
    return source.view(source.offset, [source.shape[dim] for dim in order], [source.strides[dim] for dim in order])


@SEMANTICS.of(memref.View)
def _view(op: memref.View, frame: Frame) -> Results:
    source, type, shift = frame.buffer(op.source), op.result.type_as(MemRefType), frame.index(op.byte_shift)
    shape = frame.indices(merge_mixed(type.shape, op.dynamic_sizes))
    number_of(type)  # refuses elements that the machine lacks
    if PLANNED in op.attributes:
        return _planned_buffer(op, source, shift, shape, frame)
    # In a run in doubles, the source's elements are wider than a byte.
    size = element_bytes(type.element) // element_bytes(source.element)
    access.Window((shift,), (prod(shape) * size,), (1,)).check_within(source.shape, *source.allocation.history)
    start, misalignment = divmod(source.start + shift, size)
    if misalignment:
        raise Unsupported(f"a shift of {shift} bytes is not aligned for '{type.element}'")
    return Buffer(source.allocation, type.element, 0, shape, row_major(shape), start, is_view_of_bytes=True)


def _planned_buffer(op: memref.View, source: Buffer, shift: int, shape: Shape, frame: Frame) -> Buffer:
    element, planned = op.result.type_as(MemRefType).element, op.attributes.get(ELEMENT_AS_PLANNED)
    check_sizes(shape)
    size = prod(shape) * element_bytes(planned.value if isinstance(planned, TypeAttr) else element)
    access.Window((shift,), (size,), (1,)).check_within(source.shape, *source.allocation.history)
    place = range(source.start + shift, source.start + shift + size)
    flaw = frame.machine.uninitialized()
    return frame.memory.carve(source.allocation, place, op.attributes[PLANNED], element, shape, flaw)


# Metadata


@SEMANTICS.of(memref.Dim)
def _dim(op: memref.Dim, frame: Frame) -> Results:
    return access.size_along(frame, op.source, op.index)


@SEMANTICS.of(memref.Rank)
def _rank(op: memref.Rank, frame: Frame) -> Results:
    return len(frame.shape(op.source))


@SEMANTICS.of(memref.ExtractAlignedPointerAsIndex)
def _pointer(op: memref.ExtractAlignedPointerAsIndex, frame: Frame) -> Results:
    source = frame.buffer(op.source)
    return source.allocation.address + (source.start and source.start * element_bytes(source.element))


@SEMANTICS.of(memref.ExtractStridedMetadata)
def _metadata(op: memref.ExtractStridedMetadata, frame: Frame) -> Results:
    source = frame.buffer(op.source)
    numbers = (source.offset, *source.shape, *source.strides)
    return [source.view(0, (), ()), *(number & INDEX_MASK for number in numbers)]
