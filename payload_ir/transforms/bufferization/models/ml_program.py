"""A global becomes a `memref.global`, of rank 0 for a scalar.

%t = ml_program.global_load @g         %g = memref.get_global @g
ml_program.global_store @g = %u   ->   %t = memref.alloc()
use(%t)                                memref.copy %g, %t
                                       memref.copy %u, %g
                                       use(%t)
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from payload_ir.analysis.buffers import buffers_among
from payload_ir.dialects import memref, ml_program
from payload_ir.ir.attributes import UNIT, FloatAttr, IntegerAttr
from payload_ir.ir.caching import cached_property
from payload_ir.ir.elements import DenseElementsAttr, ElementsAttr, number_type
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import AnyMemRefType, MemRefType, TensorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import WRITE, DestinationStyle, Terminator
from payload_ir.schema.symbols import SymbolTable
from payload_ir.schema.traits import all_effects
from payload_ir.transforms.bufferization.buffer_types import BufferTypes
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, AnalysisState, Model, OneShotAnalysisState
from payload_ir.transforms.bufferization.tensors import is_tensor, tensors

_Access = TypeVar("_Access", bound=ml_program.Access)


def _storage(op: Operation, type: Type) -> MemRefType:
    if isinstance(type, TensorType) and type.is_static:
        return MemRefType(type.shape, type.element)
    if number_type(type) is None:
        raise refuse(op, f"needs a global that is a number or a tensor of static shape, not a '{type}'")
    return MemRefType((), type)


@MODELS.of(ml_program.Global)
class Global(Model[ml_program.Global]):
    involves_tensors = True

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op, type = self.op, _storage(self.op, self.op.type)
        is_external = isinstance(op.value, ml_program.ExternAttr)
        definition = memref.Global(
            sym_name=op.sym_name,
            sym_visibility=None if is_external else op.sym_visibility,  # a private one would not be linked
            type=type,
            initial_value=None if is_external else self._contents(TensorType(type.shape, type.element)),
            constant=not op.is_mutable,
        )
        builder.insert(definition)
        return ()

    def _contents(self, type: TensorType) -> Attribute:
        value = self.op.value
        if value is None:
            return UNIT
        if isinstance(value, IntegerAttr | FloatAttr) and value.type is self.op.type:
            return DenseElementsAttr.splat(value, type)
        if not isinstance(value, ElementsAttr) or (value.type.shape, value.type.element) != (type.shape, type.element):
            raise refuse(self.op, f"has an initial value that is no '{self.op.type}'")
        return value


class _AccessModel(Model[_Access]):
    involves_tensors = True

    def __init__(self, op: _Access, flow: AnalysisState) -> None:
        super().__init__(op, flow)
        self.definition = op.global_in(flow.symbols)  # looked up now, before it is replaced
        self._is_local = not op.symbol.nested and self.definition.parent is op.enclosing(SymbolTable)

    def check(self, analysis: OneShotAnalysisState) -> None:
        if not (self.flow.options.bufferize_function_boundaries or analysis.root.contains(self.definition)):
            raise refuse(self.op, "can only be bufferized together with its global").advise("bufferize the module")

    def storage(self, builder: Builder, type: Type) -> Value:
        if not self._is_local:
            raise refuse(self.op, "names a global of another module, which 'memref.get_global' cannot")
        return builder.value(memref.GetGlobal(symbol=self.op.symbol.root, result_types=[_storage(self.op, type)]))


@MODELS.of(ml_program.Load)
class Load(_AccessModel[ml_program.Load]):
    @cached_property
    def _copies(self) -> bool:
        return self.definition.is_mutable and _may_outlive_a_store(self.op)

    def is_writable(self, value: Value) -> bool:
        return self._copies

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        return _storage(self.op, result.type)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        storage = self.storage(builder, self.op.result.type)
        if not is_tensor(self.op.result):
            return [builder.value(memref.Load(memref=storage, indices=()))]
        if not self._copies:
            return [storage]
        return [buffers.reallocated(builder, storage, storage.type_as(MemRefType), "the global may change meanwhile")]


@MODELS.of(ml_program.GlobalStore)
class Store(_AccessModel[ml_program.GlobalStore]):
    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        value = self.op.value
        storage = self.storage(builder, value.type)
        if is_tensor(value):
            buffers.copy(builder, buffers.of(value), storage)
        else:
            builder.insert(memref.Store(value=value, memref=storage, indices=()))
        return ()


def _may_outlive_a_store(load: ml_program.Load) -> bool:
    """False if all uses of the tensor and of its views are over before anything is written."""
    users = [user for view in reachable_from([load.result], _views_of) for user in view.users]
    assert load.block is not None
    pending = {load.block.ancestor_of(user) for user in users}
    if None in pending or any(map(_hands_on, users)):
        return True
    op: Operation | None = load
    while pending and op and (op := op.next):
        if (effects := all_effects(op)) is None or any(effect.access & WRITE for effect in effects):
            return True
        pending.discard(op)
    return False


def _views_of(tensor: Value) -> Iterator[Value]:
    """The results that may share its buffer. Not those of an op that writes to it, since that op gets a copy."""
    return (view for user in tensor.users if not isinstance(user, DestinationStyle) for view in tensors(user.results))


def _hands_on(user: Operation) -> bool:
    """Whether the tensor may live on where `_views_of` can't follow it."""
    if isinstance(user, DestinationStyle):
        return False
    return isinstance(user, Terminator) or bool(user.regions) or bool(buffers_among(user.results))
