"""Computes the elements of an input inside the generic op that reads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.linalg.coverage import give_all_ranges
from payload_ir.analysis.linalg.iteration_order import separated_loops
from payload_ir.dialects import affine, linalg
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.cloning import ValueMap
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.building.control import replace_partly


class _Access(NamedTuple):
    """An operand, its indexing map in the fused op, and the argument by which its old body knows it."""

    operand: Value
    map: AffineMap
    argument: Value


def _accesses(op: linalg.Generic, maps: Sequence[AffineMap]) -> list[_Access]:
    return list(map(_Access, op.operands, maps, op.body.arguments))


def has_one_use(op: Operation) -> bool:
    """Only such a producer is fused, so that no work is repeated for another user."""
    return sum(len(result.uses) for result in op.results) == 1


def fuse_elementwise_producer(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """`generic ins(generic ins(a) { f }, b) { g }` becomes `generic ins(a, b) { g(f(a), b) }`."""
    reason = "no input comes from a generic op that has no other use"
    for position, operand in enumerate(op.inputs):
        producer = operand.producer
        if isinstance(producer, linalg.Generic) and has_one_use(producer):
            result_loops = producer.init_maps[operand.position]
            if producer.reduction_dims or not result_loops.is_permutation or not has_no_effects(producer):
                reason = "the producer is not elementwise, or its body has effects"
                continue
            fusion = _Fusion(producer, op, position)
            if fusion.keeps_ranges:
                fusion.apply(rewriter)
                return True
            reason = "the operands of the fused op would not give its loops their ranges"
    return rewriter.no_match(reason)


class _Fusion:
    def __init__(self, producer: linalg.Generic, consumer: linalg.Generic, position: int) -> None:
        self._producer, self._consumer, self._position = producer, consumer, position
        element_to_loops = producer.init_maps[consumer.operands[position].position].inverse_permutation()
        assert element_to_loops is not None
        self._counters = element_to_loops.compose(consumer.indexing_maps[position])
        """The iteration of the producer that an iteration of the consumer reads."""
        self._maps = [map.compose(self._counters) for map in producer.indexing_maps]
        theirs, ours = _accesses(producer, self._maps), _accesses(consumer, consumer.indexing_maps)
        count, own_count = len(producer.inputs), len(consumer.inputs)
        self._inputs = [*ours[:position], *theirs[:count], *ours[position + 1 : own_count]]
        self._inits, self._yielded = ours[own_count:], list(consumer.yielded)
        self._keep_needed_inits(theirs[count:])

    def _keep_needed_inits(self, inits: Sequence[_Access]) -> None:
        """The producer's inits stay if its body reads them, or a loop has no other range."""
        kept, repeating = 0, {loop for loop, extent in enumerate(self._consumer.static_loop_ranges) if extent != 1}
        for number, (init, value) in enumerate(zip(inits, self._producer.yielded, strict=True)):
            others = [*self._inputs, *self._inits, *inits[number + 1 :]]
            if not init.argument.is_used and self._have_all_ranges(others):
                continue
            if init.argument.is_used and not repeating <= separated_loops(init.map):
                self._inputs.append(init)  # as an init, a second visit would read what the first wrote
            else:
                self._inits.insert(kept, init)
                self._yielded.insert(kept, value)
                kept += 1

    def _have_all_ranges(self, accesses: Sequence[_Access]) -> bool:
        return give_all_ranges((access.map for access in accesses), self._consumer.num_loops)

    @property
    def keeps_ranges(self) -> bool:
        """Whether the fused op's operands give its loops the same ranges.

        A dimension with the subscript `i + k` may be longer than the loops reach, so that subscript must not become
        a plain `i`, which would take its range from the dimension.
        """
        for old, new in zip(self._producer.indexing_maps, self._maps, strict=True):
            if any(a is None and b is not None for a, b in zip(old.dim_positions, new.dim_positions, strict=True)):
                return False
        count = len(self._consumer.inits)
        return self._have_all_ranges([*self._inputs, *self._inits[-count if self._consumer.reduction_dims else 0 :]])

    def apply(self, rewriter: Rewriter) -> None:
        consumer, accesses = self._consumer, [*self._inputs, *self._inits]
        fused = linalg.Generic(
            inputs=[access.operand for access in self._inputs],
            inits=[access.operand for access in self._inits],
            indexing_maps=[access.map for access in accesses],
            iterator_types=consumer.iterator_types,
        )
        rewriter.before(consumer).insert(fused)
        element = self._producer.yielded[consumer.operands[self._position].position]
        values = (self._copy_producer if self._producer.index_ops else self._take_producer)(rewriter, fused, accesses)
        values[consumer.body.arguments[self._position]] = values.get(element, element)
        builder = rewriter.at_end(fused.body)
        for step in consumer.body.ops[:-1]:
            builder.clone(step, values)
        builder.insert(linalg.Yield(values=[values.get(value, value) for value in self._yielded]))
        results = fused.results[len(fused.results) - len(consumer.results) :]
        replace_partly(rewriter, consumer, fused, dict(zip(consumer.results, results, strict=True)))
        rewriter.erase(self._producer)

    def _take_producer(self, rewriter: Rewriter, fused: linalg.Generic, accesses: Sequence[_Access]) -> ValueMap:
        """Starts the new body with the producer's own block, which grows with each op of a chain."""
        body, count = self._producer.body, len(self._producer.body.arguments)
        rewriter.erase(body.terminator)
        rewriter.move_block(body, fused.region)
        values: ValueMap = {each.argument: rewriter.add_argument(body, each.argument.type) for each in accesses}
        for argument in filter(values.__contains__, body.arguments):
            rewriter.replace_uses(argument, values[argument])
        rewriter.erase_arguments(body, range(count))
        return values

    def _copy_producer(self, rewriter: Rewriter, fused: linalg.Generic, accesses: Sequence[_Access]) -> ValueMap:
        """Starts the new body with a copy of the producer's, in which the indices are those of the consumer."""
        producer, counters = self._producer, self._counters
        body = rewriter.add_block(fused.region, [access.argument.type for access in accesses])
        values: ValueMap = {access.argument: new for access, new in zip(accesses, body.arguments, strict=True)}
        builder = rewriter.at_end(body)
        point = [builder.value(linalg.Index(dim=loop)) for loop in range(counters.num_dims)]
        for index in producer.index_ops:
            formula = counters.with_results([counters.results[index.dim]])
            values[index.result] = builder.value(affine.Apply(map=formula, inputs=point))
        for step in producer.body.ops[:-1]:
            if not isinstance(step, linalg.Index):
                builder.clone(step, values)
        return values
