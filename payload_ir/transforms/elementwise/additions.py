"""Lets a contraction accumulate into what is added to its result."""

from __future__ import annotations

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.linalg.loop_roles import is_contraction
from payload_ir.analysis.linalg.reductions import combiner_of
from payload_ir.dialects import linalg
from payload_ir.dialects.linalg.pointwise import Add
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import constant_of

FOLD_ADD_INTO_DEST = PatternSet()


@FOLD_ADD_INTO_DEST.of(Add)
def fold_add_into_dest(op: Add, rewriter: Rewriter) -> bool:
    """`add(matmul(a, b) outs(zeros), c)` becomes `matmul(a, b) outs(c)`."""
    if not op.results or {value.type for value in op.inputs} != {op.results[0].type}:
        return rewriter.no_match("it does not add two tensors of its result's type")
    for term, other in (op.inputs, op.inputs[::-1]):
        product = term.producer
        if isinstance(product, linalg.Structured) and rewriter.analyses[Dominance].is_available(other, product):
            break
    else:
        return rewriter.no_match("neither term comes from a structured op that runs after the other is known")
    combiner, addition = combiner_of(product, 0), op.yielded[0].producer
    if not is_contraction(product) or combiner is None or type(combiner) is not type(addition):
        return rewriter.no_match("the later term is not a sum of products")
    if not term.has_one_use or not _is_zero(product.inits[0]):
        return rewriter.no_match("the contraction has other uses, or does not start from zeros")
    if list((written := product.init_maps[0]).dim_positions) != sorted(written.used_dims):
        return rewriter.no_match("the contraction writes its result transposed")
    rewriter.update(product, inits=[other])
    rewriter.replace(op, product)
    return True


def _is_zero(value: Value) -> bool:
    while isinstance(value.producer, linalg.Fill | linalg.Copy):
        value = value.producer.inputs[0]
    number = constant_of(value)
    if isinstance(number, DenseElementsAttr):
        number = number.splat_value
    return isinstance(number, IntegerAttr | FloatAttr) and number.value == 0
