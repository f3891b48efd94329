"""A copy of a function that computes in doubles. If it has views of bytes, it does not verify.

%p = arith.mulf %a, %b : bf16          %p = arith.mulf %a, %b : f64
%q = arith.extf %p : bf16 to f32  ->   (%p takes the place of %q)
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from payload_ir.analysis.buffers.arenas import PLANNED
from payload_ir.dialects import arith, complex, func, memref, tensor, vector
from payload_ir.execution.equivalence.arrays import is_float, widened
from payload_ir.execution.equivalence.referents import copied_apart, with_referents
from payload_ir.execution.machine.arenas import ELEMENT_AS_PLANNED
from payload_ir.execution.machine.cells import Array, decode, number_of
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.faults import ExecutionError, Unsupported
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.outcome import Execution
from payload_ir.execution.machine.running import run_function
from payload_ir.ir.attributes import ArrayAttr, FloatAttr, TypeAttr
from payload_ir.ir.elements import DenseElementsAttr, ElementsAttr
from payload_ir.ir.graph import Operation, Value, block_arguments
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import ComplexType, FloatType, FunctionType, MemRefType, ShapedType, element_type, f64
from payload_ir.rewriting.rewriter import Rewriter


def in_doubles(function: func.Func) -> func.Func | None:
    """None if it has no narrower floats, or if it looks at their bits."""
    originals = with_referents(function)
    if not any(_wide_type(value.type) is not value.type for it in originals for value in _values_in(it)):
        return None
    copies = copied_apart(originals)
    try:
        for op in (op for copy in copies for op in copy.walk()):
            _prepare(op)
    except Unsupported:
        return None
    for value in (value for copy in copies for value in _values_in(copy)):
        value.type = _wide_type(value.type)
    for cast in (op for copy in copies for op in copy.walk() if isinstance(op, arith.ExtF | arith.TruncF)):
        if cast.input.type is cast.result.type:
            Rewriter().replace(cast, [cast.input])
    assert isinstance(copies[0], func.Func)
    return copies[0]


def wide_limits(limits: Limits) -> Limits:
    return Limits(limits.steps, 4 * limits.memory)


def execute_in_doubles(function: func.Func, arguments: Sequence[Any], limits: Limits | None = None) -> Execution | None:
    """None if such a run can't be had. Its results are a `reference` for `results_difference`."""
    if (wide := in_doubles(function)) is None:
        return None
    arrays = [widened(it) if is_float(it) else it for it in map(np.asarray, arguments)]
    try:
        run = run_function(wide, arrays, wide_limits(limits or Limits()))
    except ExecutionError:
        return None
    return run if run.finished else None


def rounds_new_constants(original: func.Func, changed: Operation) -> bool:
    """Whether the changed function has rounded constants that the original lacks.

    Such a constant, from a fold or an approximation, keeps its rounding error in doubles.
    """
    old, new = (
        {attribute for it in with_referents(function) for op in it.walk() for attribute in op.attributes.values()}
        for function in (original, changed)
    )
    if not (added := [numbers for attribute in new - old if (numbers := _rounded_numbers(attribute)).size]):
        return False
    known = np.concatenate([_rounded_numbers(attribute) for attribute in old])
    return not np.isin(np.concatenate(added), known).all()


def _rounded_numbers(attribute: Attribute) -> Array:
    """The magnitudes of those that need the lower half of their significand, unlike 0, 1 or 0.5."""
    if not isinstance(attribute, FloatAttr | ElementsAttr) or not _is_narrow(number := element_type(attribute.type)):
        return np.empty(0)
    assert isinstance(number, FloatType)
    bits = np.array([attribute.bits]) if isinstance(attribute, FloatAttr) else array_constant(attribute)["bits"].ravel()
    magnitudes = bits.astype(np.int64) & (number.format.sign_bit - 1)
    return np.asarray(
        magnitudes[(magnitudes % (1 << number.format.precision // 2) != 0) & (magnitudes < number.format.largest)]
    )


def _values_in(root: Operation) -> Iterator[Value]:
    for op in root.walk():
        yield from op.results
        yield from block_arguments(op)


def _prepare(op: Operation) -> None:
    """All that must be done while values still have their own types."""
    is_affected = any(_wide_type(value.type) is not value.type for value in (*op.operands, *op.results))
    if is_affected and isinstance(op, arith.Bitcast | complex.Bitcast | tensor.Bitcast | vector.BitCast):
        raise Unsupported("it looks at the bits of a float")
    op.attributes.update({name: _wide_attribute(attribute) for name, attribute in op.attributes.items()})
    if isinstance(op, memref.View) and PLANNED in op.attributes:
        op.attributes[ELEMENT_AS_PLANNED] = TypeAttr(element_type(op.result.type))
    elif is_affected and isinstance(op, memref.View):
        _make_room(op.source)


def _make_room(bytes: Value) -> None:
    """Each byte becomes a double, so that views which were apart stay apart."""
    op = bytes.producer
    is_planned = op is not None and PLANNED in op.attributes
    if not (is_planned or isinstance(op, memref.Alloc | memref.Alloca)) or not all(
        isinstance(user, memref.Dealloc)
        or (isinstance(user, memref.View) and isinstance(element_type(user.result.type), FloatType))
        for user in bytes.users
    ):
        raise Unsupported("the bytes of a float can be seen")
    bytes.type = bytes.type_as(MemRefType).replace(element=f64)


def _is_narrow(type: Type) -> bool:
    return isinstance(type, FloatType) and type.width < 64


@lru_cache(maxsize=1024)
def _wide_type(type: Type) -> Type:
    if isinstance(type, ShapedType | ComplexType):
        return type.replace(element=_wide_type(type.element))
    if isinstance(type, FunctionType):
        return FunctionType(tuple(map(_wide_type, type.inputs)), tuple(map(_wide_type, type.results)))
    return f64 if _is_narrow(type) else type


def _wide_attribute(attribute: Attribute) -> Attribute:
    match attribute:
        case TypeAttr():
            return TypeAttr(_wide_type(attribute.value))
        case FloatAttr() if _is_narrow(attribute.type):
            return FloatAttr.of(attribute.value)
        case ArrayAttr():
            return ArrayAttr(tuple(map(_wide_attribute, attribute.items)))
        case ElementsAttr() if (type := _wide_type(attribute.type)) is not attribute.type:
            bits = array_constant(attribute)["bits"]
            numbers = decode(bits.ravel() if any(bits.strides) else bits.flat[:1], number_of(attribute.type))
            return DenseElementsAttr(attribute.type.replace(element=element_type(type)), widened(numbers).tobytes())
    return attribute
