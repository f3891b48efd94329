"""The attributes of the gpu dialect that other dialects' ops and types carry. Its ops are not declared."""

from __future__ import annotations

from typing import Self

from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader
from payload_ir.schema.enums import EnumAttr


class DeviceMapping(EnumAttr):
    """Which id of a processor gives one induction variable of an `scf.forall`."""

    cases = ("x", "y", "z", *(f"linear_dim_{number}" for number in range(10)))


class BlockMapping(DeviceMapping):
    mnemonic = "gpu.block"


class WarpgroupMapping(DeviceMapping):
    mnemonic = "gpu.warpgroup"


class WarpMapping(DeviceMapping):
    mnemonic = "gpu.warp"


class ThreadMapping(DeviceMapping):
    mnemonic = "gpu.thread"


class LaneMapping(DeviceMapping):
    mnemonic = "gpu.lane"


class MappingMask(Attribute):
    """A bit for each processor that takes part."""

    mnemonic = "gpu.mask"
    bits: int

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        if not -(2**63) <= (bits := reader.integer()) < 2**64:
            raise reader.error("integer value too large")
        reader.expect(">")
        return cls(bits % 2**64)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{self.bits}>"


class AddressSpace(EnumAttr):
    """The memory space of a memref."""

    mnemonic = "gpu.address_space"
    cases = ("global", "workgroup", "private")


class MemorySpaceMapping(EnumAttr):
    """Where a promoted buffer is to live."""

    mnemonic = "gpu.memory_space"
    cases = AddressSpace.cases
