"""Reductions over a single element, and contractions."""

from __future__ import annotations

from payload_ir.analysis.vector.contents import mask_sizes
from payload_ir.dialects import arith, vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.reductions import combine
from payload_ir.transforms.building.vector import masking_of, shape_cast
from payload_ir.transforms.canonicalization.tables import PATTERNS


def _squeezed(builder: Builder, value: Value, like: Value) -> Value:
    """Drops unit dimensions, to the shape of another value."""
    type = value.type_as(VectorType)
    if isinstance(like.type, VectorType):
        return shape_cast(builder, value, like.type.with_element(type.element))
    return builder.value(vector.Extract.of(value, [0] * type.rank))


@PATTERNS.of(vector.MultiReduction)
def _reduces_unit_dimensions(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """A reduction over dimensions of size 1 becomes one elementwise op on the source and the accumulator."""
    reduced = {
        position: dim for position, dim in enumerate(vector.dims_of(op.source.type)) if position in op.reduction_dims
    }
    if any(dim != vector.UNIT_DIM for dim in reduced.values()):
        return rewriter.no_match("a reduced dimension is not of size 1")
    if not vector.can_combine(op.kind, vector.lane_type(op.acc.type)):
        return rewriter.no_match("the reduction kind has no arith op for this element type")
    root, mask = masking_of(op)
    builder = rewriter.before(root)
    active = mask and _squeezed(builder, mask, op.result)
    lanes = _squeezed(builder, op.source, op.result)
    result = combine(builder, op.kind, op.acc, lanes)
    if mask and active:
        # Lanes that are off in a parallel dimension are unspecified. One that reduces nothing keeps the accumulator.
        sizes = mask_sizes(mask)
        otherwise = lanes if sizes and all(sizes[position] == 1 for position in reduced) else op.acc
        result = builder.value(arith.Select(condition=active, true_value=result, false_value=otherwise))
    rewriter.replace(root, [result])
    return True


@PATTERNS.of(vector.Reduction)
def _reduces_one_element(op: vector.Reduction, rewriter: Rewriter) -> bool:
    """`reduction <add>(v, acc)` of one element becomes `v[0] + acc`."""
    root, mask = masking_of(op)
    if vector.dims_of(op.source.type) not in ((), (vector.UNIT_DIM,)) or (mask and op.acc is None):
        return rewriter.no_match("it reduces several elements, or is masked and has no accumulator")
    builder = rewriter.before(root)
    active = mask and _squeezed(builder, mask, op.result)
    result = _squeezed(builder, op.source, op.result)
    if op.acc:
        result = combine(builder, op.kind, result, op.acc, fastmath=op.fastmath)
        if active:
            result = builder.value(arith.Select(condition=active, true_value=result, false_value=op.acc))
    rewriter.replace(root, [result])
    return True


@PATTERNS.of(vector.Contract)
def _accumulate_the_addend(op: vector.Contract, rewriter: Rewriter) -> bool:
    """`contract(a, b, 0) + c` is `contract(a, b, c)`."""
    zero = arith.uniform_constant(op.acc)
    additions = [user for user in op.result.users if isinstance(user, arith.AddI | arith.AddF)]
    if op.kind != "add" or zero is None or zero.value != 0 or not additions:
        return rewriter.no_match("it is not a sum from zero whose result is added to something")
    for addition in additions:
        addend = addition.rhs if addition.lhs is op.result else addition.lhs
        rewriter.replace(addition, op.like(operands=[op.lhs, op.rhs, addend]))
    return True
