"""`transform.match.structured`, and the predicates inside it that look at the loops and body of a structured op."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import ClassVar

from payload_ir.analysis.linalg.bodies import is_elementwise, is_single_reduction
from payload_ir.analysis.linalg.loop_roles import contraction_dims, convolution_dims
from payload_ir.dialects import linalg
from payload_ir.dialects.linalg.contractions import contraction_ops_of
from payload_ir.ir.attributes import IntegerAttr, quote
from payload_ir.ir.graph import Region, Value, types_of
from payload_ir.ir.types import i64
from payload_ir.schema import (
    WRITE,
    Effect,
    HasParent,
    ImplicitTerminator,
    Terminator,
    attribute,
    flag,
    region,
    variadic_operand,
)
from payload_ir.schema.kinds import DENSE_I64S, I64, STRING, array_of
from transform_ops.ops.sequences import FAILURES
from transform_ops.schema import (
    Context,
    MatchOp,
    OpHandle,
    Param,
    Payload,
    Related,
    Relation,
    Silenceable,
    produces,
    reads,
)
from transform_ops.schema.handles import OpHandleType, same_kind
from transform_ops.schema.op import ANY_HANDLE
from transform_ops.schema.positions import POSITIONS_SYNTAX, PicksPositions
from transform_ops.schema.signatures import FUNCTIONAL, TARGET_ONLY, WITH_OPTIONAL_RESULT, WITH_RESULTS

PICKING_SYNTAX = f"$target {POSITIONS_SYNTAX} attr-dict `:` custom<signature>(type($target), type($result))"


def numbers(values: Iterable[int]) -> Payload:
    return [IntegerAttr(value, i64) for value in values]


class Yield(
    Terminator, HasParent, name="transform.match.structured.yield", syntax="$handles attr-dict (`:` type($handles)^)?"
):
    """Ends the body of `match.structured`, and lists its results."""

    handles: Sequence[Value] = variadic_operand(ANY_HANDLE)

    parents = ("transform.match.structured",)

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]


class MatchStructured(
    MatchOp,
    ImplicitTerminator,
    name="transform.match.structured",
    syntax="""(`failures` `(` $failures^ `)`)? $target `:` custom<signature>(type($target), type($yielded))
        attr-dict-with-keyword $body""",
):
    """Succeeds on a structured op that passes each matcher in the body. After a failure, it yields what it has."""

    target: OpHandle = reads()
    failures: str | None = attribute(FAILURES, key="failure_propagation_mode", default=None)
    yielded: Sequence[Value] = produces()
    body: Region = region()

    terminator_class = Yield
    signature = WITH_RESULTS

    def relations(self) -> Iterable[Related]:
        return [(self.body.entry.arguments[0], Relation.SAME, self.target)]

    def apply(self, context: Context) -> None:
        op = self.matched_op(context[self.target])
        if isinstance(op, linalg.Structured):
            yielded, failure = context.run_until_failure(self.body.entry, [[op]])
            self.set_results(context, yielded)
        else:
            failure = self.silenceable("expected a Linalg op").note("payload op", op.location)
        if failure is not None and self.failures != "suppress":
            raise failure

    def verify(self) -> None:
        if len(self.body.entry.arguments) != 1:
            raise self.error("expected one body argument")
        if not isinstance(self.body.entry.arguments[0].type, OpHandleType):
            raise self.error("expected body argument to implement TransformHandleTypeInterface")
        for op in self.body.entry.ops[:-1]:
            if not isinstance(op, MatchOp):
                raise self.error("expects nested operations to implement MatchOpInterface").note(
                    "offending operation", op.location
                )

    def verify_regions(self) -> None:
        yielded = types_of(self.body.entry.terminator.operands)
        if len(yielded) != len(self.results) or not all(map(same_kind, yielded, types_of(self.results))):
            raise self.error("expects the body to yield one handle of the same kind for each result")


class Predicate(MatchOp):
    """Looks at the op that the `match.structured` around it has accepted."""

    target: OpHandle = reads()

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        """Gives the payload of each result that it may have."""
        raise NotImplementedError

    def apply(self, context: Context) -> None:
        op = self.matched_op(context[self.target])
        assert isinstance(op, linalg.Structured)
        self.set_results(context, self.match(op)[: len(self.results)])

    def verify(self) -> None:
        if not isinstance(parent := self.parent, MatchStructured):
            raise self.error(f"expects parent op to be '{MatchStructured.name}'")
        if self.operands[0] not in parent.body.entry.arguments:
            raise self.error("expected predicate to apply to the surrounding structured op")


class PickingPredicate(Predicate, PicksPositions):
    """Looks at some of the loops or operands."""

    subject: ClassVar[str]

    def positions_in(self, op: linalg.Structured, count: int) -> list[int]:
        try:
            return self.positions_among(count)
        except Silenceable as failure:
            raise failure.note(f"while considering {self.subject} of this payload operation", op.location) from None


class Body(Predicate, name="transform.match.structured.body", syntax=TARGET_ONLY):
    """Succeeds if the body of the structured op is of the given kind, such as a contraction."""

    reduction_position: int | None = attribute(I64, default=None)
    passthrough: bool = flag()
    elementwise: bool = flag()
    contraction: Sequence[str] | None = attribute(array_of(STRING), default=None)

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        if (init := self.reduction_position) is not None:
            if not (0 <= init < len(op.inits) and is_single_reduction(op, init)):
                raise self.silenceable(f"could not match reduction: no single op accumulates into init #{init}")
        elif self.passthrough:
            if tuple(op.yielded) != tuple(op.input_arguments):
                raise self.silenceable("not a passthrough")
        elif self.elementwise:
            if not is_elementwise(op):
                raise self.silenceable("not elementwise")
        elif self.contraction is None:
            raise self.definite("unknown body condition")
        elif contraction_ops_of(op.body) != tuple(self.contraction):
            product, sum = self.contraction
            raise self.silenceable(f"contraction: expected the body to yield {sum}(init, {product}(lhs, rhs))")
        return []

    def verify(self) -> None:
        conditions = ("reduction_position", "passthrough", "elementwise", "contraction")
        if sum(key in self.attributes for key in conditions) > 1:
            raise self.error(f"only one of {{{', '.join(map(quote, conditions))}}} is allowed")
        if self.contraction is not None and len(self.contraction) != 2:
            raise self.error('expects "contraction" to contain two elements')


class ClassifyContractionDims(
    Predicate, name="transform.match.structured.classify_contraction_dims", syntax=f"$target {FUNCTIONAL}"
):
    """Gives the loops that play each part in a contraction, whatever the body is."""

    batch: Param = produces(hint="batch")
    m: Param = produces(hint="m")
    n: Param = produces(hint="n")
    k: Param = produces(hint="k")

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        if (dims := contraction_dims(op)) is None:
            raise self.silenceable("could not infer contraction dimensions")
        return [*map(numbers, dims)]


class ClassifyConvolutionDims(
    Predicate, name="transform.match.structured.classify_convolution_dims", syntax=f"$target {FUNCTIONAL}"
):
    """Gives the loops that play each part in a convolution, whatever the body is, and its strides and dilations."""

    batch: Param = produces(hint="batch")
    output_image: Param = produces(hint="output_image")
    output_channel: Param = produces(hint="output_channel")
    filter_loop: Param = produces(hint="filter_loop")
    input_channel: Param = produces(hint="input_channel")
    depth: Param = produces(hint="depth")
    strides: Param = produces(hint="strides")
    dilations: Param = produces(hint="dilations")

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        if len(op.inputs) != 2 or (dims := convolution_dims(op)) is None:
            raise self.silenceable("could not infer convolution dimensions")
        return [*map(numbers, dims)]


class Dim(PickingPredicate, name="transform.match.structured.dim", syntax=PICKING_SYNTAX):
    """Checks the kind of some loops, and gives their ranges. A dynamic range is the least i64."""

    listed: Sequence[int] = attribute(DENSE_I64S, key="raw_dim_list")
    parallel: bool = flag()
    reduction: bool = flag()
    result: Param | None = produces()

    signature = WITH_OPTIONAL_RESULT
    subject = "dimensions"

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        loops = self.positions_in(op, op.num_loops)
        wanted = linalg.PARALLEL if self.parallel else linalg.REDUCTION if self.reduction else None
        for loop in loops:
            if wanted not in (None, op.iterator_types[loop]):
                raise self.silenceable(f"expects dimension #{loop} to be {wanted}")
        return [numbers(op.static_loop_ranges[loop] for loop in loops)]

    def verify(self) -> None:
        if self.parallel and self.reduction:
            raise self.error("cannot request the same dimension to be both parallel and reduction")


class Rank(Predicate, name="transform.match.structured.rank", syntax=f"$target {FUNCTIONAL}"):
    """Gives the number of loops."""

    rank: Param = produces()

    def match(self, op: linalg.Structured) -> Sequence[Payload]:
        return [numbers([op.num_loops])]
