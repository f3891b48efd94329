"""Match ops that succeed or fail silenceably, and produce nothing."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.types import i32
from payload_ir.schema import attribute
from payload_ir.schema.constraints import SameType, instance_of
from payload_ir.schema.kinds import STRING, array_of, numbered_enum
from transform_ops.schema import Context, MatchOp, OpHandle, Param, reads
from transform_ops.schema.handles import ParamType
from transform_ops.schema.signatures import TARGET_ONLY


class MatchOperationEmpty(MatchOp, name="transform.match.operation_empty", syntax=TARGET_ONLY):
    """Succeeds if the handle holds no op."""

    target: OpHandle = reads()

    def apply(self, context: Context) -> None:
        ops = context[self.target]
        if len(ops) > 1:
            raise self.definite(
                "AtMostOneOpMatcherOpTrait requires the operand handle to point to at most one payload op"
            )
        if ops:
            raise self.silenceable("operation is not empty")


class MatchOperationName(
    MatchOp, name="transform.match.operation_name", syntax="$target $op_names attr-dict `:` type($target)"
):
    """Succeeds if the op has one of the listed names."""

    target: OpHandle = reads()
    op_names: Sequence[str] = attribute(array_of(STRING))

    def payload_op_names(self) -> Iterable[str]:
        return self.op_names

    def apply(self, context: Context) -> None:
        if self.matched_op(context[self.target]).name not in self.op_names:
            raise self.silenceable("wrong operation name")


_RELATIONS = {
    "eq": (operator.eq, "equal to"),
    "ne": (operator.ne, "not equal to"),
    "lt": (operator.lt, "less than"),
    "le": (operator.le, "less than or equal to"),
    "gt": (operator.gt, "greater than"),
    "ge": (operator.ge, "greater than or equal to"),
}
_COMPARED = SameType(instance_of("TransformParamTypeInterface instance", ParamType))


class MatchParamCmpI(
    MatchOp, name="transform.match.param.cmpi", syntax="$predicate $param `,` $reference attr-dict `:` type($param)"
):
    """Compares each integer of a parameter with its reference, and succeeds if the predicate holds for all."""

    param: Param = reads(_COMPARED)
    reference: Param = reads(_COMPARED)
    predicate: str = attribute(numbered_enum(*_RELATIONS, type=i32))

    def apply(self, context: Context) -> None:
        values, references = context[self.param], context[self.reference]
        if len(values) != len(references):
            raise self.silenceable(f"parameters have different payload lengths ({len(values)} vs {len(references)})")
        holds, relation = _RELATIONS[self.predicate]
        for position, (value, reference) in enumerate(zip(values, references, strict=True)):
            if not (isinstance(value, IntegerAttr) and isinstance(reference, IntegerAttr)):
                raise self.definite("non-integer parameter value not expected")
            if value.type is not reference.type:
                raise self.definite(f"mismatching integer attribute types in parameter #{position}")
            if not holds(value.value, reference.value):
                raise self.silenceable(
                    f"expected parameter to be {relation} {reference.value}, got {value.value}"
                ).note(f"value # {position} associated with the parameter defined here", self.param.location)
