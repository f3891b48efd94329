"""An allocator for compiled code that knows what is live."""

from payload_ir.native.calling.descriptors import aligned_bytes


class CountingAllocator:
    def __init__(self):
        self.live, self.invalid_frees = {}, []

    def allocate(self, size, alignment):
        block = aligned_bytes(size + 1, alignment)
        self.live[block.ctypes.data] = block
        return block.ctypes.data

    def free(self, address):
        if self.live.pop(address, None) is None:
            self.invalid_frees.append(address)
