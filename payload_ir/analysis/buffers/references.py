"""Follows what refers to a buffer without being one (a cast, an address, a tensor) through branches, loops and calls.

`AliasAnalysis` follows such a reference only from op to op, since a block argument that holds one can't own the buffer.

    %p = address of %a
    cf.br ^next(%p)
  ^next(%q):
    load(%q)               uses %a, if that is still in scope; if not, %a has escaped
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from payload_ir.analysis.buffers.accesses import is_buffer, stored_by
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.control_flow.junctions import Slot
from payload_ir.ir.caching import cached_property
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.types import AnyTensorType, VectorType
from payload_ir.schema import AddressArithmetic, Cast, ReturnLike, SelectLike, SharesMemory, Terminator
from payload_ir.schema.functions import CallLike
from payload_ir.schema.traits import has_no_effects

if TYPE_CHECKING:
    from payload_ir.analysis.buffers.aliasing import AliasAnalysis


def passes_reference_on(op: Operation, result: Value) -> bool:
    """Whether a result may lead into the memory that an operand refers to."""
    return isinstance(op, AddressArithmetic | SelectLike | Cast) or not isinstance(result.type, NumberType | VectorType)


class PassedReferences:
    def __init__(self, aliasing: AliasAnalysis) -> None:
        self._aliasing, self._dominance = aliasing, Dominance()
        self.used: dict[Operation, list[Value]] = {}
        """The buffers that each op uses through a reference that was passed on."""
        self.escaping: dict[Operation, list[Value]] = {}
        """The buffers to which an op passes on a reference that outlives them. A tensor gets a copy instead."""
        for reference in aliasing.definitions:
            for use in () if is_buffer(reference) else reference.uses:
                if use.op.block in aliasing.flow.blocks and (receivers := self._receivers(use)):
                    self._follow(use, receivers)

    @cached_property
    def _slots(self) -> Mapping[Use, Slot]:
        return self._aliasing.flow.slots_sent()

    def _receivers(self, use: Use) -> list[Value]:
        if isinstance(use.op, CallLike):
            return [it for it in use.op.results if it.type is use.value.type or passes_reference_on(use.op, it)]
        return self._slots[use].receivers if use in self._slots else []

    def _taken_from(self, value: Value) -> Iterator[Value]:
        for use in value.uses:
            yield from self._receivers(use)
            for result in () if use in self._slots else use.op.results:
                if isinstance(use.op, SharesMemory) or passes_reference_on(use.op, result):
                    yield result

    def _follow(self, passed: Use, receivers: list[Value]) -> None:
        sources = self._aliasing.sources
        behind = reachable_from([passed.value], lambda each: () if is_buffer(each) else sources(each))
        followers = reachable_from(receivers, self._taken_from)
        uses = [use for value in followers for use in value.uses if self._needs_memory(use)]
        for buffer in filter(is_buffer, behind):
            lost = reachable_from([it for it in followers if not self._is_in_scope(buffer, it)], self._taken_from)
            for use in uses:
                if self._dominance.is_available(buffer, use.op):
                    self.used.setdefault(use.op, []).append(buffer)
            escapes = any(use.value in lost or self._leaves_function(use) for use in uses)
            if escapes and not isinstance(passed.value.type, AnyTensorType):
                self.escaping.setdefault(passed.op, []).append(buffer)

    def _needs_memory(self, use: Use) -> bool:
        """An address that is only passed on and compared does not, as when deallocation tells buffers apart."""
        only_computes = has_no_effects(use.op) and not isinstance(use.op, Terminator)
        return not (isinstance(use.value.type, NumberType) and (use in self._slots or only_computes))

    def _is_in_scope(self, buffer: Value, reference: Value) -> bool:
        """Where the reference is defined. If not, that may refer to the buffer of an earlier iteration."""
        block, op = reference.block, reference.producer
        assert block is not None and block.first is not None
        arrive_together = op is None and buffer.producer is None and buffer.block is block
        return not arrive_together and self._dominance.is_available(buffer, op or block.first)

    def _leaves_function(self, use: Use) -> bool:
        is_returned = isinstance(use.op, ReturnLike) and use.op.parent is self._aliasing.flow.scope
        return is_returned or (use.value in stored_by(use.op) and not is_buffer(use.value))
