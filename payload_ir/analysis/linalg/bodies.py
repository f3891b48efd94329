"""What kind of computation the body of a structured op is."""

from __future__ import annotations

from payload_ir.analysis.linalg.reductions import combiner_of
from payload_ir.dialects import affine, arith, linalg, tensor
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema.traits import Elementwise, has_no_effects

_SCALAR_STEPS = (Elementwise, arith.Constant, tensor.Extract, linalg.Index, affine.Apply)


def is_elementwise(op: linalg.Structured) -> bool:
    """Whether each element of the inits is computed once, by scalar ops, from one element of each input."""
    return (
        not op.reduction_dims
        and all(map.is_projected_permutation_with_zeros for map in op.input_maps)
        and all(map.is_permutation for map in op.init_maps)
        and all(map(_is_scalar_step, op.body.ops[:-1]))
    )


def _is_scalar_step(step: Operation) -> bool:
    gives_numbers = all(isinstance(result.type, NumberType) for result in step.results)
    return gives_numbers and isinstance(step, _SCALAR_STEPS)


def is_single_reduction(op: linalg.Structured, init: int) -> bool:
    """Whether one op accumulates into an init, from a value that depends on no init."""
    combiner = combiner_of(op, init)
    if combiner is None or not has_no_effects(combiner):
        return False
    carried: set[Value] = set(op.init_arguments)
    for step in op.body.ops:
        if any(operand in carried for nested in step.walk() for operand in nested.operands):
            carried.update(step.results)
    return sum(operand in carried for operand in combiner.operands) == 1
