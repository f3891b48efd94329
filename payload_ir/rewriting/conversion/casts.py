"""The casts between converted and unconverted values: MLIR's materializations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.rewriting.conversion.types import Materialization, TypeConverter
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.registry import active_registry

UNREALIZED_CAST = "builtin.unrealized_conversion_cast"


class _Replacement(NamedTuple):
    values: Sequence[Value]
    by: Operation | None
    types: TypeConverter


class Casts:
    """The casts of one conversion. They stay unrealized until its end, by when most have cancelled out."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._made: dict[Operation, Sequence[Materialization]] = {}
        self._replaced: dict[Operation, _Replacement] = {}
        self._to_target: dict[tuple[Value, tuple[Type, ...]], Operation] = {}

    def __contains__(self, op: Operation) -> bool:
        """Whether the op is a cast of this conversion, or is replaced already."""
        return op in self._replaced or op in self._made

    def replace_later(self, op: Operation, values: Sequence[Value], by: Operation | None, types: TypeConverter) -> None:
        """`to_target` gives the new values from now on, but the op goes only when the conversion settles."""
        self._replaced[op] = _Replacement(values, by, types)
        self._rewriter.on_roll_back(partial(self._replaced.pop, op))

    def to_target(self, value: Value, wanted: tuple[Type, ...], types: TypeConverter) -> Sequence[Value]:
        """The values that stand for an original one."""
        if value.producer in self._replaced:
            new = self._replaced[value.producer].values[value.position]
            if wanted == (new.type,):
                return (new,)
        if wanted == (value.type,):
            return (value,)
        if (inputs := _before_cast([value], wanted)) is not None:
            return inputs
        if not wanted:
            return ()
        cast = self._to_target.get((value, wanted))
        if cast is None or cast.erased:
            builder = self._rewriter.after_definition(value)
            cast = self._to_target[value, wanted] = self._insert(
                builder, [value], wanted, types.target_materializations
            )
        return cast.results

    def to_source(self, builder: Builder, values: Sequence[Value], original: Type, types: TypeConverter) -> Value:
        """One value of the original type, for the users that are not converted yet."""
        if types_of(values) == (original,):
            return values[0]
        return self._insert(builder, values, [original], types.source_materializations).results[0]

    def _insert(
        self, builder: Builder, values: Sequence[Value], types: Sequence[Type], ways: Sequence[Materialization]
    ) -> Operation:
        kind = active_registry().find("op", UNREALIZED_CAST)
        assert kind is not None
        cast: Operation = builder.insert(kind.create(values, types))
        self._made[cast] = ways
        return cast

    def settle(self) -> None:
        """Erases the replaced ops and the casts that are not needed, and materializes the rest where it can."""
        for op, (values, by, types) in reversed(self._replaced.items()):  # users first, which leaves few uses
            if not op.erased:
                restored = [
                    self.to_source(self._rewriter.before(op), [new], old.type, types) if old.is_used else new
                    for old, new in zip(op.results, values, strict=True)
                ]
                self._rewriter.replace(op, by if by and by.results == tuple(restored) else restored)
        reconcile(self._rewriter, list(self._made))
        for cast, ways in self._made.items():
            if not cast.erased and len(cast.results) == 1:
                built = (way(self._rewriter.before(cast), cast.results[0].type, cast.operands) for way in ways)
                if (value := next(filter(None, built), None)) is not None:
                    self._rewriter.replace(cast, [value])


def _before_cast(values: Sequence[Value], wanted: tuple[Type, ...]) -> Sequence[Value] | None:
    """The values of the wanted types from which a chain of unrealized casts made these."""
    seen = set()  # in a graph region the chain can be a ring
    while values and (cast := values[0].producer) is not None and cast.name == UNREALIZED_CAST and cast not in seen:
        if cast.results != tuple(values):
            break
        seen.add(cast)
        values = cast.operands
        if types_of(values) == wanted:
            return values
    return None


def reconcile(rewriter: Rewriter, casts: Sequence[Operation]) -> None:
    """Erases those of these unrealized casts that lead back to a type that their value had, and the unused ones.

    %b = cast %a : A to B
    %c = cast %b : B to A    ->    use(%a)
    use(%c)
    """
    candidates = {cast: None for cast in casts if not cast.erased}
    for cast in candidates:
        wanted = types_of(cast.results)
        inputs = cast.operands if types_of(cast.operands) == wanted else _before_cast(cast.operands, wanted)
        if inputs is not None and inputs[0].producer is not cast:
            rewriter.replace(cast, inputs)
    waiting = list(candidates)
    while waiting:
        cast = waiting.pop()
        if not cast.erased and not any(result.is_used for result in cast.results):
            rewriter.erase(cast)
            waiting += [made for operand in cast.operands if (made := operand.producer) and made in candidates]
