"""`transform.structured.match`: finds ops by name, interface, attributes and types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.graph import Operation, types_of
from payload_ir.ir.runtime import LOADING
from payload_ir.ir.terms import Type
from payload_ir.ir.types import i32
from payload_ir.schema import Loop, attribute
from payload_ir.schema.kinds import DICTIONARY, STRING, TYPE_ATTR, array_of, numbered_enum
from transform_ops.schema import Context, OpHandle, Related, Relation, TransformOp, produces, reads


def _is_structured(op: Operation) -> bool:
    with LOADING:  # Here and below, a plain match should not pay for the import.
        from payload_ir.dialects import linalg

    return isinstance(op, linalg.Structured)


def _is_tileable(op: Operation) -> bool:
    with LOADING:
        from payload_ir.transforms.tiling.model import is_tileable

    return is_tileable(op)


_INTERFACES: dict[str, Callable[[Operation], bool]] = {
    "LinalgOp": _is_structured,
    "TilingInterface": _is_tileable,
    "LoopLikeInterface": lambda op: isinstance(op, Loop),
}


class Match(
    TransformOp,
    name="transform.structured.match",
    syntax="""(`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)?
        (`filter_result_type` `=` $filter_result_type^)? (`filter_operand_types` `=` $filter_operand_types^)?
        `in` $target attr-dict `:` functional-type($target, results)""",
):
    """Finds the ops inside the target, itself included, that pass every filter. Inner ops come before outer ones."""

    target: OpHandle = reads()
    ops: Sequence[str] | None = attribute(array_of(STRING), default=None)
    interface: str | None = attribute(numbered_enum(*_INTERFACES, type=i32), default=None)
    op_attrs: DictionaryAttr | None = attribute(DICTIONARY, default=None)
    filter_result_type: Type | None = attribute(TYPE_ATTR, default=None)
    filter_operand_types: Sequence[Type] | None = attribute(array_of(TYPE_ATTR), default=None)
    matched: OpHandle = produces()

    is_query = True

    def relations(self) -> Iterable[Related]:
        return [(self.matched, Relation.NESTED, self.target)]

    def payload_op_names(self) -> Iterable[str]:
        return self.ops or ()

    def apply(self, context: Context) -> None:
        found = self.only_op(context[self.target]).walk_post_order()
        for passes in self._filters():
            found = list(filter(passes, found))
        context[self.matched] = found

    def _filters(self) -> Iterator[Callable[[Operation], bool]]:
        if self.ops is not None:
            names = set(self.ops)
            yield lambda op: op.name in names
        if self.interface is not None:
            yield _INTERFACES[self.interface]
        if self.op_attrs is not None:
            wanted = self.op_attrs.entries
            yield lambda op: all(op.attributes.get(key) is attribute for key, attribute in wanted)
        if self.filter_result_type is not None:
            yield lambda op: types_of(op.results) == (self.filter_result_type,)
        if self.filter_operand_types is not None:
            yield self._has_operand_types

    def _has_operand_types(self, op: Operation) -> bool:
        """A single type stands for all operands."""
        wanted, actual = tuple(self.filter_operand_types or ()), types_of(op.operands)
        if len(wanted) == 1:
            return wanted * len(actual) == actual
        if len(wanted) != len(actual):
            raise self.definite(
                "If filter_operand_types contains more than a type, "
                "then it must contain as much types as the number of operands in the target ops"
            )
        return wanted == actual
