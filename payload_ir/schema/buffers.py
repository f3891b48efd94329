"""How buffers flow through an op, where its effects and the interfaces `View`, `Loop` and `RegionBranch` don't say.

Effects alone are enough for an op that reads, writes, frees or copies a buffer, or stores one into another.
"""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Operation, Value
from payload_ir.schema.op import Op
from payload_ir.schema.symbols import Symbol


class SelectLike(Op):
    """Its result is one of two operands, as an `i1` decides: MLIR's `SelectLikeOpInterface`.

    The operands are taken to be in the order of `arith.select`, unless the op has fields of these names.
    """

    @property
    def condition(self) -> Value:
        return self.operands[0]

    @property
    def true_value(self) -> Value:
        return self.operands[1]

    @property
    def false_value(self) -> Value:
        return self.operands[2]

    def verify(self) -> None:
        if len(self.operands) < 3 or len(self.results) != 1:
            raise self.error("is select-like, so it needs a condition, two values and one result")
        if not self.true_value.type is self.false_value.type is self.results[0].type:
            raise self.error("is select-like, so its 'true_value' and 'false_value' need the type of its result")


class Allocation(Op):
    """Only allocates its one result, and leaves it uninitialized. So it may be hoisted, and its buffer used again.

    The effect on the result says whether that is on the heap. MLIR has `AllocationOpInterface` for this.
    """

    @property
    def dynamic_sizes(self) -> Sequence[Value]:
        """One for each dynamic dimension of the result. An op that has any declares a field of this name."""
        return ()


class ConditionalFree(Op):
    """Frees buffers under conditions that are known at run time."""

    @property
    def entries(self) -> Sequence[tuple[Value, Value]]:
        """Each buffer, with an `i1` that has to be true for it to be freed."""
        raise NotImplementedError


class GlobalBuffer(Symbol):
    """Defines a buffer that lives as long as the program."""

    @property
    def is_constant(self) -> bool:
        return False

    def access(self) -> Operation:
        """A new op whose result is the buffer."""
        raise NotImplementedError


class GlobalAccess(Op):
    """Its result is the buffer of a `GlobalBuffer`."""

    @property
    def global_name(self) -> str:
        raise NotImplementedError


class SharesMemory(Op):
    """Its operand and its result stand for the same memory, though one is no buffer but a tensor or an address."""


class AddressArithmetic(Op):
    """If an operand is the address of a buffer, the result still leads into that buffer."""


class OnTensorsOnly(Op):
    """Touches no memory. It leaves its effects unknown only so that it is neither merged nor erased."""


class _Tagged(Op):
    @property
    def tag_operands(self) -> Sequence[Value]:
        """The tag buffer, and the indices of its cell."""
        raise NotImplementedError


class AsyncStart(_Tagged):
    """Starts a transfer, as of a DMA, that uses its buffers until an `AsyncWait` on the same cell of a tag."""

    @property
    def transferred(self) -> Sequence[Value]:
        raise NotImplementedError


class AsyncWait(_Tagged):
    """Ends the transfer that an `AsyncStart` began."""
