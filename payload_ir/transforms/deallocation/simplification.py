"""Simplifies `bufferization.dealloc` with what is known of aliasing, so that less is left to compare at run time."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain

from payload_ir.analysis.buffers import AliasAnalysis, Origin, without_views
from payload_ir.analysis.buffers.aliasing import OUTSIDE
from payload_ir.dialects.bufferization import Dealloc
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.greedy import GreedyDriver
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.arith import bool_constant
from payload_ir.transforms.canonicalization.bufferization import (
    DEALLOC_PATTERNS,
    hand_to_retained,
    keep_entries,
    keep_retained,
)
from payload_ir.transforms.canonicalization.tables import FOLDER
from payload_ir.transforms.deallocation.guards import either


def simplify_deallocations(rewriter: Rewriter, root: Operation) -> None:
    """Removes operands from `bufferization.dealloc`s, and splits them, where aliasing is known statically.

    With three separate allocations:

    %o = dealloc (%a, %b) if (%p, %q) retain (%c)    ->    dealloc (%a) if (%p)
                                                           dealloc (%b) if (%q)
                                                           %o = false
    """
    rules, patterns = _Rules(AliasAnalysis(root)), PatternSet()
    for rule in rules.drop_retained_entries, rules.drop_unrelated_retained, rules.split, rules.drop_surely_owned:
        patterns.of(Dealloc)(rule)
    driver = GreedyDriver(patterns=patterns | DEALLOC_PATTERNS, folder=FOLDER, region_simplification="normal")
    driver.rewrite_inside(rewriter, root)


SIMPLIFICATION = define_pass("buffer-deallocation-simplification")(simplify_deallocations)


class _Rules:
    def __init__(self, aliasing: AliasAnalysis) -> None:
        self._aliasing = aliasing

    def _same_allocation(self, one: Value, other: Value) -> bool | None:
        if self._aliasing.must_alias(one, other):
            return True
        return None if self._aliasing.may_alias(one, other) else False

    def _may_alias(self, one: Value, other: Value) -> bool:
        one, other = without_views(one), without_views(other)
        return (
            self._aliasing.may_alias(one, other) and not self._is_newer(one, other) and not self._is_newer(other, one)
        )

    def _is_newer(self, buffer: Value, argument: Value) -> bool:
        """What is allocated in a block is not among the block's arguments."""
        op, block = buffer.producer, argument.block
        if not self._is_allocation(buffer) or not op or not block:
            return False
        return argument.producer is None and block.ancestor_of(op) is not None

    def _is_allocation(self, buffer: Value) -> bool:
        definition = self._aliasing.definitions.get(buffer)
        return definition is not None and definition.origin in (Origin.HEAP, Origin.STACK)

    def drop_retained_entries(self, op: Dealloc, rewriter: Rewriter) -> bool:
        return hand_to_retained(op, rewriter, self._same_allocation)

    def drop_unrelated_retained(self, op: Dealloc, rewriter: Rewriter) -> bool:
        related = [any(self._may_alias(buffer, kept) for buffer in op.memrefs) for kept in op.retained]
        if all(related):
            return rewriter.no_match("each retained buffer may alias one that is freed")
        false = bool_constant(rewriter.before(op), False)
        flags = iter(keep_retained(op, rewriter, [b for b, stays in zip(op.retained, related, strict=True) if stays]))
        rewriter.replace(op, [next(flags) if stays else false for stays in related])
        return True

    def split(self, op: Dealloc, rewriter: Rewriter) -> bool:
        """An entry that aliases no other needs no comparison with them, so it gets an op of its own."""
        if len(op.memrefs) < 2 or not any(alone := self._find_alone(list(op.memrefs))):
            return rewriter.no_match("it has no two entries of which one surely aliases no other")
        builder, entries = rewriter.before(op), op.entries
        groups = [[entry] for entry, is_alone in zip(entries, alone, strict=True) if is_alone]
        groups.append([entry for entry, is_alone in zip(entries, alone, strict=True) if not is_alone])
        *singles, rest = (
            builder.insert(
                Dealloc(memrefs=[b for b, _ in group], conditions=[c for _, c in group], retained=op.retained)
            )
            for group in groups
        )
        flags: list[Value] = list(rest.results)
        for single in singles:
            flags = [either(builder, so_far, more) for so_far, more in zip(flags, single.results, strict=True)]
        rewriter.replace(op, flags)
        return True

    def _find_alone(self, buffers: list[Value]) -> list[bool]:
        """Only buffers of one family, or from outside, are compared, and no two allocations. That keeps this linear."""
        origins, family, base = self._aliasing.origins, self._aliasing.family, self._aliasing.base
        groups, by_allocation, choices = (defaultdict[Value, list[int]](list) for _ in range(3))
        for position, buffer in enumerate(buffers):
            groups[family(buffer)].append(position)
            if self._is_allocation(base(buffer)):
                by_allocation[base(buffer)].append(position)
            else:
                choices[family(buffer)].append(position)
        unknown = [i for i, buffer in enumerate(buffers) if Origin.UNKNOWN in origins(buffer)]
        outside = [i for i, buffer in enumerate(buffers) if origins(buffer) & OUTSIDE]

        def is_alone(position: int, buffer: Value) -> bool:
            same = by_allocation.get(base(buffer))
            related = [same, choices[family(buffer)]] if same else [groups[family(buffer)]]
            suspects = [*related, unknown, outside if origins(buffer) & OUTSIDE else []]
            others = range(len(buffers)) if Origin.UNKNOWN in origins(buffer) else chain(*suspects)
            return not any(i != position and self._may_alias(buffer, buffers[i]) for i in others)

        return [is_alone(position, buffer) for position, buffer in enumerate(buffers)]

    def drop_surely_owned(self, op: Dealloc, rewriter: Rewriter) -> bool:
        """A retained buffer that is listed under a true condition is owned. If all are, those entries say no more."""
        changed, settled, kept = False, set(), []
        for buffer, condition in op.entries:
            same = [r for r, b in zip(op.results, op.retained, strict=True) if self._aliasing.must_alias(b, buffer)]
            if not same or not constant_int(condition):
                kept.append((buffer, condition))
                continue
            settled.update(same)
            for flag in same:
                changed |= flag.is_used
                rewriter.replace_uses(flag, condition)
        return (
            (len(settled) == len(op.results) and keep_entries(op, rewriter, kept))
            or changed
            or rewriter.no_match("no used result is known to be true")
        )
