"""Whether the iterations that padding adds to a structured op are harmless, and which values make them so.

The body is evaluated once for each loop that grows, on what is known of an iteration past the loop's old end.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import islice, product
from math import inf

from payload_ir.analysis.evaluation.table import Poisoned, Undefined, evaluator_of, scalar_bits, width_of
from payload_ir.analysis.linalg.reductions import combiner_of
from payload_ir.dialects import arith, complex, linalg, tensor
from payload_ir.ir.attributes import FloatAttr, TypedAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import ComplexType, FloatType, TensorType
from payload_ir.schema.traits import constant_of, has_no_effects, is_pure
from payload_ir.transforms.building.arith import number_attr
from payload_ir.transforms.building.reductions import neutral_of

_MOST_ATTEMPTS = 2000


class _Unknown(Enum):
    ORDINARY = auto()
    """The same as in some iteration of the unpadded op."""
    STRAY = auto()
    """Anything at all."""


_Known = int | _Unknown
"""A number is the bits of a value that comes of the padding."""


def harmless_padding(op: linalg.Structured, growing: Sequence[int], *, advice: str) -> list[Attribute | None]:
    """A value for each operand with which the op gives what it gave before. Zeros come first."""
    combiners = filter(None, (combiner_of(op, init) for init in range(len(op.inits))))
    neutrals = [*filter(None, map(neutral_of, combiners))]
    choices = [
        _candidates(linalg.scalar_type(operand), neutrals)[: None if _sees_padding(op, position, growing) else 1]
        for position, operand in enumerate(op.operands)
    ]
    reasons = []
    for values in islice(product(*choices), _MOST_ATTEMPTS):
        reason = next((reason for loop in growing for reason in _Iteration(op, loop, values).faults()), None)
        if reason is None:
            return list(values)
        reasons.append(reason)
    raise Refusal(f"{reasons[0]}: {advice}", op.location)


def check_padding(op: linalg.Structured, growing: Sequence[int], values: Sequence[Attribute]) -> None:
    """Refuses values with which the op might not give what it gave before."""
    for reason in (reason for loop in growing for reason in _Iteration(op, loop, values).faults()):
        raise Refusal(f"with these padding values, {reason}", op.location).advise(
            "without padding_values, harmless ones are chosen where there are any"
        )


def check_extra_iterations(op: linalg.Structured, growing: Sequence[int]) -> None:
    """Refuses a body that no padding value makes safe to run past the end of the loops."""
    for nested in op.region.walk() if growing else ():
        if not has_no_effects(nested):
            raise Refusal(f"{nested.name} in its body has effects, which extra iterations would repeat", op.location)
    for loop in growing:
        for reason in _Iteration(op, loop, None).unsafe_steps():
            raise Refusal(reason, op.location)


def _sees_padding(op: linalg.Structured, position: int, growing: Sequence[int]) -> bool:
    overwritten = position in op.init_positions and op.reduction_dims
    return op.body_reads(position) and not overwritten and bool(op.indexing_maps[position].used_dims & {*growing})


def _candidates(type: Type, neutrals: Sequence[TypedAttr]) -> list[Attribute | None]:
    if isinstance(type, ComplexType) and isinstance(part := type.element, FloatType):
        return [complex.NumberAttr(FloatAttr.of(real, part), FloatAttr.of(0, part)) for real in (0, 1)]
    if not isinstance(type, NumberType):
        return [None]
    half = 1 << max(type.width - 1, 0)
    extremes = (-inf, inf) if isinstance(type, FloatType) else (-1, -half, half - 1)
    zero, *others = (number_attr(number, type) for number in (0, 1, *extremes))
    return [*dict.fromkeys([zero, *(neutral for neutral in neutrals if neutral.type is type), *others])]


class _Iteration:
    """What is known of the body's values where one loop is past its end. Without `padding`, only counters stray."""

    def __init__(self, op: linalg.Structured, loop: int, padding: Sequence[Attribute | None] | None) -> None:
        self._op, self._loop = op, loop
        self._known: dict[Value, _Known] = {}
        for position, value in enumerate(padding or ()):
            map, bits = op.indexing_maps[position], scalar_bits(value)
            if loop in map.used_dims:
                is_padding = loop in map.dim_positions and not (position in op.init_positions and op.reduction_dims)
                self._known[op.body.arguments[position]] = bits if is_padding and bits is not None else _Unknown.STRAY

    def faults(self) -> Iterator[str]:
        yield from self.unsafe_steps()
        for init, map in enumerate(self._op.init_maps):
            if self._loop not in map.dim_positions and not self._preserves(init):
                yield f"no padding value is known to be neutral for the reduction over dimension {self._loop}"

    def unsafe_steps(self) -> Iterator[str]:
        """Runs the body."""
        for step in self._op.body.ops[:-1]:
            try:
                self._run(step)
            except Undefined:
                yield f"{step.name} in its body may be undefined past the end of dimension {self._loop}"

    def _run(self, step: Operation) -> None:
        if isinstance(step, linalg.Index) and step.dim == self._loop:
            self._known[step.result] = _Unknown.STRAY
        elif any(operand in self._known for nested in step.walk() for operand in nested.operands):
            self._known.update(zip(step.results, self._results(step), strict=True))

    def _results(self, step: Operation) -> Sequence[_Known]:
        operands = [self._value(operand) for operand in step.operands]
        numbers = [operand for operand in operands if isinstance(operand, int)]
        if len(numbers) == len(operands) and (evaluator := evaluator_of(step)):
            try:
                results = evaluator(*numbers)
            except Poisoned:
                return [_Unknown.STRAY] * len(step.results)
            return results if isinstance(results, tuple) else [results]
        if isinstance(step, arith.MulI | arith.AndI) and 0 in numbers:
            return [0]
        if not _is_defined(step, operands):
            raise Undefined
        return [_Unknown.STRAY] * len(step.results)

    def _value(self, value: Value) -> _Known:
        bits = scalar_bits(constant_of(value))
        return self._known.get(value, _Unknown.ORDINARY) if bits is None else bits

    def _preserves(self, init: int) -> bool:
        old, combiner = self._op.init_arguments[init], combiner_of(self._op, init)
        if combiner is None:
            return self._op.yielded[init] is old
        is_first = combiner.operands[0] is old
        added = self._value(combiner.operands[1 if is_first else 0])
        if isinstance(combiner, complex.Add):
            return added == 0
        if isinstance(combiner, arith.SubI | arith.SubF):
            return is_first and added == 0
        is_negative_zero = isinstance(combiner, arith.AddF) and added == 1 << width_of(combiner.result) - 1
        return added == scalar_bits(neutral_of(combiner)) or is_negative_zero


def _is_defined(step: Operation, operands: Sequence[_Known]) -> bool:
    """Whether an op that is defined on ordinary operands also is on these."""
    if isinstance(step, tensor.Extract) and isinstance(step.tensor.type, TensorType):
        return all(
            index is _Unknown.ORDINARY or (isinstance(index, int) and index < max(size, 1))
            for index, size in zip(operands[1:], step.tensor.type.shape, strict=True)
        )
    if isinstance(step, arith.Division):
        dividend, divisor = operands
        # Dividing by -1 overflows for the least number alone.
        return divisor == 1 or (divisor is _Unknown.ORDINARY and dividend in (0, 1)) or is_pure(step)
    return all(is_pure(nested) and not isinstance(nested, tensor.Extract) for nested in step.walk())
