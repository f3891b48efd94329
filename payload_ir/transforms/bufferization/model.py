"""What bufferization needs to know of an op: MLIR's `BufferizableOpInterface`.

The analysis, the insertion of copies and the rewrite all ask here. A plugin finds here all that a model needs:

    @MODELS.of(Negate)                          # a destination-style op, which also takes buffers
    class NegateModel(DestinationModel[Negate]):
        def reads(self, use: Use) -> bool:
            return not self.writes(use)         # it overwrites all of its init
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from payload_ir.ir.graph import Operation, OpResult, Use, Value, block_arguments
from payload_ir.ir.types import AnyMemRefType, UnrankedTensorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import DestinationStyle, ModelTable, SubsetInsertion
from payload_ir.transforms.bufferization.buffer_types import BufferTypes, any_layout, contiguous
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.state import Alias, AnalysisState, OneShotAnalysisState
from payload_ir.transforms.bufferization.subsets import as_tensor_insertion
from payload_ir.transforms.bufferization.tensors import is_tensor, tensor_uses, tensors

__all__ = [
    "MODELS", "Alias", "AnalysisState", "BufferTypes", "Buffers", "Builder", "DestinationModel", "Model",
    "OneShotAnalysisState", "ReaderModel", "Use", "ViewModel", "any_layout", "contiguous", "is_tensor", "refuse",
]  # fmt: skip

_Op = TypeVar("_Op", bound=Operation)
_Destination = TypeVar("_Destination", bound=DestinationStyle)


class Model(Generic[_Op]):
    """One op as bufferization sees it. By default it reads its tensors, and its results share no buffer with them.

    The names in parentheses are those of the methods of `BufferizableOpInterface`.
    """

    allocates: ClassVar[bool] = False
    """Whether each result is a new buffer (`bufferizesToAllocation`)."""

    def __init__(self, op: _Op, flow: AnalysisState) -> None:
        self.op = op
        self.flow = flow

    @property
    def involves_tensors(self) -> bool:
        op = self.op
        return bool(tensors(op.operands) or tensors(op.results) or (op.regions and tensors(block_arguments(op))))

    # What the op would do to buffers

    def reads(self, use: Use) -> bool:
        """Whether the contents matter (`bufferizesToMemoryRead`). A partial write counts, since it keeps the rest."""
        return True

    @property
    def readers(self) -> Sequence[Operation]:
        """The ops at which its reads happen."""
        return [self.op]

    def writes(self, use: Use) -> bool:
        """Whether the op would change the operand's buffer (`bufferizesToMemoryWrite`)."""
        return False

    def aliases(self, use: Use) -> Sequence[Alias]:
        """The results and block arguments that may share the operand's buffer (`getAliasingValues`)."""
        return ()

    def sources(self, value: Value) -> Sequence[Alias]:
        """The reverse of `aliases`, for a result or a block argument (`getAliasingOpOperands`)."""
        return [alias for use in tensor_uses(self.op) for alias in self.aliases(use) if alias.value is value]

    def defines(self, result: Value) -> bool:
        """Whether the op puts contents into the result (`resultBufferizesToMemoryWrite`).

        False if it passes an operand's contents on, or leaves them undefined.
        """
        sources = self.sources(result)
        return not sources or any(self.flow.writes(alias.use) for alias in sources)

    def is_writable(self, value: Value) -> bool:
        """Whether other ops may write to the buffer of a result or a block argument (`isWritable`)."""
        return isinstance(value, OpResult)

    @property
    def shared_results(self) -> Iterable[tuple[Value, Value]]:
        """Results that may be one buffer, whatever becomes of the operands."""
        return ()

    # What the analysis must respect, and what it may overlook

    def must_stay_in_place(self, use: Use) -> bool:
        """Whether a copy of the operand is ruled out (`mustBufferizeInPlace`)."""
        return isinstance(use.value.type, UnrankedTensorType)

    def is_elementwise(self, read: Use, write: Use) -> bool:
        """Whether an element is read only just before that element is written (`bufferizesToElementwiseAccess`)."""
        return False

    @property
    def insertion(self) -> SubsetInsertion | None:
        """The op, if it puts one tensor into a part of another. It does not read the part that it replaces."""
        return as_tensor_insertion(self.op)

    @property
    def joint_insertions(self) -> Sequence[SubsetInsertion]:
        """Its own insertion, and any others that update the same destination along with it."""
        return [self.insertion] if self.insertion else []

    def check(self, analysis: OneShotAnalysisState) -> None:
        """Raises a Refusal if the op cannot be bufferized as decided (`verifyAnalysis`)."""

    # Copies

    def place_for_copy(self, use: Use) -> Operation | None:
        """The op before which a copy of the operand goes; None if it is never copied."""
        return self.op

    def further_copies(self, analysis: OneShotAnalysisState) -> Iterable[tuple[Use, str]]:
        """Operands to copy although they have no conflict, each with the reason (`resolveConflicts`)."""
        return ()

    # Rewriting

    def infer_types(self, types: BufferTypes) -> None:
        """Predicts the buffer types of all that the op defines, in its regions too."""
        for region in self.op.regions:
            types.infer_region(region)
        for result in tensors(self.op.results):
            types.predict(result, lambda value: self.buffer_type(value, types))

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        """The type of the buffer that `bufferize` will give for a result (`getBufferType`)."""
        if self.allocates:
            return types.allocated(result)
        sources = self.sources(result)
        return types[sources[0].use.value] if sources and sources[0].equivalent else types.unknown(result)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value] | None:
        """Builds the replacement before the op and gives a value for each result; a buffer may stand for a tensor.

        None keeps the op, which the model may have changed in place. The ops inside have been bufferized already.
        """
        return None


class UnknownModel(Model[Operation]):
    """For an op that stays on tensors: it may read and write every operand, and hand any of them on."""

    def writes(self, use: Use) -> bool:
        return True

    def aliases(self, use: Use) -> Sequence[Alias]:
        arguments = [argument for region in self.op.regions if region.blocks for argument in region.entry.arguments]
        return [Alias(use, value, False, False) for value in tensors([*self.op.results, *arguments])]

    def is_writable(self, value: Value) -> bool:
        return False

    def must_stay_in_place(self, use: Use) -> bool:
        return False

    @property
    def insertion(self) -> None:
        return None

    def place_for_copy(self, use: Use) -> None:
        return None

    def infer_types(self, types: BufferTypes) -> None:
        for region in self.op.regions:
            for block in region.blocks:
                types.infer_block(block)


class ViewModel(Model[_Op]):
    """The result is the buffer of the first operand, or a part of it, and nothing is read or written."""

    is_whole: ClassVar[bool] = True

    def reads(self, use: Use) -> bool:
        return False

    def aliases(self, use: Use) -> Sequence[Alias]:
        return [Alias(use, self.op.results[0], self.is_whole)] if use.position == 0 else ()


class DestinationModel(Model[_Destination]):
    """Each init is written, and becomes a result: MLIR's `DstBufferizableOpInterfaceExternalModel`."""

    def writes(self, use: Use) -> bool:
        return use.position in self.op.init_positions

    def aliases(self, use: Use) -> Sequence[Alias]:
        return [Alias(use, self.op.result_for(use))] if self.writes(use) else ()

    def sources(self, value: Value) -> Sequence[Alias]:
        return self.aliases(self.op.init_of(value)) if isinstance(value, OpResult) else ()

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value] | None:
        """By default the same op takes buffers, and has no results."""
        operands = buffers.of_each(self.op.operands)
        on_buffers = builder.insert(self.op.like(operands=operands, result_types=()))
        for old, new in zip(self.op.regions, on_buffers.regions, strict=True):
            builder.rewriter.move_blocks(old, new)
        return [operands[position] for position in self.op.init_positions]


class ReaderModel(Model[Operation]):
    """The same op takes buffers, and its results are no tensors."""

    def bufferize(self, buffers: Buffers, builder: Builder) -> None:
        builder.rewriter.modify(self.op, operands=buffers.of_each(self.op.operands))


MODELS = ModelTable[type[Model[Any]]]("payload_ir.transforms.bufferization.models")
