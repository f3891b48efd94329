"""The ops between tensors and buffers, which left memref, and reshapes, which gained their output shape."""

from __future__ import annotations

from math import prod

from payload_ir.ir.attributes import UNIT, IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, MemRefType, RankedType, TensorType, UnrankedTensorType, index
from payload_ir.schema import Op
from payload_ir.schema.kinds import DENSE_I64S, I64, array_of
from payload_ir.schema.mixed import Mixed, split_mixed
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS, build, recast

SPELLINGS.names |= {
    "memref.clone": "bufferization.clone",
    "memref.tensor_load": "bufferization.to_tensor",
    "memref.buffer_cast": "bufferization.to_buffer",
    "bufferization.to_memref": "bufferization.to_buffer",
    "memref.tensor_store": "bufferization.materialize_in_destination",
    "linalg.tensor_expand_shape": "tensor.expand_shape",
    "linalg.tensor_collapse_shape": "tensor.collapse_shape",
}


def _buffer_and_tensor(reader: Reader) -> tuple[Type, Type]:
    """`: memref<...>`, and the tensor type that goes with it."""
    reader.expect(":")
    buffer = reader.type()
    if not isinstance(buffer, AnyMemRefType):
        raise reader.error("expected a memref type")
    if isinstance(buffer, MemRefType):
        return buffer, TensorType(buffer.shape, buffer.element)
    return buffer, UnrankedTensorType(buffer.element)


@SPELLINGS.syntax("memref.tensor_load", "bufferization.to_tensor")
def _to_tensor(kind: type[Op], reader: Reader) -> Op:
    source = reader.operand()
    attributes = {word: UNIT for word in ("restrict", "writable") if reader.accept(word)} | reader.attr_dict()
    buffer, tensor = _buffer_and_tensor(reader)
    return kind.create([reader.check_type(source, buffer)], [tensor], attributes)


@SPELLINGS.syntax("memref.buffer_cast", "bufferization.to_memref")
def _to_buffer(kind: type[Op], reader: Reader) -> Op:
    source = reader.operand()
    attributes = {word: UNIT for word in ("read_only",) if reader.accept(word)} | reader.attr_dict()
    buffer, tensor = _buffer_and_tensor(reader)
    return kind.create([reader.check_type(source, tensor)], [buffer], attributes)


@SPELLINGS.syntax("memref.tensor_store")
def _tensor_store(kind: type[Op], reader: Reader) -> Op:
    operands, attributes = reader.operands(), reader.attr_dict()
    reader.check_types(operands, _buffer_and_tensor(reader)[::-1])
    return kind.create(operands, (), attributes)


@SPELLINGS.upgrade("memref.tensor_store")
def _store_is_writable(op: Op, reader: Reader) -> None:
    op.attributes["writable"] = UNIT


@SPELLINGS.upgrade("memref.assume_alignment")
def _gains_its_result(op: Op, reader: Reader) -> Op | None:
    return None if op.results else recast(op, type(op), result_types=[value.type for value in op.operands[:1]])


_EXPANSIONS = ("tensor.expand_shape", "memref.expand_shape", "linalg.tensor_expand_shape")
_GROUPS = array_of(array_of(I64))


@SPELLINGS.syntax(*_EXPANSIONS)
def _expansion(kind: type[Op], reader: Reader) -> Op:
    source, groups, attributes = reader.operand(), reader.attribute(), reader.attr_dict()
    reader.expect(":")
    reader.check_type(source, reader.type())
    reader.expect("into")
    return kind.create([source], [reader.type()], {"reassociation": groups, **attributes})


@SPELLINGS.upgrade(*_EXPANSIONS)
def _compute_output_shape(op: Op, reader: Reader) -> Op | None:
    """Each group could have one dynamic size, which is the source's size over the static ones."""
    groups, results = op.attributes.get("reassociation"), [result.type for result in op.results]
    if "static_output_shape" in op.attributes or groups is None or not _GROUPS.accepts(groups):
        return None
    if len(op.operands) != 1 or len(results) != 1 or not isinstance(results[0], RankedType):
        return None
    sizes: list[Mixed] = list(shape := results[0].shape)
    for position, group in enumerate(_GROUPS.decode(groups)):
        if not all(0 <= dim < len(shape) for dim in group):
            raise reader.op_error("reassociation index is out of bounds")
        dynamic = [dim for dim in group if shape[dim] == DYNAMIC]
        if len(dynamic) > 1:
            raise reader.op_error("a group with several dynamic sizes needs output_shape")
        for dim in dynamic:
            sizes[dim] = _share(reader, op, position, prod(shape[other] for other in group if other != dim))
    static, values = split_mixed(sizes)
    op.attributes["static_output_shape"] = DENSE_I64S.encode(static)
    return recast(op, type(op), operands=[*op.operands, *values])


def _share(reader: Reader, op: Op, dim: int, divisor: int) -> Value:
    def constant(number: int) -> Value:
        return reader.precede(build(reader, "arith.constant", value=IntegerAttr(number, index)))

    size = reader.precede(build(reader, f"{op.dialect}.dim", source=op.operands[0], index=constant(dim)))
    return size if divisor == 1 else reader.precede(build(reader, "arith.divui", lhs=size, rhs=constant(divisor)))
