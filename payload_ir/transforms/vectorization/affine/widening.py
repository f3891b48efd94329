"""Rebuilds a nest of affine loops so that some of them step by whole vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from payload_ir.dialects import affine, arith, ub, vector
from payload_ir.dialects.affine import BoundMap
from payload_ir.dialects.arith.reductions import combining_kind
from payload_ir.ir.affine import AffineDim, AffineMap
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import DenseElementsAttr, NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType, element_type
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import ConstantLike, Elementwise
from payload_ir.schema.traits import constant_of, is_pure
from payload_ir.transforms.building import affine as build_affine
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.building.reductions import combine, neutral_of
from payload_ir.transforms.building.vector import create_mask
from payload_ir.transforms.structured.overflow import drop_flags_after
from payload_ir.transforms.vectorization.affine import lanes


def vectorize_nest(rewriter: Rewriter, root: affine.For, dims: Mapping[affine.For, int], sizes: Sequence[int]) -> None:
    """Makes each loop in `dims` a dimension of vectors. Their iterations must be independent, or plain reductions.

    affine.for %i = 0 to 64             affine.for %i = 0 to 64 step 8
      %x = affine.load %a[%i]     ->      %x = vector.transfer_read %a[%i] : vector<8xf32>
      affine.store %x, %b[%i]             vector.transfer_write %x, %b[%i]
    """
    with rewriter.transaction():
        rewriter.replace(root, _Widening(rewriter, root, dims, tuple(sizes)).loop(rewriter.before(root), root))


class _Widening:
    """Each value of the old nest gets a vector in the new one, but for counters and subscripts, which stay scalar."""

    def __init__(
        self, rewriter: Rewriter, root: affine.For, dims: Mapping[affine.For, int], sizes: tuple[int, ...]
    ) -> None:
        self._rewriter, self._root, self._dims, self._sizes = rewriter, root, dims, sizes
        self._vectors: dict[Value, Value] = {}
        self._scalars: dict[Value, Value] = {}
        self._open: dict[affine.For, affine.For] = {}
        """The vectorized loops around the op at hand, each with its new form."""
        self._moving: set[Value] = set()
        """The counters of vectorized loops, and the subscripts that follow them."""

    # Loops

    def loop(self, builder: Builder, loop: affine.For) -> Sequence[Value]:
        """Gives what stands for its results: scalars for a vectorized loop, and vectors for any other."""
        if self._moving.intersection((*loop.lower_operands, *loop.upper_operands)):
            raise Refusal("the bounds of an inner loop would differ between lanes", loop.location)
        if loop not in self._dims:
            new = self._open_loop(builder, loop, loop.step, [self._vector(builder, init) for init in loop.inits])
            self._body(loop, new)
            return new.results
        if loop.step != 1:
            raise Refusal("its step is not 1", loop.location)
        if any(self._dims[outer] == self._dims[loop] for outer in self._open):
            raise Refusal("two nested loops would be one dimension of the vectors", loop.location)
        combiners = lanes.combiners_of(loop) or []
        neutrals = [self._splat(builder, neutral_of(combiner)) for combiner in combiners]
        new = self._open[loop] = self._open_loop(builder, loop, self._sizes[self._dims[loop]], neutrals)
        self._moving.add(loop.induction_variable)
        is_partial = bool(combiners) and self._is_partial(loop)
        mask = self._mask(self._rewriter.at_end(new.body.entry), [loop]) if is_partial else None
        self._body(loop, new)
        del self._open[loop]
        if mask is not None:
            self._ignore_lanes_outside(mask, new)
        drop_flags_after(self._rewriter, new.iter_args)
        return [self._reduce(builder, *each) for each in zip(combiners, new.results, loop.inits, strict=True)]

    def _open_loop(self, builder: Builder, loop: affine.For, step: int, inits: Sequence[Value]) -> affine.For:
        lower, upper = (self._bound(builder, limit) for limit in (loop.lower, loop.upper))
        new = builder.insert(affine.For.of(lower, upper, step, inits))
        self._scalars[loop.induction_variable] = new.induction_variable
        self._vectors.update(zip(loop.iter_args, new.iter_args, strict=True))
        return new

    def _body(self, loop: affine.For, new: affine.For) -> None:
        builder = self._rewriter.at_end(new.body.entry)
        for op in loop.body.entry.ops:
            builder.made_for, builder.location = op, op.location
            if isinstance(op, affine.Apply):
                self._scalars[op.result] = self._apply(builder, self._bound(builder, op.bound_map))
                if self._moving.intersection(op.operands):
                    self._moving.add(op.result)
            else:
                self._vectors.update(zip(op.results, self._widen(builder, op), strict=True))

    def _is_partial(self, loop: affine.For) -> bool:
        return not lanes.fills_whole_vectors(loop, self._sizes[self._dims[loop]])

    def _mask(self, builder: Builder, loops: Sequence[affine.For]) -> Value:
        """Has a dimension for each of some open loops, in which the lanes past its end are off."""
        left = []
        for new in map(self._open.__getitem__, loops):
            upper, counter = new.upper, new.induction_variable
            if len(upper.map.results) > 1:
                end = builder.value(affine.Min(map=upper.map, inputs=upper.operands))
            else:
                end = self._apply(builder, upper)
            left.append(build_affine.apply_op(builder, lambda end, counter: end - counter, [end, counter]))
            if end.producer and not end.is_used:
                self._rewriter.erase(end.producer)
        return create_mask(builder, left, [vector.Dim(self._sizes[self._dims[loop]]) for loop in loops])

    # Reductions

    def _ignore_lanes_outside(self, mask: Value, loop: affine.For) -> None:
        for partial, neutral in zip(loop.iter_args, loop.inits, strict=True):
            (combiner,) = partial.users
            position = 1 - combiner.operands.index(partial)
            term = arith.Select(condition=mask, true_value=combiner.operands[position], false_value=neutral)
            self._rewriter.set_operand(combiner, position, self._rewriter.before(combiner).value(term))

    def _reduce(self, builder: Builder, combiner: Operation, partials: Value, init: Value) -> Value:
        kind = combining_kind(combiner)
        assert kind is not None
        total = builder.value(vector.Reduction(kind=kind, source=partials))
        return total if constant_of(init) is neutral_of(combiner) else combine(builder, kind, total, init)

    # Other ops

    def _widen(self, builder: Builder, op: Operation) -> Sequence[Value]:
        if isinstance(op, affine.For):
            return self.loop(builder, op)
        if isinstance(op, affine.Load | affine.Store):
            return self._transfer(builder, op).results
        if isinstance(op, arith.Constant):
            return [self._vector(builder, op.result)]
        if not isinstance(op, Elementwise | affine.Yield | ub.Poison) or op.regions:
            raise Refusal(f"'{op.name}' has no vector form", op.location)
        if not is_pure(op) and any(map(self._is_partial, self._open)):
            raise Refusal(f"'{op.name}' may trap in the lanes past the end of the loop", op.location)
        operands = [self._vector(builder, operand) for operand in op.operands]
        return builder.insert(op.like(operands=operands, result_types=map(self._type, op.result_types))).results

    def _transfer(self, builder: Builder, op: affine.Load | affine.Store) -> Operation:
        stored = self._vector(builder, op.value) if isinstance(op, affine.Store) else None
        indices, along = self._indices(builder, op), self._buffer_dims(op)
        by_dim = {self._dims[loop]: AffineDim(dim) for dim, loop in along.items()}
        map = AffineMap.of(len(indices), 0, (by_dim.get(dim, 0) for dim in range(len(self._sizes))))
        fields: dict[str, Any] = {
            "base": op.buffer,
            "indices": indices,
            "permutation_map": map,
            "in_bounds": [False] * len(self._sizes),
        }
        if stored is None:
            element = element_type(op.buffer.type)
            padding = builder.value(ub.Poison(result_types=[element]))
            return builder.insert(vector.TransferRead(padding=padding, result_types=[self._type(element)], **fields))
        if len(along) != len(self._sizes):
            raise Refusal("several lanes would store to one element", op.location)
        overruns = any(
            self._is_partial(loop) and not lanes.ends_with_buffer(op, loop, dim) for dim, loop in along.items()
        )
        mask = self._mask(builder, [along[dim] for dim in sorted(along)]) if overruns else None
        return builder.insert(vector.TransferWrite(vector=stored, mask=mask, **fields))

    def _indices(self, builder: Builder, op: affine.Access) -> Sequence[Value]:
        subscripts = self._bound(builder, op.subscripts)
        if op.map.is_identity and not op.map.num_symbols:
            return subscripts.operands
        if any(isinstance(operand.producer, affine.Apply) for operand in subscripts.operands):
            raise Refusal("a subscript is computed in two steps: canonicalize first", op.location)
        return [
            self._apply(builder, BoundMap(op.map.with_results([each]), subscripts.operands)) for each in op.map.results
        ]

    def _buffer_dims(self, op: affine.Access) -> dict[int, affine.For]:
        """The dimensions of the buffer along which the lanes lie, each with its loop."""
        along: dict[int, affine.For] = {}
        for loop in self._open:
            for dim in lanes.moving_dims(op, loop):
                if along.setdefault(dim, loop) is not loop or not lanes.is_contiguous(op, loop, dim):
                    raise Refusal("the lanes would not touch neighbouring elements", op.location)
        return along

    # Values

    def _vector(self, builder: Builder, value: Value) -> Value:
        known = self._vectors.get(value)
        if known is not None and self._is_visible(known, builder):
            return known
        if isinstance(value.producer, arith.Constant):
            innermost = next(reversed(self._open.values()))
            made = self._splat(self._rewriter.at_start(innermost.body.entry), value.producer.constant)
        elif value in self._moving or (value.producer and self._root.contains(value)):
            raise Refusal("an index of the nest is used as a number", value.location)
        else:
            scalar = self._scalars.get(value, value)
            made = self._rewriter.after_definition(scalar).value(vector.Broadcast.of(scalar, self._type(value.type)))
        self._vectors[value] = made
        return made

    def _is_visible(self, value: Value, builder: Builder) -> bool:
        """A constant that was made in an inner loop is not, after that loop."""
        assert value.block and value.block.parent and builder.block.parent
        return value.block.parent.contains(builder.block.parent)

    def _bound(self, builder: Builder, bound: BoundMap) -> BoundMap:
        return BoundMap(bound.map, tuple(self._scalar(builder, operand) for operand in bound.operands))

    def _scalar(self, builder: Builder, value: Value) -> Value:
        if value in self._scalars or not self._root.contains(value):
            return self._scalars.get(value, value)
        if not isinstance(value.producer, ConstantLike):
            raise Refusal("a subscript or bound is not affine in the counters", value.location)
        return builder.clone(value.producer).results[0]

    def _apply(self, builder: Builder, bound: BoundMap) -> Value:
        return builder.value(affine.Apply(map=bound.map, inputs=bound.operands))

    def _splat(self, builder: Builder, number: object) -> Value:
        if not isinstance(number, IntegerAttr | FloatAttr):
            raise Refusal("a constant is no scalar", builder.location)
        return constant(builder, DenseElementsAttr.splat(number, self._type(number.type)))

    def _type(self, element: Type) -> VectorType:
        if not isinstance(element, NumberType):
            raise Refusal(f"a vector cannot hold {element}", self._root.location)
        return VectorType(self._sizes, element)
