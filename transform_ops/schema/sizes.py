"""Lists of sizes such as `[4, %size, [8]]`: numbers, params or handles, each of which may be scalable."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import index
from payload_ir.schema.mixed import Mixed, constant_int, merge_mixed, split_mixed
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.formats.directives import read_int64, spell_mixed
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from transform_ops.schema.context import Context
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


def _spell(printer: Printer, dynamic: Sequence[Value], static: Sequence[int], scalable: Sequence[int]) -> str:
    entries = [spell_mixed(printer, [size]) for size in merge_mixed(static, dynamic)]
    flags = scalable or [False] * len(entries)
    return f"[{', '.join(entry if flag else entry[1:-1] for entry, flag in zip(entries, flags, strict=True))}]"


SCALABLE_LIST = Directive(_read, _spell)
"""Takes `($dynamic_sizes, $static_sizes, $scalable_flags)`."""


def known_sizes(op: TransformOp, context: Context, static: Sequence[int], dynamic: Sequence[Value]) -> list[int]:
    """For an op that needs numbers: each param must hold one integer, and each handle point at one index constant."""
    return [size if isinstance(size, int) else _number(op, context, size) for size in merge_mixed(static, dynamic)]


def _number(op: TransformOp, context: Context, handle: Value) -> int:
    payload = context[handle]
    if len(payload) != 1:
        raise op.silenceable(f"requires a size to be mapped to exactly one payload op or param, not {len(payload)}")
    (entity,) = payload
    if isinstance(entity, IntegerAttr):
        return entity.value
    values = () if isinstance(entity, Attribute) else entity.results if isinstance(entity, Operation) else (entity,)
    if len(values) != 1 or values[0].type is not index:
        raise op.silenceable("requires a size to be an integer param, or a payload op with exactly one index result")
    if (number := constant_int(values[0])) is None:
        raise op.silenceable("requires a size to be constant").note("the size", values[0].location)
    return number
