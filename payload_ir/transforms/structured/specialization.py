"""Finds the named op that a `linalg.generic` spells out.

Each candidate is built on the same operands, and wins if its loops, maps and body turn out to be the same.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from payload_ir.analysis.linalg.loop_roles import contraction_dims, convolution_dims
from payload_ir.analysis.linalg.reductions import depends_on_order
from payload_ir.dialects import linalg
from payload_ir.dialects.linalg import convolutions, pointwise
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import DiagnosticError, Refusal
from payload_ir.ir.equivalence import signature
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import inverse
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import Commutative, has_no_effects

_FUNCTIONS = (pointwise.Exp, pointwise.Add, pointwise.Sub, pointwise.Mul, pointwise.Div)
_CONVOLUTIONS = [
    kind
    for kind in vars(convolutions).values()
    if isinstance(kind, type) and issubclass(kind, linalg.Convolution) and hasattr(kind, "loops")
]


class _Candidate(NamedTuple):
    kind: type[linalg.Structured]
    order: Sequence[int]
    """Which inputs of the generic op it takes."""
    fields: dict[str, Any]


def specialize(rewriter: Rewriter, op: linalg.Structured) -> linalg.Structured:
    """Replaces a generic op by a named one. A named op stays.

    linalg.generic ins(a, b) outs(c) { addf }    ->    linalg.add ins(a, b) outs(c)
    """
    if not isinstance(op, linalg.Generic):
        return op
    if (named := _named_form(op)) is None:
        raise Refusal("no named op that specialization knows has these maps and this body", op.location)
    rewriter.replace(op, named)
    return named


@define_pass("linalg-specialize-generic-ops")
def specialize_generic_ops(rewriter: Rewriter, root: Operation) -> None:
    """Turns each `linalg.generic` that spells out a named op into that op."""
    for op in root.walk(linalg.Generic):
        if not op.erased and (named := _named_form(op)):
            rewriter.replace(op, named)


def _named_form(op: linalg.Generic) -> linalg.Structured | None:
    if len(op.inits) != 1 or not all(has_no_effects(step) and not step.regions for step in op.body.ops):
        return None
    (yielded,) = op.yielded
    if not op.contains(yielded) and op.init_maps[0].is_permutation:
        return linalg.Fill(inputs=[yielded], inits=op.inits)
    for kind, order, fields in _candidates(op):
        with suppress(DiagnosticError):
            named = kind(inputs=[op.inputs[n] for n in order], inits=op.inits, **fields)
            positions, own = [*order, len(op.inputs)], range(len(named.operands))
            if _loops(named, own) == _loops(op, positions) and _computes_the_same(named, op, positions):
                return named
    return None


def _candidates(op: linalg.Generic) -> Iterator[_Candidate]:
    count, maps = len(op.inputs), op.indexing_maps
    if maps[-1].is_identity and not op.reduction_dims:
        if count == 1 and linalg.scalar_type(op.inputs[0]) is linalg.scalar_type(op.inits[0]):
            yield from _rearrangements(op)
        if all(map.is_identity for map in maps):
            orders = [range(count), range(count)[::-1]]
            yield from (_Candidate(kind, order, {}) for order in orders for kind in _FUNCTIONS)
    elif count == 2 and not depends_on_order(op):
        yield from _products(op)
        yield from _convolutions(op)


def _rearrangements(op: linalg.Generic) -> Iterator[_Candidate]:
    loops, map = range(op.num_loops), op.input_maps[0]
    if op.inputs[0].type is linalg.scalar_type(op.inits[0]):
        yield _Candidate(linalg.Fill, [0], {})
    elif map.is_identity:
        yield _Candidate(linalg.Copy, [0], {})
    elif map.is_permutation:
        yield _Candidate(linalg.Transpose, [0], {"permutation": [map.dim_positions.index(loop) for loop in loops]})
    elif map.is_projected_permutation:
        yield _Candidate(linalg.Broadcast, [0], {"dimensions": [loop for loop in loops if loop not in map.used_dims]})


def _products(op: linalg.Generic) -> Iterator[_Candidate]:
    dims = contraction_dims(op)
    if dims is None or len(dims.batch) > 1 or (len(dims.m), len(dims.n), len(dims.k)) != (1, 1, 1):
        return
    order = [loop for part in dims for loop in part]
    if len(order) == op.num_loops and op.has_only_projected_permutations:
        maps = _renumbered(op.indexing_maps, order)
        batched_first = not dims.batch or all(map.dim_positions[0] == 0 for map in maps)
        if batched_first and maps[-1].dim_positions == tuple(range(len(order) - 1)):
            kind = linalg.BatchMatmul if dims.batch else linalg.Matmul
            yield _Candidate(kind, [0, 1], {"indexing_maps": maps})
            yield _Candidate(kind, [0, 1], {"indexing_maps": maps, "cast": "cast_unsigned"})


def _convolutions(op: linalg.Generic) -> Iterator[_Candidate]:
    if (dims := convolution_dims(op)) is None:
        return
    steps = {"strides": tuple(dims.strides), "dilations": tuple(dims.dilations)}
    for kind in _CONVOLUTIONS:
        if kind.loops.window_count == len(dims.strides):
            yield _Candidate(kind, [0, 1], steps if issubclass(kind, linalg.StridedConvolution) else {})


def _loops(op: linalg.Structured, positions: Sequence[int]) -> Hashable:
    """The maps and kinds of loop, with the loops numbered in the order in which the operands span them."""
    maps = [op.indexing_maps[position] for position in positions]
    order = [*dict.fromkeys(loop for map in maps for loop in map.dim_positions if loop is not None)]
    if len(order) != op.num_loops:
        return None
    return _renumbered(maps, order), tuple(op.iterator_types[loop] for loop in order)


def _renumbered(maps: Sequence[AffineMap], order: Sequence[int]) -> tuple[AffineMap, ...]:
    """The maps once the loop that was at `order[i]` is the i-th."""
    old_loops = AffineMap.permutation(inverse(order))
    return tuple(map.compose(old_loops) for map in maps)


def _computes_the_same(named: linalg.Structured, op: linalg.Generic, positions: Sequence[int]) -> bool:
    numbers: dict[Hashable, int] = {}

    def number_of_result(op: linalg.Structured, arguments: Sequence[Value]) -> int | None:
        known = {argument: -1 - position for position, argument in enumerate(arguments)}
        for step in op.body.ops[:-1]:
            operands = [known[v] if v in known else numbers.setdefault(v, len(numbers)) for v in step.operands]
            key = signature(step), tuple(sorted(operands) if isinstance(step, Commutative) else operands)
            known.update({result: numbers.setdefault((key, result.position), len(numbers)) for result in step.results})
        return known.get(op.yielded[0])

    arguments = [op.body.arguments[position] for position in positions]
    return number_of_result(named, named.body.arguments) == number_of_result(op, arguments)
