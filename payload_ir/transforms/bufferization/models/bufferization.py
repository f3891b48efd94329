"""How the ops of the bufferization dialect bufferize."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from payload_ir.analysis.buffers import buffers_among, stored_by
from payload_ir.analysis.buffers.calls import CallGraph
from payload_ir.dialects import bufferization, func, memref
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, MemRefType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import AsyncStart, AsyncWait, Cast, RegionBranch, Terminator
from payload_ir.transforms.bufferization.buffer_types import BufferTypes, contiguous
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, DestinationModel, Model, OneShotAnalysisState
from payload_ir.transforms.bufferization.tensors import is_tensor
from payload_ir.transforms.building import shapes


@MODELS.of(bufferization.AllocTensor)
class AllocTensor(Model[bufferization.AllocTensor]):
    allocates = True

    def defines(self, result: Value) -> bool:
        return self.op.copy is not None

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        op, type = self.op, result.type_as(AnyTensorType)
        if op.memory_space is not None:
            return contiguous(type, op.memory_space)
        return types.allocated(result) if op.copy is None else contiguous(type, types[op.copy].memory_space)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op = self.op
        type = self.buffer_type(op.result, buffers.types)
        if not isinstance(type, MemRefType):
            raise refuse(op, "cannot allocate an unranked buffer").advise("cast the tensor to a ranked type first")
        if op.copy is None:
            return [buffers.allocate(builder, type, op.dynamic_sizes)]
        source = buffers.of(op.copy)
        buffer = buffers.allocate(builder, type, shapes.dynamic_sizes(builder, source))
        buffers.copy(builder, source, buffer)
        return [buffer]


@MODELS.of(bufferization.DeallocTensor)
class DeallocTensor(Model[bufferization.DeallocTensor]):
    def reads(self, use: Use) -> bool:
        return False

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        builder.insert(memref.Dealloc(memref=buffers.of(self.op.tensor)))
        return ()


@MODELS.of(bufferization.MaterializeInDestination)
class MaterializeInDestination(DestinationModel[bufferization.MaterializeInDestination]):
    """The op exists to put data in a given buffer, so its operands are never copied."""

    def reads(self, use: Use) -> bool:
        return use.position == 0

    def must_stay_in_place(self, use: Use) -> bool:
        return True

    def is_elementwise(self, read: Use, write: Use) -> bool:
        return True

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        dest = buffers.of(self.op.dest)
        buffers.copy(builder, buffers.of(self.op.source), dest)
        return [dest] if is_tensor(self.op.dest) else []


@MODELS.of(bufferization.ToTensor)
class ToTensor(Model[bufferization.ToTensor]):
    def is_writable(self, value: Value) -> bool:
        return self.op.writable

    def check(self, analysis: OneShotAnalysisState) -> None:
        if not self.op.restrict and self.op.result.is_used:
            raise refuse(self.op, "to_tensor ops without `restrict` are not supported by One-Shot Analysis").advise(
                "add 'restrict' if no other tensor stands for this buffer, or use 'copy-before-write'"
            )

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return types[self.op.buffer]


@MODELS.of(bufferization.ToBuffer)
class ToBuffer(Model[bufferization.ToBuffer]):
    """Nothing is known of what happens to the buffer, so it counts as written unless it is `read_only`."""

    @cached_property
    def readers(self) -> Sequence[Operation]:
        """The contents must last as long as the buffer is used, by a DMA too."""
        users = (user for each in self._aliases for user in each.users if not isinstance(user, memref.Dim))
        readers = [self.op, *users]
        tags = [start.tag_operands[0] for start in readers if isinstance(start, AsyncStart)]
        return [*readers, *(user for tag in tags for user in tag.users if isinstance(user, AsyncWait))]

    @cached_property
    def _aliases(self) -> Collection[Value]:
        return reachable_from([self.op.buffer], _taken_from)

    def writes(self, use: Use) -> bool:
        return not self.op.read_only

    def further_copies(self, analysis: OneShotAnalysisState) -> Iterator[tuple[Use, str]]:
        """The analysis cannot follow a buffer into memory, a caller or a new tensor, where later writes would show."""
        use, aliases = Use(self.op, 0), analysis.alias_set(self.op.tensor)
        if not analysis.is_in_place(use):
            return
        is_stored = any(each in self._aliases for reader in self.readers for each in stored_by(reader))
        is_shared = any(map(_is_known_to_callers, aliases.members))
        may_change = is_shared or any(write != use for _, write in aliases.writes)
        if is_stored and may_change:
            yield use, "its buffer is stored into memory"
        elif may_change and any(map(_makes_tensor, self.readers)):
            yield use, "its buffer becomes another tensor"
        elif is_shared and any(map(_returns_to_a_caller, self.readers)):
            yield use, "its buffer is returned to a caller, which may update the tensor"


def _is_known_to_callers(value: Value) -> bool:
    is_parameter = value.producer is None and isinstance(value.definer, func.Func)
    return is_parameter or any(isinstance(user, func.Return) for user in value.users)


def _makes_tensor(op: Operation) -> bool:
    return isinstance(op, bufferization.ToTensor) and op.result.is_used


def _returns_to_a_caller(op: Operation) -> bool:
    function = op.parent
    return (
        isinstance(op, func.Return) and isinstance(function, func.Func) and CallGraph(op.root).is_referenced(function)
    )


def _taken_from(buffer: Value) -> Iterator[Value]:
    """What may lead into the same memory: results of its users, and what a branch or a terminator passes it to."""
    for user in buffer.users:
        taker = user.parent if isinstance(user, Terminator) and user.parent else user
        received = [*taker.results, *(each for block in user.successors for each in block.arguments)]
        received += (
            each
            for region in taker.regions
            if region.blocks
            for each in region.entry.arguments
            if isinstance(taker, RegionBranch)
        )
        yield from received if isinstance(user, Cast) else buffers_among(received)
