"""Splits the print of a vector into prints of scalars and punctuation, which the runtime has functions for."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, scf, vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import IntegerType, StridedLayout, VectorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import convert, index_constant
from payload_ir.transforms.building.vector import shape_cast
from payload_ir.transforms.conversion.vector_to_scf.rows import Counting


def print_each_element(op: vector.Print, rewriter: Rewriter) -> bool:
    """Each dimension becomes a loop between brackets.

    print %v : vector<2xf32>    ->    print <open>
                                      for %i = 0 to 2 { print %v[%i]; if %i < 1 { print <comma> } }
                                      print <close>
    """
    if op.source is None or not isinstance(type := op.source.type, VectorType):
        return rewriter.no_match("it prints no vector")
    if type.rank > 1 and any(type.scalable):
        return rewriter.no_match("a scalable vector of several dimensions cannot be indexed by counters")
    builder = rewriter.before(op)
    flat = _with_whole_bytes(builder, op.source)
    if type.rank > 1:
        flat = shape_cast(builder, flat, VectorType((type.element_count,), vector.lane_type(flat.type)))
    _print_nested(builder, flat, type, [])
    rewriter.replace(op, vector.Print(punctuation=op.punctuation))
    return True


def _with_whole_bytes(builder: Builder, value: Value) -> Value:
    """Widens integers to 8, 16, 32... bits, since back ends are unreliable on vectors of other widths."""
    type = value.type_as(VectorType)
    if not isinstance(element := type.element, IntegerType):
        return value
    width = max(8, 1 << (element.width - 1).bit_length())
    if width == element.width:
        return value
    signless = builder.fold(vector.BitCast.of(value, type.with_element(IntegerType(element.width))))
    wide = convert(builder, signless, IntegerType(width), unsigned=element.width == 1 or element.signedness == "u")
    return builder.fold(vector.BitCast.of(wide, type.with_element(element.replace(width=width))))


def _print_nested(builder: Builder, flat: Value, type: VectorType, counters: Sequence[Value]) -> None:
    dims = vector.dims_of(type) or (vector.UNIT_DIM,)
    if len(counters) == len(dims):
        position = [_linear(builder, counters, type)] if type.rank else []
        element = builder.value(vector.Extract.of(flat, position))
        builder.insert(vector.Print(source=element, punctuation="no_punctuation"))
        return
    counting = Counting.along(builder, dims[len(counters)])
    last = builder.value(arith.SubI(lhs=counting.end, rhs=counting.one))

    def iteration(builder: Builder, counter: Value) -> Sequence[Value]:
        _print_nested(builder, flat, type, [*counters, counter])
        has_next = builder.value(arith.CmpI(predicate="ult", lhs=counter, rhs=last))
        separator = builder.rewriter.at_end(builder.insert(scf.If.of(has_next, with_else=False)).then_block)
        separator.insert(vector.Print(punctuation="comma"))
        separator.insert(scf.Yield())
        return ()

    builder.insert(vector.Print(punctuation="open"))
    counting.loop(builder, (), iteration)
    builder.insert(vector.Print(punctuation="close"))


def _linear(builder: Builder, counters: Sequence[Value], type: VectorType) -> Value:
    *outer, (total, _) = zip(counters, StridedLayout.row_major(type.shape).strides, strict=True)
    for counter, stride in reversed(outer):
        term = builder.value(arith.MulI(lhs=counter, rhs=index_constant(builder, stride)))
        total = builder.value(arith.AddI(lhs=total, rhs=term))
    return total
