"""Properties of ops, stated by inheriting from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import AnyTensorType, RankedType, VectorType, sizes_compatible
from payload_ir.schema.effects import ALLOCATE, ALLOCATE_ON_STACK, READ, Effect
from payload_ir.schema.op import Op

_CONTAINERS = (VectorType, AnyTensorType)
_ANY_ALLOCATION = ALLOCATE | ALLOCATE_ON_STACK


class NoEffects(Op):
    """Touches no memory, but may trap or not return, so it must not run where it would not have."""

    def effects(self) -> Sequence[Effect] | None:
        return ()


class Pure(NoEffects):
    """Touches no memory and is safe to run anywhere."""

    @property
    def is_speculatable(self) -> bool:
        """Override this where it depends on the operands, as for a division."""
        return True


class RecursiveEffects(Op):
    """Does what the ops in its regions do, besides any effects of its own."""

    def effects(self) -> Sequence[Effect] | None:
        return super().effects() or ()

    @property
    def is_speculatable(self) -> bool:
        """Whether the op is safe to run anywhere provided that the ops inside are."""
        return True


class Commutative(Op):
    pass


class ConstantLike(Pure):
    @property
    def constant(self) -> Attribute:
        return self.attributes["value"]


class Elementwise(Op):
    """Works on scalars, or on each element of vectors or tensors of one shape."""

    def verify(self) -> None:
        for value in self.operands + self.results:
            if isinstance(value.type, _CONTAINERS):
                return self._verify_shapes()
        return None

    def _verify_shapes(self) -> None:
        operands = [value.type for value in self.operands if isinstance(value.type, _CONTAINERS)]
        results = [value.type for value in self.results if isinstance(value.type, _CONTAINERS)]
        if not operands or len(results) != len(self.results):
            raise self.error("must have non-scalar results exactly when it has a non-scalar operand")
        first, *others = *operands, *results
        for other in others:
            alike = type(other) is type(first) and getattr(other, "scalable", ()) == getattr(first, "scalable", ())
            if isinstance(first, RankedType) and isinstance(other, RankedType):
                alike = alike and sizes_compatible(first.shape, other.shape)
            if not alike:
                raise self.error("all non-scalar operands/results must have the same shape and base type")


class Terminator(Op):
    def verify(self) -> None:
        if self.next is not None:
            raise self.error("must be the last operation in the parent block")


class ReturnLike(Terminator):
    """Leaves its region, handing all its operands to the parent op."""


class HasParent(Op):
    parents: ClassVar[tuple[str, ...]]

    def verify(self) -> None:
        if (parent := self.parent) is None or parent.name not in self.parents:
            names = ", ".join(self.parents)
            raise self.error(f"expects parent op {'to be one of ' * (len(self.parents) > 1)}'{names}'")


class NoTerminator(Op):
    """Its blocks need not end in a terminator."""


class GraphRegions(Op):
    """Order means nothing in its regions: a use may precede its definition."""


class IsolatedFromAbove(Op):
    """Its regions use no value from outside."""


class Wrapper(Op):
    """Holds one op and changes what that does, as a mask does. No op may join it, or stand in for it from outside."""


class AllocationScope(Op):
    """Stack buffers that are allocated inside die when control leaves the region."""


class AffineScope(Op):
    """Values defined directly in its regions are valid affine symbols."""


class ImplicitTerminator(Op):
    """Its blocks end in one kind of op, which the custom syntax leaves out where it is bare."""

    terminator_class: ClassVar[type[Op]]

    @classmethod
    def terminated(cls, region: Region) -> Region:
        """Completes a region that is not yet part of an op."""
        if not region.blocks:
            region.link(Block(), 0)
        block = region.blocks[-1]
        if not isinstance(block.last, Terminator):
            block.link(cls.terminator_class(), None)
        return region

    def verify_regions(self) -> None:
        expected = self.terminator_class.name
        for region in self.regions:
            if region.blocks and (last := region.entry.last) and last.name != expected:
                raise self.error(f"expects regions to end with '{expected}', found '{last.name}'").note(
                    f"in custom textual format, the absence of terminator implies '{expected}'"
                )


def may_hold_branches(op: Operation) -> bool:
    """Whether each of its regions is declared to take any number of blocks."""
    return isinstance(op, Op) and all(slot.blocks == "any" for slot in op.definition.regions.slots)


def all_effects(op: Operation) -> list[Effect] | None:
    """The effects of an op and of all that it runs; None if any is unknown."""
    found: list[Effect] = []
    for member in _with_what_it_runs(op):
        effects = member.effects() if isinstance(member, Op) else None
        if effects is None:
            return None
        found += effects
    return found


def _with_what_it_runs(op: Operation) -> Iterator[Operation]:
    pending = [op]
    while pending:
        op = pending.pop()
        yield op
        if op.regions and isinstance(op, RecursiveEffects):
            for region in op.regions:
                for block in region.blocks:
                    pending += block.ops


def has_no_effects(op: Operation) -> bool:
    return all(isinstance(m, Op) and (own := m.effects()) is not None and not own for m in _with_what_it_runs(op))


def is_pure(op: Operation) -> bool:
    """Whether the op may be moved, repeated or run where it would not have been."""
    return has_no_effects(op) and all(
        isinstance(member, Pure | RecursiveEffects) and member.is_speculatable for member in _with_what_it_runs(op)
    )


def is_removable(op: Operation) -> bool:
    """Whether nothing but its results shows that the op ran."""
    if isinstance(op, Terminator) or "sym_name" in op.attributes:
        return False
    return all(map(_leaves_no_trace, _with_what_it_runs(op))) if op.regions else _leaves_no_trace(op)


def _leaves_no_trace(op: Operation) -> bool:
    """Whether the op itself only reads, or acts on buffers that it allocates."""
    effects = op.effects() if isinstance(op, Op) else None
    if effects is None:
        return False
    for access, value in effects:
        if access is not READ and not (value in op.results and _allocates(effects, value)):
            return False
    return True


def _allocates(effects: Sequence[Effect], value: Value | None) -> bool:
    return any(effect.value is value and effect.access & _ANY_ALLOCATION for effect in effects)


def is_dead(op: Operation) -> bool:
    for result in op.results:
        if result.is_used:
            return False
    return is_removable(op)


def constant_of(value: Value) -> Attribute | None:
    producer = value.producer
    return producer.constant if isinstance(producer, ConstantLike) else None
