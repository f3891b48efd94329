"""The bufferization dialect: where tensors meet buffers, and who frees the buffers."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import (
    AnyMemRefType,
    AnyTensorType,
    RankedType,
    TensorType,
    UnrankedTensorType,
    element_type,
    i1,
    sizes_compatible,
)
from payload_ir.schema import (
    ALLOCATE,
    READ,
    WRITE,
    ConditionalFree,
    DestinationStyle,
    Effect,
    OnTensorsOnly,
    Op,
    Pure,
    SharesMemory,
    SubsetInsertion,
    attribute,
    flag,
    operand,
    optional_operand,
    optional_result,
    result_of,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import ANY_MEMREF, ANY_TENSOR, BOOL, INDEX, SHAPED
from payload_ir.schema.kinds import ANY_ATTR
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class AllocTensor(OnTensorsOnly, CustomSyntax, name="bufferization.alloc_tensor"):
    """A tensor that gets a buffer of its own. Its effects are left unknown, so that two are never merged."""

    dynamic_sizes: Sequence[Value] = variadic_operand(INDEX)
    copy: Value | None = optional_operand(ANY_TENSOR)
    size_hint: Value | None = optional_operand(INDEX)
    memory_space: Attribute | None = attribute(ANY_ATTR, default=None)
    result: Value = result_of(ANY_TENSOR)

    @classmethod
    def read(cls, reader: Reader) -> AllocTensor:
        sizes = [reader.check_type(size, INDEX.type) for size in reader.operands("()")]
        copy = size_hint = None
        if reader.accept("copy"):
            reader.expect("(")
            copy = reader.operand()
            reader.expect(")")
        if reader.accept("size_hint"):
            reader.expect("=")
            size_hint = reader.check_type(reader.operand(), INDEX.type)
        attributes = reader.attr_dict()
        reader.expect(":")
        type = reader.type()
        if copy is not None:
            copy = reader.check_type(copy, type)
        return cls(dynamic_sizes=sizes, copy=copy, size_hint=size_hint, attributes=attributes, result_types=[type])

    def print(self, printer: Printer) -> str:
        copy = f" copy({printer.value(self.copy)})" if self.copy else ""
        hint = f" size_hint={printer.value(self.size_hint)}" if self.size_hint else ""
        operands = f"({printer.values(self.dynamic_sizes)}){copy}{hint}"
        return f"{operands}{printer.attr_dict(self)} : {printer.term(self.result.type)}"

    def verify(self) -> None:
        type = self.result.type
        if self.copy is not None:
            if self.dynamic_sizes:
                raise self.error("dynamic sizes not needed when copying a tensor")
            if self.copy.type is not type:
                raise self.error("expected that `copy` and return type match")
        elif not isinstance(type, TensorType):
            raise self.error("expected a ranked tensor, or a `copy` to take the shape from")
        elif len(self.dynamic_sizes) != len(type.dynamic_dims):
            raise self.error(f"expected {len(type.dynamic_dims)} dynamic sizes")


class Clone(Op, name="bufferization.clone", syntax="$input attr-dict `:` type($input) `to` type($output)"):
    """A new heap buffer with the same contents. Writing to either of the two afterwards is undefined."""

    input: Value = operand(ANY_MEMREF)
    output: Value = result_of(ANY_MEMREF)

    @classmethod
    def of(cls, buffer: Value) -> Clone:
        return cls(input=buffer, result_types=[buffer.type])

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.input), Effect(WRITE, self.output), Effect(ALLOCATE, self.output)]


class MaterializeInDestination(
    DestinationStyle,
    SubsetInsertion,
    name="bufferization.materialize_in_destination",
    syntax="""$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest
        attr-dict `:` functional-type(operands, results)""",
):
    """Makes the contents of a tensor end up in a given buffer, or in the buffer of a given tensor."""

    source: Value = operand(ANY_TENSOR)
    dest: Value = operand(SHAPED)
    restrict: bool = flag()
    writable: bool = flag()
    result: Value | None = optional_result(ANY_TENSOR)

    @property
    def init_positions(self) -> range:
        return range(1, 2)

    @property
    def replaces_whole(self) -> bool:
        return True

    def infer_result_types(self) -> Sequence[Type]:
        return [self.dest.type] if isinstance(self.dest.type, AnyTensorType) else []

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE, self.dest)] if isinstance(self.dest.type, AnyMemRefType) else []

    def verify(self) -> None:
        source, dest = self.source.type, self.dest.type
        into_buffer = isinstance(dest, AnyMemRefType)
        if element_type(source) is not element_type(dest):
            raise self.error("failed to verify that all of {source, dest} have same element type")
        if not into_buffer and not isinstance(dest, AnyTensorType):
            raise self.error("'dest' must be a tensor or a memref")
        if self.restrict and not into_buffer:
            raise self.error("'restrict' is valid only for memref destinations")
        if self.writable != into_buffer:
            raise self.error("'writable' must be specified if and only if the destination is of memref type")
        if isinstance(source, RankedType) != isinstance(dest, RankedType):
            raise self.error("source/destination shapes are incompatible")
        if isinstance(source, RankedType) and isinstance(dest, RankedType):
            if source.rank != dest.rank:
                raise self.error("rank mismatch between source and destination shape")
            if not sizes_compatible(source.shape, dest.shape):
                raise self.error("source/destination shapes are incompatible")


class DeallocTensor(Op, name="bufferization.dealloc_tensor", syntax="$tensor attr-dict `:` type($tensor)"):
    tensor: Value = operand(ANY_TENSOR)


class _Conversion(SharesMemory):
    """Sees a tensor as a buffer, or the reverse."""

    def verify(self) -> None:
        source, result = self.operands[0].type, self.results[0].type
        ranked = [type for type in (source, result) if isinstance(type, RankedType)]
        if len(ranked) == 2 and not sizes_compatible(ranked[0].shape, ranked[1].shape):
            raise self.error("requires the same shape for all operands and results")
        if element_type(source) is not element_type(result):
            raise self.error("requires the same element type for all operands and results")
        if ranked and (len(ranked) == 1 or ranked[0].shape != ranked[1].shape):
            raise self.error("failed to verify that specified tensor and buffer types match: shapes do not match")


class ToTensor(
    _Conversion,
    name="bufferization.to_tensor",
    syntax="$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)",
):
    buffer: Value = operand(ANY_MEMREF, effect=READ)
    restrict: bool = flag()
    writable: bool = flag()
    result: Value = result_of(ANY_TENSOR)

    @classmethod
    def of(cls, buffer: Value, *, restrict: bool = False, writable: bool = False) -> ToTensor:
        type = tensor_type_of(buffer.type_as(AnyMemRefType))
        return cls(buffer=buffer, restrict=restrict, writable=writable, result_types=[type])


class ToBuffer(
    _Conversion,
    Pure,
    name="bufferization.to_buffer",
    syntax="$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
):
    tensor: Value = operand(ANY_TENSOR)
    read_only: bool = flag()
    buffer: Value = result_of(ANY_MEMREF)


class Dealloc(
    ConditionalFree,
    name="bufferization.dealloc",
    syntax="""(` ` `` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
        (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict""",
):
    """Frees, once, each allocation that is listed under a true condition and that no retained buffer is part of.

    Each result says whether the allocation of that retained buffer was listed under a true condition.
    """

    memrefs: Sequence[Value] = variadic_operand(ANY_MEMREF)
    conditions: Sequence[Value] = variadic_operand(BOOL)
    retained: Sequence[Value] = variadic_operand(ANY_MEMREF)
    updated_conditions: Sequence[Value] = variadic_result(BOOL)

    @property
    def entries(self) -> list[tuple[Value, Value]]:
        return list(zip(self.memrefs, self.conditions, strict=True))

    def infer_result_types(self) -> Sequence[Type]:
        return [i1] * len(self.retained)

    def verify(self) -> None:
        if len(self.memrefs) != len(self.conditions):
            raise self.error("must have the same number of conditions as memrefs to deallocate")
        if len(self.retained) != len(self.results):
            raise self.error("must have the same number of updated conditions (results) as retained operands")


def tensor_type_of(buffer: AnyMemRefType) -> AnyTensorType:
    if isinstance(buffer, RankedType):
        return TensorType(buffer.shape, buffer.element)
    return UnrankedTensorType(buffer.element)
