"""Predicts the buffer types that rewriting one op needs, without going through the function around it."""

from __future__ import annotations

from payload_ir.dialects import bufferization
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import explore
from payload_ir.ir.types import AnyMemRefType
from payload_ir.transforms.bufferization.buffer_types import BufferTypes
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.tensors import is_tensor, owner_of, tensors


def types_around(op: Operation, flow: TensorFlow) -> BufferTypes:
    """The buffer types of all tensors that the op, or an op inside it, uses or defines."""
    types = _TypesOnDemand(flow)

    def sources(value: Value) -> list[Value]:
        return [alias.use.value for alias in flow.sources(value)] if flow.is_bufferizable(owner_of(value)) else []

    used = tensors(value for member in op.walk() for value in (*member.operands, *member.results))
    for value in reversed(list(explore(used, sources))):  # the farthest first, so that a long chain needs no recursion
        types.demand(value)
    types.is_complete = True
    return types


class _TypesOnDemand(BufferTypes):
    def __init__(self, flow: TensorFlow) -> None:
        super().__init__(flow.options, flow.model)
        self.is_complete = False
        self._flow = flow
        self._demanded: set[Operation] = set()

    def __getitem__(self, value: Value) -> AnyMemRefType:
        if not self.is_complete and is_tensor(value):
            self.demand(value)
        return super().__getitem__(value)

    def demand(self, value: Value) -> None:
        owner = owner_of(value)
        is_known = value in self._predicted or owner in self._demanded or isinstance(owner, bufferization.ToTensor)
        if not is_known and self._flow.is_bufferizable(owner):
            self._demanded.add(owner)
            self.infer(owner)
