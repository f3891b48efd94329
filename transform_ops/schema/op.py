"""The bases of transform ops, and the fields by which they state their effects on handles."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, ClassVar, Literal, TypeVar

from payload_ir.ir.diagnostics import Diagnostic, Refusal, Severity
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.schema import FREE, READ, WRITE, Effect, Op
from payload_ir.schema.constraints import Constraint, instance_of
from payload_ir.schema.slots import Arity, OperandSlot, ResultSlot, TypedSlot
from transform_ops.schema.context import Context
from transform_ops.schema.failures import Definite, Silenceable
from transform_ops.schema.handles import (
    ANY_OP,
    ANY_PARAM,
    ANY_VALUE,
    Entity,
    HandleType,
    OpHandleType,
    ParamType,
    ValueHandleType,
)

_Op = TypeVar("_Op", bound=Operation)

ANY_HANDLE = instance_of("any transform handle or parameter", HandleType)

_KINDS: dict[str, tuple[Constraint, Type]] = {
    "OpHandle": (instance_of("TransformHandleTypeInterface instance", OpHandleType), ANY_OP),
    "ValueHandle": (instance_of("TransformValueHandleTypeInterface instance", ValueHandleType), ANY_VALUE),
    "Param": (instance_of("TransformParamTypeInterface instance", ParamType), ANY_PARAM),
}


class _HandleSlot(TypedSlot):
    """Takes its kind and arity from the field's annotation: `OpHandle`, `Param | None`, `Sequence[Value]`."""

    usual_type: Type

    def __set_name__(self, owner: type, field: str) -> None:
        self.field = field
        annotation = str(owner.__annotations__[field])
        self.arity = Arity.VARIADIC if "Sequence" in annotation else Arity.ONE
        if "None" in annotation or "Optional" in annotation:
            self.arity = Arity.OPTIONAL
        constraint, self.usual_type = next(
            (k for name, k in _KINDS.items() if name in annotation), (ANY_HANDLE, ANY_OP)
        )
        if self.constraint is ANY_HANDLE:
            self.constraint = constraint


class _HandleOperand(_HandleSlot, OperandSlot):
    pass


class _HandleResult(_HandleSlot, ResultSlot):
    pass


def reads(constraint: Constraint = ANY_HANDLE) -> Any:
    """An operand that stays valid."""
    return _HandleOperand(Arity.ONE, constraint, READ)


def consumes(constraint: Constraint = ANY_HANDLE) -> Any:
    """An operand that becomes invalid, with every handle to its payload or to anything nested in that."""
    return _HandleOperand(Arity.ONE, constraint, FREE)


def produces(constraint: Constraint = ANY_HANDLE, *, hint: str = "", init: Literal[False] = False) -> Any:
    """A result."""
    return _HandleResult(Arity.ONE, constraint, hint=hint)


class Relation(Enum):
    """How the payload of one handle relates to that of another, whatever the payload IR is."""

    SAME = auto()
    SUBSET = auto()
    NESTED = auto()


Related = tuple[Value, Relation, Value]


class TransformOp(Op):
    """An op of a script. Subclasses declare their handles with `reads`, `consumes` and `produces`, and `apply`."""

    failure: ClassVar[str] = "failed to apply"
    """What the message starts with when the payload transform refuses."""
    target_note: ClassVar[str] = "target payload op"
    """The note that then points at the payload op."""
    is_query: ClassVar[bool] = False
    """Whether its results are all that it is for."""
    repeats: ClassVar[bool] = False
    """Whether it may run its body more than once."""
    reports_lost_handles: ClassVar[bool] = True
    """Whether it is a failure to replace a payload op, to which a handle is still needed, by an unlike one."""
    usually_one: ClassVar[Collection[str]] = ()
    """The variadic results that have one handle, unless a script that is built from Python says otherwise."""

    def apply(self, context: Context) -> None:
        """Raises Silenceable or Definite. A Refusal undoes the op's edits and becomes silenceable."""
        raise NotImplementedError

    def consumed_positions(self) -> Sequence[int]:
        """Which operands it consumes. Verification, the static checks and invalidation all ask here."""
        operands = self.typed_values()[: len(self.operands)]
        return [position for position, (slot, _) in enumerate(operands) if slot.effect is FREE]

    @property
    def allows_repeated_handles(self) -> bool:
        """Whether its operands may overlap, or hold an entity twice, even where it consumes them."""
        return False

    def relations(self) -> Iterable[Related]:
        """What the lint may assume, as in `(result, Relation.NESTED, operand)`."""
        return ()

    def payload_op_names(self) -> Iterable[str]:
        """The op names in its options, so that a misspelt one can be pointed out."""
        return ()

    def effects(self) -> Sequence[Effect]:
        # A script that lies inside its payload must survive the cleanups that it applies.
        return [Effect(WRITE)]

    @classmethod
    def implied_fields(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The fields that a script built from Python may leave out, since they follow from the others."""
        return {}

    @classmethod
    def region_argument_types(cls, operands: Sequence[Type]) -> Sequence[Type]:
        """For a region that is built from Python, given the types of the op's operands."""
        return operands

    def infer_result_types(self) -> Sequence[Type]:
        handles = [slot for slot in self.definition.results.slots if isinstance(slot, _HandleResult)]
        return [slot.usual_type for slot in handles if slot.arity is Arity.ONE or slot.field in self.usually_one]

    def set_results(self, context: Context, payloads: Iterable[Iterable[Entity]]) -> None:
        for result, payload in zip(self.results, payloads, strict=True):
            context[result] = payload

    def silenceable(self, message: str) -> Silenceable:
        return Silenceable(message, self.location)

    def definite(self, message: str) -> Definite:
        return Definite(message, self.location)

    def explain(self, refusal: Refusal) -> Silenceable:
        """Words a refusal as a failure of this line of the script."""
        reason = refusal.diagnostics[0]
        target = Diagnostic(Severity.NOTE, self.target_note, reason.location)
        message = f"{self.failure}: {reason.message}"
        return Silenceable.of(
            [Diagnostic(Severity.ERROR, message, self.location, [target, *reason.notes], reason.help)]
        )

    def only_op(self, ops: Sequence[Operation], role: str = "target") -> Operation:
        """For a handle that must point at exactly one op."""
        if len(ops) != 1:
            raise self.definite(f"requires exactly one {role} handle (got {len(ops)})")
        return ops[0]

    def check_outside(self, target: Operation) -> None:
        """For an op that may rewrite anything inside its target."""
        if target.contains(self):
            raise self.definite("cannot apply transform to itself (or one of its ancestors)").note(
                "target payload op", target.location
            )


class MatchOp(TransformOp):
    """Leaves the payload as it is, so it may be part of a matcher."""

    def matched_op(self, ops: Sequence[Operation]) -> Operation:
        """For a matcher that looks at exactly one op."""
        if len(ops) != 1:
            raise self.definite("SingleOpMatchOpTrait requires the operand handle to point to a single payload op")
        return ops[0]


Produced = Entity | Sequence[Entity] | None
"""What one target adds to one result."""


def _describe(returned: object) -> str:
    if isinstance(returned, Operation):
        return f"the op '{returned.name}'"
    return "a value" if isinstance(returned, Value) else f"an object of type '{type(returned).__name__}'"


class EachOp(TransformOp):
    """Applies to each op of its first operand in turn, and goes on after a silenceable failure."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced] | None:
        """Gives a list with an entry for each result, or None to add nothing to any. If it fails, its edits are undone.

        An entry is what this target adds to that result: an op, a value or an attribute, a list of them, or None.
        So an op with one result ends in `return [new_op]`.
        """
        raise NotImplementedError

    def apply(self, context: Context) -> None:
        targets = [op for op in context[self.operands[0]] if isinstance(op, Operation)]
        if 0 in self.consumed_positions():
            self._check_descendants_come_first(targets)
        gathered: list[list[Entity]] = [[] for _ in self.results]
        failures: list[Diagnostic] = []
        for target in targets:
            try:
                with context.rewriter.transaction():
                    if not target.erased:
                        self._gather(self.apply_to(target, context), gathered, target)
            except Refusal as refusal:
                failures += self.explain(refusal).diagnostics
            except Silenceable as failure:
                failures += failure.diagnostics
        self.set_results(context, gathered)
        if failures:
            raise Silenceable.of(failures)

    def _gather(self, produced: Sequence[Produced] | None, gathered: list[list[Entity]], target: Operation) -> None:
        if produced is None:
            return
        if not isinstance(produced, Collection):
            raise self.definite(
                f"apply_to of {self.name} returned {_describe(produced)}, "
                f"but must return None or a list with an entry for each result, of which it has {len(self.results)}"
            ).note("when applied to this op", target.location)
        if len(produced) != len(self.results):
            counts = f"{len(self.results)} results (actually produced {len(produced)})."
            raise (
                self.definite(f"application of {self.name} expected to produce {counts}")
                .note(
                    "if you need variadic results, consider a generic `apply` instead of the specialized `applyToOne`."
                )
                .note("when applied to this op", target.location)
                .advise("apply_to returns an entry for each result; an entry may itself be a list")
            )
        for result, entry, payload in zip(self.results, produced, gathered, strict=True):
            entities = entry if isinstance(entry, Sequence) else [] if entry is None else [entry]
            holds = result.type_as(HandleType).holds
            if misfits := [entity for entity in entities if not isinstance(entity, holds)]:
                wanted = "an Operation *" if holds is Operation else "a Value" if holds is Value else "an Attribute"
                wanted += f" for result #{result.position}"
                raise (
                    self.definite(f"application of {self.name} expected to produce {wanted}")
                    .note("when applied to this op", target.location)
                    .advise(f"apply_to returned {_describe(misfits[0])} there")
                )
            payload += entities

    def _check_descendants_come_first(self, targets: Iterable[Operation]) -> None:
        earlier: set[Operation] = set()
        for target in targets:
            if ancestor := next((op for op in target.ancestors() if op in earlier), None):
                failure = self.definite(
                    "transform operation consumes a handle pointing to an ancestor payload operation "
                    "before its descendant"
                )
                failure.note(
                    "the ancestor is likely erased or rewritten before the descendant is accessed, "
                    "leading to undefined behavior"
                )
                failure.note("ancestor payload op", ancestor.location)
                raise failure.note("descendant payload op", target.location)
            earlier.add(target)

    def expect(self, target: Operation, kind: type[_Op]) -> _Op:
        """The target, if it is of the kind that this transform is for."""
        if not isinstance(target, kind):
            raise self.silenceable("transform applied to the wrong op kind").note(
                "when applied to this op", target.location
            )
        return target
