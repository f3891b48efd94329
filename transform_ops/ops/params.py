"""Ops that make parameters, and that put them on the payload."""

from __future__ import annotations

from payload_ir.ir.attributes import UNIT, IntegerAttr, TypeAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import element_type, i64
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import ANY_ATTR, STRING
from transform_ops.schema import (
    Context,
    MatchOp,
    OpHandle,
    Param,
    TransformOp,
    ValueHandle,
    produces,
    reads,
)
from transform_ops.schema.handles import HandleType
from transform_ops.schema.signatures import FUNCTIONAL


class ParamConstant(MatchOp, name="transform.param.constant", syntax="$value attr-dict `->` type($param)"):
    """Gives a parameter that holds one attribute."""

    value: Attribute = attribute(ANY_ATTR)
    param: Param = produces()

    is_query = True

    def apply(self, context: Context) -> None:
        context[self.param] = [self.value]


class NumAssociations(MatchOp, name="transform.num_associations", syntax=f"$handle {FUNCTIONAL}"):
    """Counts the ops, values or attributes that a handle holds."""

    handle: Value = reads()
    count: Param = produces()

    is_query = True

    def apply(self, context: Context) -> None:
        context[self.count] = [IntegerAttr(len(context[self.handle]))]

    def verify(self) -> None:
        self.count.type_as(HandleType).check([IntegerAttr(0, i64)], self.location)


class GetType(
    MatchOp,
    name="transform.get_type",
    syntax=f"(`elemental` $elemental^)? $value {FUNCTIONAL}",
):
    """Gives the type of each value, or with `elemental` the type of its elements."""

    value: ValueHandle = reads()
    elemental: bool = flag()
    types: Param = produces()

    is_query = True

    def apply(self, context: Context) -> None:
        context[self.types] = [
            TypeAttr(element_type(v.type) if self.elemental else v.type) for v in context[self.value]
        ]


class Annotate(
    TransformOp,
    name="transform.annotate",
    syntax="$target $key attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?",
):
    """Sets an attribute on each op, to `unit` or to a parameter: one value for all ops, or one value for each."""

    target: OpHandle = reads()
    key: str = attribute(STRING.where("that is not empty", bool), key="name")
    param: Param | None = reads()

    def apply(self, context: Context) -> None:
        ops, values = context[self.target], [UNIT] if self.param is None else context[self.param]
        if len(values) not in (1, len(ops)):
            raise self.silenceable(f"parameter and target have different payload lengths ({len(values)} vs {len(ops)})")
        for op, value in zip(ops, values * len(ops) if len(values) == 1 else values, strict=True):
            context.rewriter.set_attribute(op, self.key, value)
