"""Makes arrays of returned buffers, each of which keeps its memory alive and no longer."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from numpy.lib.array_utils import byte_bounds

from payload_ir.execution.machine.cells import Array
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.ir.location import Location
from payload_ir.ir.types import AnyMemRefType, MemRefType
from payload_ir.native.calling.descriptors import Descriptor, descriptor_size, unpack_words
from payload_ir.transforms.conversion.llvm_common.descriptors import NOT_ALLOCATED


class BufferResult:
    def __init__(self, type: AnyMemRefType, is_tensor: bool, may_be_constant: bool) -> None:
        """A tensor, and what may be part of a constant global, is copied unless its array is the only one over it."""
        self.type, self.is_tensor, self.may_be_constant = type, is_tensor, may_be_constant
        self.size = descriptor_size(type)


class _Allocation:
    def __init__(self, address: int, free: Callable[[int], object]) -> None:
        self._address, self._free = address, free

    def __del__(self) -> None:
        self._free(self._address)


class Returns:
    """The buffers that one call returns."""

    def __init__(
        self, memrefs: Sequence[Array], kernel: object, free: Callable[[int], object], location: Location
    ) -> None:
        """`memrefs` are the arguments that are used in place. The kernel owns the globals."""
        self._memrefs, self._kernel, self._free, self._location = memrefs, kernel, free, location
        self._heap: dict[int, tuple[_Allocation, BufferResult]] = {}

    def array(self, result: BufferResult, data: bytes) -> Array:
        words, element = unpack_words(data), result.type.element
        if isinstance(result.type, MemRefType):
            descriptor = Descriptor.of(words)
        else:
            descriptor = Descriptor.at(words[1], rank=words[0])
            self._free(words[1])
        if not descriptor.aligned and all(descriptor.sizes):
            raise ExecutionError(f"there is not enough memory for a result, a '{result.type}'", self._location)
        if not descriptor.allocated:
            return self._of_argument(descriptor, result)
        if descriptor.allocated == NOT_ALLOCATED:
            view = descriptor.view(element, self._kernel)
            return view.copy() if result.is_tensor or result.may_be_constant else view
        if descriptor.allocated not in self._heap:
            self._heap[descriptor.allocated] = (allocation := _Allocation(descriptor.allocated, self._free)), result
            return descriptor.view(element, allocation)
        allocation, earlier = self._heap[descriptor.allocated]
        view = descriptor.view(element, allocation)
        return view.copy() if result.is_tensor or earlier.is_tensor else view

    def _of_argument(self, descriptor: Descriptor, result: BufferResult) -> Array:
        view = descriptor.view(result.type.element)
        if result.is_tensor:
            return view.copy()
        low, high = byte_bounds(view)
        owners = [array for array in self._memrefs if low < (span := byte_bounds(array))[1] and span[0] < high]
        if not owners:  # it is part of a tensor
            return view.copy()
        view = descriptor.view(result.type.element, owners)
        view.flags.writeable = all(array.flags.writeable for array in owners)
        return view
