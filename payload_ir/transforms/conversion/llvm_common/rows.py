"""Elementwise ops on vectors of any rank. LLVM's have one dimension, so the others become arrays of rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from payload_ir.dialects import llvm
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, element_type
from payload_ir.rewriting.conversion import NotConvertible
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.schema.enums import FlagsAttr
from payload_ir.schema.op import Op
from payload_ir.transforms.conversion.llvm_common.builder import LLVMBuilder


def row_type(type: Type) -> Type:
    """What nested arrays hold, or the type itself."""
    while isinstance(type, llvm.ArrayType):
        type = type.element
    return type


def row_positions(type: Type) -> Iterator[tuple[int, ...]]:
    lengths = []
    while isinstance(type, llvm.ArrayType):
        lengths.append(range(type.length))
        type = type.element
    return product(*lengths)


def check_rows(builder: LLVMBuilder, type: Type, ops_each: int) -> None:
    """Refuses, where a pattern is about to make ops for each row of a vector that has too many."""
    count = ops_each
    while isinstance(type, llvm.ArrayType):
        count, type = count * type.length, type.element
    check_new_ops(builder.op, count, f"lowering this '{builder.op.name}' row by row")


def map_rows(
    builder: LLVMBuilder, operands: Sequence[Value], type: Type, compute: Callable[[Sequence[Value], Type], Value]
) -> Value:
    """A value of `type`. `compute` makes each row from those of the operands, and is told the type of a row.

    addf %a, %b : vector<2x4xf32>    ->    %r[0] = fadd %a[0], %b[0] : vector<4xf32>
                                           %r[1] = fadd %a[1], %b[1] : vector<4xf32>

    A scalar or a vector of one dimension is its own only row.
    """
    if not isinstance(type, llvm.ArrayType):
        return compute(operands, type)
    check_rows(builder, type, len(operands) + 2)
    result, row = builder.poison(type), row_type(type)
    for position in row_positions(type):
        rows = [builder.member(each, *position) if isinstance(each.type, llvm.ArrayType) else each for each in operands]
        result = builder.with_member(result, compute(rows, row), *position)
    return result


def fast_math(op: Operation) -> llvm.FastMath:
    """The op's `fastmath` flags, as LLVM's."""
    flags = op.attributes.get("fastmath")
    return llvm.FastMath(flags.flags) if isinstance(flags, FlagsAttr) else llvm.FastMath()


def replace_by_rows(builder: LLVMBuilder, compute: Callable[[Sequence[Value], Type], Value]) -> bool:
    """Replaces an elementwise op that has one result. See `map_rows`."""
    check_floats(builder.op)
    return builder.replace([map_rows(builder, builder.operands, builder.result_types[0], compute)])


def replace_one_to_one(builder: LLVMBuilder, kind: type[Op], **fields: object) -> bool:
    """Replaces an elementwise op by an instruction with the same operands and flags, and with these fields."""
    op = builder.op
    assert isinstance(op, Op)
    if issubclass(kind, llvm.WithFastMath):
        fields["fastmath"] = fast_math(op)
    kept = op.discardable_attributes
    return replace_by_rows(builder, lambda rows, type: builder.instruction(kind, rows, type, kept, **fields))


def check_floats(op: Operation) -> None:
    """Small floats become integers, on which LLVM's float instructions do not work."""
    for value in (*op.operands, *op.results):
        if isinstance(type := element_type(value.type), FloatType) and not llvm.is_compatible(type):
            raise NotConvertible(f"LLVM does not compute with '{type}'")
