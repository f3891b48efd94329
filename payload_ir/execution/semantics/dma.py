"""What the DMA ops of the memref and affine dialects share."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from payload_ir.execution.machine import access
from payload_ir.execution.machine.buffers import Buffer
from payload_ir.execution.machine.core import ELEMENTS_PER_STEP, Frame
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType, Shape


class Address(NamedTuple):
    """An element of a memref."""

    memref: Value
    indices: Shape

    @property
    def memory_space(self) -> int:
        space = self.memref.type_as(MemRefType).memory_space
        return space.value if isinstance(space, IntegerAttr) else 0

    def rows(self, frame: Frame, count: int, length: int, stride: int) -> Buffer:
        """A view of `count` runs of `length` adjacent elements, the first of which starts here."""
        buffer = frame.buffer(self.memref)
        if count and length:
            access.locate(buffer, self.indices)
        return buffer.view(buffer.offset + int(np.dot(self.indices, buffer.strides)), (count, length), (stride, 1))


def start_transfer(frame: Frame, source: Address, target: Address, tag: Address, counts: Shape) -> None:
    """`counts` are the number of elements and, for a strided transfer, the stride and the elements per stride.

    The stride applies in the slower memory space, which has the lower number. Within one space it is the source's.
    """
    count, stride, length = counts if len(counts) > 1 else (counts[0], 1, 1)
    if frame.buffer(source.memref).element is not frame.buffer(target.memref).element:
        raise Unsupported("its source and target hold different types")
    if count < 0 or length <= 0 or count % length:
        raise Trap(FaultKind.UNDEFINED, f"{count} elements can't be transferred in runs of {length}")
    strides = (length, stride) if target.memory_space < source.memory_space else (stride, length)
    ends = (end.rows(frame, count // length, length, step) for end, step in zip((source, target), strides, strict=True))
    frame.memory.start_transfer(next(ends), next(ends), tag.rows(frame, 1, 1, 1))
    frame.machine.spend(count // ELEMENTS_PER_STEP)


def await_transfers(frame: Frame, tag: Address) -> None:
    frame.memory.await_transfers(tag.rows(frame, 1, 1, 1))
