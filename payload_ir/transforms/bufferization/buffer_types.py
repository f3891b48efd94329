"""Predicts the buffer type of each tensor, since a loop's body is rewritten before what it yields is known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.dialects import bufferization
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    AnyTensorType,
    MemRefType,
    RankedType,
    ShapedType,
    StridedLayout,
    TensorType,
    UnrankedMemRefType,
)
from payload_ir.schema.interfaces import Branch
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.options import LayoutChoice, Options
from payload_ir.transforms.bufferization.tensors import owner_of, tensors


def contiguous(type: ShapedType, space: Attribute | None) -> AnyMemRefType:
    """A buffer of the same shape with the identity layout."""
    if isinstance(type, RankedType):
        return MemRefType(type.shape, type.element, None, space)
    return UnrankedMemRefType(type.element, space)


def any_layout(type: ShapedType, space: Attribute | None) -> AnyMemRefType:
    """The type to which every strided buffer of that shape can be cast."""
    if isinstance(type, RankedType):
        return MemRefType(type.shape, type.element, StridedLayout((DYNAMIC,) * type.rank, DYNAMIC), space)
    return UnrankedMemRefType(type.element, space)


def passed_to(argument: Value) -> list[Value]:
    """What each branch to the argument's block passes for it."""
    assert argument.block is not None
    edges = argument.block.incoming
    return [op.passed(edge)[argument.position] for op, edge in edges if isinstance(op, Branch)]


class _InfersTypes(Protocol):
    def infer_types(self, types: BufferTypes) -> None: ...


class BufferTypes:
    """`types[value]` is the type that the buffer of a tensor will have: MLIR's `getBufferType`."""

    def __init__(self, options: Options, model_of: Callable[[Operation], _InfersTypes]) -> None:
        self.options = options
        self._model_of = model_of
        self._predicted: dict[Value, AnyMemRefType | Refusal] = {}
        """A refusal is kept, and raised only when the type is asked for."""

    def __getitem__(self, value: Value) -> AnyMemRefType:
        if isinstance(value.type, AnyMemRefType):
            return value.type
        if isinstance(value.producer, bufferization.ToTensor):
            return value.producer.buffer.type_as(AnyMemRefType)
        predicted = self._predicted.get(value) or self.unknown(value)
        if isinstance(predicted, Refusal):
            raise predicted
        return predicted

    # Types that follow from the options

    def default_space(self, type: Type, op: Operation) -> Attribute | None:
        if self.options.must_infer_memory_space:
            raise refuse(op, "could not infer memory space").advise(
                "without 'must-infer-memory-space' it takes the default one"
            )
        return type.encoding if self.options.use_encoding_for_memory_space and isinstance(type, TensorType) else None

    def spelled_space(self, type: AnyMemRefType) -> Attribute | None:
        """The `memory_space` attribute that an `alloc_tensor` needs to end up in the same space as this type."""
        is_implied = not (self.options.must_infer_memory_space or self.options.use_encoding_for_memory_space)
        return IntegerAttr(0) if type.memory_space is None and not is_implied else type.memory_space

    def allocated(self, value: Value) -> AnyMemRefType:
        return contiguous(value.type_as(AnyTensorType), self.default_space(value.type, owner_of(value)))

    def unknown(self, value: Value) -> AnyMemRefType:
        """The type for a tensor whose producer is not bufferized, so that nothing is known of its layout."""
        space = self.default_space(value.type, owner_of(value))
        return _with_layout(value.type_as(AnyTensorType), space, self.options.unknown_type_conversion)

    def at_boundary(self, type: AnyTensorType, function: Operation) -> AnyMemRefType:
        space = None if self.options.must_infer_memory_space else self.default_space(type, function)
        return _with_layout(type, space, self.options.function_boundary_type_conversion)

    def common(self, values: Iterable[Value], op: Operation, mismatch: str) -> AnyMemRefType:
        """The type for a place that any of the values may reach. `mismatch` is the error if there is none."""
        first, *others = dict.fromkeys(self[value] for value in values)
        if any(other.memory_space is not first.memory_space for other in others):
            raise refuse(op, mismatch)
        return any_layout(first, first.memory_space) if others else first

    # Inference

    def predict(self, value: Value, compute: Callable[[Value], AnyMemRefType]) -> bool:
        """Records the type that `compute` gives for the value, and says whether that changed the prediction."""
        before = self._predicted.get(value)
        if isinstance(before, Refusal):
            return False
        try:
            self._predicted[value] = compute(value)
        except Refusal as refusal:
            self._predicted[value] = refusal
        return self._predicted[value] is not before

    def infer(self, op: Operation) -> None:
        self._model_of(op).infer_types(self)

    def infer_block(self, block: Block) -> None:
        for op in block.ops:
            self.infer(op)

    def infer_region(self, region: Region) -> None:
        """Predicts types in a region until they settle. Its entry arguments must be predicted already."""
        blocks = reverse_post_order(region)
        reachable, done = set(blocks), set[Block | None]()
        for argument in tensors(a for block in region.blocks if block not in reachable for a in block.arguments):
            self.predict(argument, lambda value: self._joined(value, []))
        for block in blocks:
            for argument in tensors(block.arguments) if done else ():
                known = [value for value in passed_to(argument) if value.block in done or not region.contains(value)]
                self.predict(argument, lambda value: self._joined(value, known))  # noqa: B023
            self.infer_block(block)
            done.add(block)
        arguments = tensors(argument for block in blocks[1:] for argument in block.arguments)
        while self.widen(arguments, lambda value: self._joined(value, [value, *passed_to(value)])):
            for block in blocks:
                self.infer_block(block)

    def widen(self, values: Sequence[Value], compute: Callable[[Value], AnyMemRefType]) -> bool:
        """Predicts each again, and says whether any changed."""
        return sum(self.predict(value, compute) for value in values) > 0

    def _joined(self, argument: Value, incoming: Sequence[Value]) -> AnyMemRefType:
        op = owner_of(argument)
        if not incoming:
            raise refuse(op, "could not infer buffer type of block argument").advise("remove the unreachable block")
        return self.common(incoming, op, "incoming operands of block argument have inconsistent memory spaces")


def _with_layout(type: AnyTensorType, space: Attribute | None, choice: LayoutChoice) -> AnyMemRefType:
    return contiguous(type, space) if choice == "identity-layout-map" else any_layout(type, space)
