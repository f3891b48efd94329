"""Patterns that make an empty tensor in the shape in which it is used. They are no part of canonicalization."""

from __future__ import annotations

from payload_ir.dialects import tensor
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes


def fold_empty_patterns(*, single_use_only: bool = False) -> PatternSet:
    """A slice, reshape or concatenation of empty tensors becomes an empty tensor."""
    patterns = PatternSet()

    @patterns.of(tensor.ExtractSlice, tensor.ExpandShape, tensor.CollapseShape)
    def rearrange_empty(op: Operation, rewriter: Rewriter) -> bool:
        source = op.operands[0]
        if not _is_empty(source):
            return rewriter.no_match("the source is not a `tensor.empty`")
        if not source.has_one_use and single_use_only:
            return rewriter.no_match("the empty tensor has other uses")
        return _make_empty(rewriter, op)

    @patterns.of(tensor.Concat)
    def concatenate_empty(op: tensor.Concat, rewriter: Rewriter) -> bool:
        if not all(map(_is_empty, op.inputs)):
            return rewriter.no_match("an input is not a `tensor.empty`")
        return _make_empty(rewriter, op)

    return patterns


def _is_empty(value: Value) -> bool:
    return isinstance(value.producer, tensor.Empty)


def _make_empty(rewriter: Rewriter, op: Operation) -> bool:
    builder, type = rewriter.before(op), op.results[0].type_as(TensorType)
    (sizes,) = shapes.result_shapes(builder, op) or ()
    empty = builder.insert(tensor.Empty.of(sizes, type.element, type.encoding))
    rewriter.replace(op, [shapes.cast(builder, empty.result, type)])
    return True
