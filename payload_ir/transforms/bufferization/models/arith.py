"""How arith ops on tensors bufferize."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, builtin, memref
from payload_ir.ir.graph import Use, Value
from payload_ir.ir.types import AnyMemRefType, MemRefType, element_type, i1
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.bufferization.buffer_types import BufferTypes
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, Alias, Model, ViewModel


@MODELS.of(arith.Constant)
class Constant(Model[arith.Constant]):
    """Becomes a constant global, which equal constants share."""

    def is_writable(self, value: Value) -> bool:
        return False

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return types.allocated(result)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        module, type = self.op.enclosing(builtin.Module), buffers.types.allocated(self.op.results[0])
        if module is None or not isinstance(type, MemRefType):
            raise refuse(self.op, "needs a ranked type, and a module around it to hold the global")
        symbol = buffers.constants.global_for(module, self.op, type)
        return [builder.value(memref.GetGlobal(symbol=symbol, result_types=[type]))]


@MODELS.of(arith.IndexCast)
class IndexCast(ViewModel[arith.IndexCast]):
    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return types[self.op.input].with_element(element_type(result.type))

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        type = self.buffer_type(self.op.results[0], buffers.types)
        return [builder.value(self.op.like(operands=[buffers.of(self.op.input)], result_types=[type]))]


@MODELS.of(arith.Select)
class Select(Model[arith.Select]):
    def reads(self, use: Use) -> bool:
        return use.position == 0

    def aliases(self, use: Use) -> Sequence[Alias]:
        return [Alias(use, self.op.results[0], definite=False)] if use.position else ()

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return types.common(self.op.operands[1:], self.op, "inconsistent memory space on true/false operands")

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        condition, *choices = self.op.operands
        if condition.type is not i1:
            raise refuse(self.op, "only i1 condition values are supported").advise(
                "an elementwise choice bufferizes as a 'linalg.select'"
            )
        type = self.buffer_type(self.op.results[0], buffers.types)
        choices = [buffers.converted(builder, buffer, type) for buffer in buffers.of_each(choices)]
        return [builder.value(self.op.like(operands=[condition, *choices], result_types=[type]))]
