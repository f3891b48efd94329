"""Where compiled code gets its heap buffers."""

from __future__ import annotations

from ctypes import CDLL, CFUNCTYPE, c_size_t, c_void_p
from typing import Any, Protocol

from payload_ir.transforms.conversion.llvm_common.descriptors import MALLOC_ALIGNMENT

ROLES = {
    **dict.fromkeys(("malloc", "mlirAlloc", "_mlir_memref_to_llvm_alloc"), "malloc"),
    **dict.fromkeys(("aligned_alloc", "mlirAlignedAlloc", "_mlir_memref_to_llvm_aligned_alloc"), "aligned_alloc"),
    **dict.fromkeys(("free", "mlirFree", "mlirAlignedFree", "_mlir_memref_to_llvm_free"), "free"),
}
"""The names under which programs call the three functions of C."""

system_free = CFUNCTYPE(None, c_void_p)(("free", CDLL(None)))


class Allocator(Protocol):
    """Takes the place of `malloc` and `free`. Any thread may call it, and it must not raise."""

    def allocate(self, size: int, alignment: int) -> int:
        """The address of `size` bytes."""

    def free(self, address: int) -> None:
        """Also called for a returned buffer, when its last array is gone."""


def replacement_name(role: str) -> str:
    """LLVM removes calls of `malloc` and `free` where it can, and with them the faults that an allocator looks for."""
    return f"allocator.{role}"


def allocator_callbacks(allocator: Allocator) -> dict[str, Any]:
    def malloc(size: int) -> int:
        return allocator.allocate(size, MALLOC_ALIGNMENT)

    def aligned_alloc(alignment: int, size: int) -> int:
        return allocator.allocate(size, alignment)

    def free(address: int | None) -> None:
        if address:
            allocator.free(address)

    return {
        replacement_name("malloc"): CFUNCTYPE(c_void_p, c_size_t)(malloc),
        replacement_name("aligned_alloc"): CFUNCTYPE(c_void_p, c_size_t, c_size_t)(aligned_alloc),
        replacement_name("free"): CFUNCTYPE(None, c_void_p)(free),
    }
