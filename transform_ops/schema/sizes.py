"""Lists of sizes such as `[4, %size, [8]]`: numbers, params or handles, each of which may be scalable."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import DYNAMIC, index
from payload_ir.schema.mixed import Mixed, constant_int, merge_mixed, split_mixed
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.formats.directives import SHARED, print_mixed, read_int64
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from transform_ops.schema.context import Context
from transform_ops.schema.handles import Entity, ParamType
from transform_ops.schema.op import TransformOp


def _read(reader: Reader) -> tuple[list[Value], Sequence[int], list[bool]]:
    def entry() -> tuple[Mixed, bool]:
        is_scalable = reader.accept("[")
        size = reader.operand() if reader.peek("%") else read_int64(reader)
        if is_scalable:
            reader.expect("]")
        return size, is_scalable

    entries = reader.separated(entry, "[]")
    static, dynamic = split_mixed(size for size, _ in entries)
    return dynamic, static, [is_scalable for _, is_scalable in entries]


def _print(printer: Printer, dynamic: Sequence[Value], static: Sequence[int], scalable: Sequence[int]) -> str:
    entries = [print_mixed(printer, [size]) for size in merge_mixed(static, dynamic)]
    flags = scalable or [False] * len(entries)
    return f"[{', '.join(entry if flag else entry[1:-1] for entry, flag in zip(entries, flags, strict=True))}]"


SCALABLE_LIST = Directive(_read, _print)
"""Takes `($dynamic_sizes, $static_sizes, $scalable_flags)`."""


def _read_packed(reader: Reader) -> tuple[Value | None, Sequence[Value], Sequence[int]]:
    if not reader.accept("*"):
        dynamic, static = SHARED["mixed"].read(reader)
        return None, dynamic, static
    reader.expect("(")
    packed = reader.operand()
    reader.expect(")")
    return packed, (), ()


def _print_packed(printer: Printer, packed: Value | None, dynamic: Sequence[Value], static: Sequence[int]) -> str:
    return f"*({printer.value(packed)})" if packed else SHARED["mixed"].print(printer, dynamic, static)


PACKED_OR_LIST = Directive(_read_packed, _print_packed)
"""Takes `($packed, $dynamic_sizes, $static_sizes)`. `*(%sizes)` is one handle or param that holds the whole list."""


def verify_size_list(op: TransformOp, static: Sequence[int], dynamic: Sequence[Value]) -> None:
    if static.count(DYNAMIC) != len(dynamic):
        raise op.error(f"expected {static.count(DYNAMIC)} operands for the dynamic sizes, but got {len(dynamic)}")


def mixed_sizes(op: TransformOp, context: Context, static: Sequence[int], dynamic: Sequence[Value]) -> list[Mixed]:
    """Each param must hold one integer, and each handle point at one index value of the payload, or at its op."""
    return [size if isinstance(size, int) else _only_size(op, context, size) for size in merge_mixed(static, dynamic)]


def packed_sizes(op: TransformOp, context: Context, handle: Value) -> list[Mixed]:
    """One size for each entry of a handle or param."""
    return [_size(op, entity) for entity in context[handle]]


def sizes_for_each(
    op: TransformOp, context: Context, static: Sequence[int], dynamic: Sequence[Value], targets: int
) -> list[list[Mixed]]:
    """A list of sizes for each target, where each handle or param has an entry for each."""
    for handle in dynamic:
        if (count := len(context[handle])) != targets:
            is_param = isinstance(handle.type, ParamType)
            entries = "parameter values" if is_param else "dynamic size-producing operations"
            raise op.silenceable(f"expected as many {entries} ({count}) as target ops ({targets})").note(
                f"for this {'parameter' if is_param else 'handle'}", handle.location
            )
        for entity in context[handle]:
            if isinstance(entity, Operation | Value) and _index_value(entity) is None:
                failure = op.silenceable("expected sizes to be produced by ops with a single index-type result")
                raise failure.note("size producer op", entity.location).note("for this handle", handle.location)
    columns = [
        [size] * targets if isinstance(size, int) else packed_sizes(op, context, size)
        for size in merge_mixed(static, dynamic)
    ]
    return [[column[target] for column in columns] for target in range(targets)]


def _only_size(op: TransformOp, context: Context, handle: Value) -> Mixed:
    if len(payload := context[handle]) == 1:
        return _size(op, payload[0])
    if isinstance(handle.type, ParamType):
        raise op.definite(f"requires exactly one parameter associated with a size, not {len(payload)}")
    raise op.silenceable("handle must be mapped to exactly one payload op").note(
        f"mapped to {len(payload)} payload ops", handle.location
    )


def _size(op: TransformOp, entity: Entity) -> Mixed:
    if isinstance(entity, IntegerAttr):
        return entity.value
    if isinstance(entity, Attribute):
        raise op.definite(f"expected the parameter to be associated with an integer attribute, not {entity}")
    if (value := _index_value(entity)) is None:
        found = f"has {len(entity.results)} results" if isinstance(entity, Operation) else f"has type '{entity.type}'"
        raise op.silenceable("payload op must have exactly 1 index result to give a size").note(found, entity.location)
    return value


def _index_value(entity: Entity) -> Value | None:
    """The index value that the entity is, or that is its only result."""
    values = () if isinstance(entity, Attribute) else entity.results if isinstance(entity, Operation) else (entity,)
    return values[0] if len(values) == 1 and values[0].type is index else None


def known_sizes(op: TransformOp, context: Context, static: Sequence[int], dynamic: Sequence[Value]) -> list[int]:
    """For an op that needs numbers: each param must hold one integer, and each handle point at one index constant."""
    return [size if isinstance(size, int) else _number(op, context, size) for size in merge_mixed(static, dynamic)]


def _number(op: TransformOp, context: Context, handle: Value) -> int:
    payload = context[handle]
    if len(payload) != 1:
        if isinstance(handle.type, ParamType):
            raise op.silenceable(f"expected a single param for a size, not {len(payload)}")
        raise op.silenceable(f"a size requires param or handle that is mapped to 1 payload op, not {len(payload)}")
    (entity,) = payload
    if isinstance(entity, IntegerAttr):
        return entity.value
    if (value := _index_value(entity)) is None:
        raise op.silenceable("a size requires param or handle to be result of op with 1 index result")
    if (number := constant_int(value)) is None:
        raise op.silenceable("a size requires param or handle to be the result of a constant like op").note(
            "the size", value.location
        )
    return number
