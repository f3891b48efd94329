"""Constraints on parameters. They are evaluated on the values that the parameters hold, so no solver is needed."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Region, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import i1, i64
from payload_ir.schema import ImplicitTerminator, region
from transform_ops.ops.smt import terms
from transform_ops.schema import Context, Param, TransformOp, produces, reads
from transform_ops.schema.handles import ANY_PARAM, IntegerParam


class ConstrainParams(
    TransformOp,
    ImplicitTerminator,
    name="transform.smt.constrain_params",
    syntax="`(` $params `)` attr-dict `:` functional-type($params, $computed) $body",
):
    """Fails unless each `smt.assert` of its body holds for the parameters. Gives what the body yields."""

    params: Sequence[Param] = reads()
    computed: Sequence[Param] = produces()
    body: Region = region()

    terminator_class = terms.Yield
    why_no_text = "mlir-opt reads a constraint, but cannot run it"

    @classmethod
    def region_argument_types(cls, operands: Sequence[Type]) -> Sequence[Type]:
        return [terms.BoolType() if type is IntegerParam(i1) else terms.IntType() for type in operands]

    def apply(self, context: Context) -> None:
        held = [context[param] for param in self.params]
        for position, attributes in enumerate(held):
            if len(attributes) != 1:
                raise self.definite(f"operand #{position} should hold exactly one value, but holds {len(attributes)}")
        self.set_results(context, ([result] for result in self.evaluate([attribute for (attribute,) in held])))

    def evaluate(self, given: Sequence[Attribute]) -> list[Attribute]:
        """The results for these values of the operands. Raises Silenceable where they break the constraint."""
        block = self.body.entry
        known: dict[Value, terms.Known] = dict(
            zip(block.arguments, map(self._number, block.arguments, given), strict=True)
        )
        for op in block.ops[:-1]:
            if isinstance(op, terms.Term):
                known[op.results[0]] = op.evaluate([known[operand] for operand in op.operands])
            elif not isinstance(op, terms.Assert):
                raise self.definite(f"'{op.name}' needs a solver, but constraints are only evaluated").note(
                    "used here", op.location
                )
            elif not (truth := known[op.input]):
                described = f"({', '.join(str(known[argument]) for argument in block.arguments)})"
                raise self.silenceable("the parameters do not satisfy the constraint").note(
                    f"this {'divides by zero' if truth is None else 'is false'} for {described}", op.location
                )
        pairs = zip(self.results, block.terminator.operands, strict=True)
        return [self._attribute(result, yielded.type, known[yielded]) for result, yielded in pairs]

    def _number(self, argument: Value, attribute: Attribute) -> int:
        is_boolean = isinstance(argument.type, terms.BoolType)
        if not isinstance(attribute, IntegerAttr) or (is_boolean and attribute.type is not i1):
            raise self.definite(f"a '{argument.type}' cannot stand for {attribute}")
        return attribute.value

    def _attribute(self, result: Value, sort: Type, number: terms.Known) -> Attribute:
        if number is None:
            raise self.silenceable("a result of the constraint divides by zero")
        usual = i1 if isinstance(sort, terms.BoolType) else i64
        attribute = IntegerAttr(number, result.type.integer if isinstance(result.type, IntegerParam) else usual)
        if attribute.value != number:
            raise self.silenceable(f"the result {number} does not fit '{attribute.type}'")
        return attribute

    def verify(self) -> None:
        block = self.body.entry
        if not isinstance(block.last, terms.Yield):
            raise self.error("expected 'smt.yield' as terminator")
        if len(block.arguments) != len(self.params):
            raise self.error("must have the same number of block arguments as operands")
        for position, (argument, param) in enumerate(zip(block.arguments, self.params, strict=True)):
            if misfit := _misfit(argument.type, param.type, "operand"):
                raise self.error(f"the type of block arg #{position} {misfit}")
        for op in block.ops:
            if op.dialect != "smt":
                raise self.error("ops contained in region should belong to SMT-dialect")
            if any(operand.block is not block for operand in op.operands):
                raise op.error("uses a value from outside its constraint")
        if len(block.last.values) != len(self.results):
            raise block.last.error("expected terminator to have as many operands as the parent op has results")
        for position, (yielded, result) in enumerate(zip(block.last.values, self.results, strict=True)):
            if misfit := _misfit(yielded.type, result.type, "result"):
                raise block.last.error(f"the type of terminator operand #{position} {misfit}")


def _misfit(sort: Type, param: Type, role: str) -> str | None:
    """Why a value of the sort cannot stand for a parameter of the type."""
    if not terms.ANY_SORT.accepts(sort):
        return "is expected to be either a !smt.bool, a !smt.int, or a !smt.bv"
    is_boolean = isinstance(sort, terms.BoolType)
    if param is ANY_PARAM or (isinstance(param, IntegerParam) and (param.integer is i1 or not is_boolean)):
        return None
    wanted = "i1" if is_boolean else "an integer type"
    return f"is {sort} though the corresponding {role} type ('{param}') is not wrapping {wanted}"
