"""Code that decides at run time whether to free a buffer."""

from __future__ import annotations

from payload_ir.analysis.buffers import shifts_address, viewed
from payload_ir.dialects import arith, memref
from payload_ir.ir.graph import Value
from payload_ir.ir.reachability import explore
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import bool_constant
from payload_ir.transforms.building.control import only_if


def address_of(builder: Builder, buffer: Value) -> Value:
    return builder.value(memref.ExtractAlignedPointerAsIndex(source=buffer))


def allocation_address(builder: Builder, buffer: Value) -> Value:
    """Looks through a view whose address is not that of its allocation."""
    views = list(explore([buffer], lambda each: filter(None, [viewed(each)])))
    is_shifted = any(view.producer is not None and shifts_address(view.producer) for view in views)
    return address_of(builder, views[-1] if is_shifted else buffer)


def free_if(builder: Builder, condition: Value, buffer: Value) -> None:
    only_if(builder, condition).insert(memref.Dealloc(memref=buffer))


def negation(builder: Builder, condition: Value) -> Value:
    return builder.value(arith.XOrI(lhs=bool_constant(builder, True), rhs=condition))


def both(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.AndI(lhs=lhs, rhs=rhs))


def either(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.OrI(lhs=lhs, rhs=rhs))


def differ(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.CmpI(predicate="ne", lhs=lhs, rhs=rhs))
