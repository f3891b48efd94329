"""How functions and calls bufferize, with `bufferize-function-boundaries`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.dialects import func
from payload_ir.ir.attributes import FALSE
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Use, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, FunctionType, Layout, MemRefType, RankedType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.bufferization.buffer_types import BufferTypes, any_layout
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.functions import LAYOUT, WRITABLE, assumed_summary, tensor_positions
from payload_ir.transforms.bufferization.model import MODELS, Alias, Model
from payload_ir.transforms.bufferization.models.cf import HoldsBlocks
from payload_ir.transforms.bufferization.state import Summary
from payload_ir.transforms.bufferization.tensors import is_tensor, tensors
from payload_ir.transforms.building import shapes


def _signature(function: func.Func, types: BufferTypes) -> FunctionType:
    """The function's type on buffers. Once the function is bufferized, that is the type it has."""

    def converted(type: Type, layout: object = None) -> Type:
        if not isinstance(type, AnyTensorType):
            return type
        buffer = types.at_boundary(type, function)
        if layout is None:
            return buffer
        if not isinstance(layout, Layout) or not isinstance(buffer, MemRefType):
            raise refuse(function, f"expects '{LAYOUT}' to be a layout, on a ranked tensor")
        return buffer.replace(layout=layout)

    inputs, results = function.function_type.inputs, function.function_type.results
    layouts = (function.argument_attributes(position).get(LAYOUT) for position in range(len(inputs)))
    return FunctionType(tuple(map(converted, inputs, layouts)), tuple(map(converted, results)))


@MODELS.of(func.Func)
class Func(HoldsBlocks[func.Func]):
    @property
    def involves_tensors(self) -> bool:
        type = self.op.function_type
        return bool(tensor_positions([*type.inputs, *type.results])) or super().involves_tensors

    def is_writable(self, value: Value) -> bool:
        is_parameter = value.block is self.op.body.entry
        return not is_parameter or self.op.argument_attributes(value.position).get(WRITABLE) is not FALSE

    def infer_types(self, types: BufferTypes) -> None:
        if not self.op.is_declaration:
            inputs = _signature(self.op, types).inputs
            for argument in tensors(self.op.body.entry.arguments):
                types.predict(argument, lambda value: _as_buffer(inputs[value.position]))
            types.infer_region(self.op.body)

    def bufferize(self, buffers: Buffers, builder: Builder) -> None:
        signature, rewriter = _signature(self.op, buffers.types), buffers.rewriter
        buffers.retype_blocks(self.op.body)
        for op in self.op.returns:
            rewriter.modify(op, operands=_passed(buffers, rewriter.before(op), op.operands, signature.results))
        rewriter.update(self.op, function_type=signature)


@MODELS.of(func.Return)
class Return(Model[func.Return]):
    """The function rewrites it."""


@MODELS.of(func.Call)
class Call(Model[func.Call]):
    @cached_property
    def callee(self) -> func.Func:
        callee = self.op.resolve(self.flow.symbols)
        if not isinstance(callee, func.Func):
            raise refuse(self.op, "does not call a 'func.func'")
        return callee

    @property
    def summary(self) -> Summary:
        return self.flow.summaries.get(self.callee) or assumed_summary(self.callee)

    def reads(self, use: Use) -> bool:
        return use.position in self.summary.read

    def writes(self, use: Use) -> bool:
        return use.position in self.summary.written

    def aliases(self, use: Use) -> Sequence[Alias]:
        summary = self.summary
        results = summary.aliasing_results[use.position]
        is_certain = len(results) == 1 and summary.equivalent_argument.get(results[0]) == use.position
        return [Alias(use, self.op.results[position], is_certain, is_certain) for position in results]

    def defines(self, result: Value) -> bool:
        """Unless it is certain to be an argument, the callee may have made it."""
        return result.position not in self.summary.equivalent_argument or super().defines(result)

    def is_writable(self, value: Value) -> bool:
        return value.position not in self.summary.read_only_results

    @property
    def shared_results(self) -> Iterable[tuple[Value, Value]]:
        return [(self.op.results[i], self.op.results[j]) for i, j in self.summary.shared_results]

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        """The callee may return a buffer that tells more of its shape than the tensor does."""
        returned, type = _as_buffer(_signature(self.callee, types).results[result.position]), result.type
        shapes_agree = getattr(returned, "shape", None) == getattr(type, "shape", None)
        if shapes_agree or not isinstance(type, AnyTensorType):
            return returned
        if isinstance(returned, MemRefType) and isinstance(type, RankedType) and returned.layout is not None:
            return returned.with_shape(type.shape)
        return any_layout(type, returned.memory_space)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        signature = _signature(self.callee, buffers.types)
        operands = _passed(buffers, builder, self.op.operands, signature.inputs)
        call = builder.insert(self.op.like(operands=operands, result_types=signature.results))
        return [
            shapes.cast(builder, new, self.buffer_type(old, buffers.types)) if is_tensor(old) else new
            for old, new in zip(self.op.results, call.results, strict=True)
        ]


def _as_buffer(type: Type) -> AnyMemRefType:
    assert isinstance(type, AnyMemRefType)
    return type


def _passed(buffers: Buffers, builder: Builder, values: Sequence[Value], types: Sequence[Type]) -> list[Value]:
    return [
        buffers.converted(builder, buffers.of(value), _as_buffer(type)) if is_tensor(value) else value
        for value, type in zip(values, types, strict=True)
    ]
