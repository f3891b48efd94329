"""The ops that pad the operands of structured ops."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import isfinite

from payload_ir.dialects import linalg, ub
from payload_ir.ir.attributes import StringAttr, TypedAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.location import Source
from payload_ir.ir.permutations import is_permutation
from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import ANY_ATTR, DENSE_I64S, I64, STRING, Kind, array_of
from payload_ir.schema.mixed import verify_mixed
from payload_ir.syntax.term_reader import TermParser
from payload_ir.transforms.padding.iteration_space import pad_loops
from payload_ir.transforms.padding.operands import COPY_BACK_OPS, MATERIALIZE, PaddingOptions, pad
from transform_ops.schema import Context, EachOp, OpHandle, Produced, consumes, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL
from transform_ops.schema.sizes import known_sizes, verify_size_list


def _as_padding_value(value: Attribute | str | float) -> Attribute:
    """A number from Python has no type, so it is kept as the text that each target reads in its own."""
    if isinstance(value, float) and isfinite(value):
        value = repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    if isinstance(value, int | str):
        return StringAttr(str(value if isinstance(value, str) else int(value)))
    if isinstance(value, Attribute):
        return value
    raise ValueError(value)


_PADDING_VALUES = array_of(
    Kind[Attribute]("finite number, string or attribute", ANY_ATTR.accepts, ANY_ATTR.decode, _as_padding_value)
)


class Pad(
    EachOp,
    name="transform.structured.pad",
    syntax=f"""$target (`pad_to_multiple_of` custom<mixed>($pad_to_multiple_of, $static_pad_to_multiple_of)^)?
        (`use_prescribed_tensor_shapes` $use_prescribed_tensor_shapes^)?
        {FUNCTIONAL}""",
):
    """Pads each structured op to static sizes. It gives the new op, its pads, and the copies of its results."""

    target: OpHandle = consumes()
    pad_to_multiple_of: Sequence[Value] = reads()
    static_pad_to_multiple_of: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    padding_values: Sequence[Attribute] = attribute(_PADDING_VALUES, default=())
    padding_dimensions: Sequence[int] = attribute(array_of(I64), default=())
    nofold_flags: Sequence[int] = attribute(array_of(I64), default=())
    transpose_paddings: Sequence[Sequence[int]] = attribute(array_of(array_of(I64)), default=())
    copy_back_op: str = attribute(STRING, default=MATERIALIZE)
    use_prescribed_tensor_shapes: bool = flag()
    padded: OpHandle = produces(hint="padded")
    pad: OpHandle = produces(hint="pad")
    copy: OpHandle = produces(hint="copy")

    failure = "failed to pad op"
    target_note = "target op"

    def verify(self) -> None:
        if not set(self.nofold_flags) <= {0, 1}:
            raise self.error(f"expects nofold_flags to contain booleans (0/1), found {list(self.nofold_flags)}")
        if min(dimensions := self.padding_dimensions, default=0) < 0:
            raise self.error(f"expects padding_dimensions to contain positive integers, found {list(dimensions)}")
        if multiples := self.static_pad_to_multiple_of:
            if len(multiples) != len(dimensions):
                raise self.error("expects as many multiples as padding_dimensions")
            verify_mixed(self, "multiple", multiples, self.pad_to_multiple_of, len(dimensions))
        for order in self.transpose_paddings:
            if not is_permutation(order):
                raise self.error(f"expects transpose_paddings to be a permutation, found {list(order)}")
        if self.copy_back_op not in COPY_BACK_OPS:
            raise self.error(f"invalid copy_back_op: expected one of {', '.join(COPY_BACK_OPS)}")

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, linalg.Structured):
            raise self.silenceable("expected LinalgOp target").note("target op", target.location)
        if any(list(order) != sorted(order) for order in self.transpose_paddings):
            raise self.silenceable("transpose_paddings is not supported: a pad is transposed only as it is hoisted")
        options = PaddingOptions(
            multiples=self._multiples(context),
            values=_padding_values(self, target, context),
            nofold=[position for position, is_set in enumerate(self.nofold_flags) if is_set],
            keep_dynamic=self.use_prescribed_tensor_shapes,
            copy_back=self.copy_back_op,
        )
        return pad(context.rewriter, target, options)

    def _multiples(self, context: Context) -> dict[int, int]:
        multiples = known_sizes(self, context, self.static_pad_to_multiple_of, self.pad_to_multiple_of)
        if min(multiples, default=1) < 1:
            raise self.definite(f"expects pad_to_multiple_of to contain positive integers, found {multiples}")
        return dict(zip(self.padding_dimensions, multiples or [1] * len(self.padding_dimensions), strict=True))


class PadTilingInterface(
    EachOp,
    name="transform.structured.pad_tiling_interface",
    syntax=f"""$target `to` (`padding_sizes` custom<mixed>($padding_sizes, $static_padding_sizes)^)?
        (`pad_to_multiple_of` $pad_to_multiple_of^)? {FUNCTIONAL}""",
):
    """Pads the loops of each structured op to the given sizes, or to multiples of them. 0 leaves a loop as it is."""

    target: OpHandle = consumes()
    padding_sizes: Sequence[Value] = reads()
    static_padding_sizes: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    padding_values: Sequence[Attribute] = attribute(_PADDING_VALUES, default=())
    pad_to_multiple_of: bool = flag()
    padded: OpHandle = produces(hint="padded")
    pad: OpHandle = produces(hint="pad")

    failure = "failed to pad op"
    target_note = "target op"

    def verify(self) -> None:
        verify_size_list(self, self.static_padding_sizes, self.padding_sizes)

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, linalg.Structured):
            raise self.silenceable("expected an op with indexing maps").note("target op", target.location)
        sizes = known_sizes(self, context, self.static_padding_sizes, self.padding_sizes)
        if min(sizes, default=0) < 0:
            raise self.definite(f"expects padding_sizes to contain no negative size, found {sizes}")
        values = _padding_values(self, target, context)
        return pad_loops(context.rewriter, target, sizes, values, multiples=self.pad_to_multiple_of)[:2]


def _padding_values(op: Pad | PadTilingInterface, target: linalg.Structured, context: Context) -> list[Attribute]:
    """A string is read as a number of whichever type the operand has."""
    values: list[Attribute] = []
    for given, type in zip(op.padding_values, map(linalg.scalar_type, target.operands), strict=False):
        value = _parse(given.value, type, context) if isinstance(given, StringAttr) else given
        if value is None or not (value is ub.POISON or (isinstance(value, TypedAttr) and value.type is type)):
            wanted = "padding that parses to" if isinstance(given, StringAttr) else "padding value of type"
            raise op.definite(f"'{op.name}' op expects a {wanted} '{type}', got {given}").note(
                "when applied to this op", target.location
            )
        values.append(value)
    return values


def _parse(text: str, type: Type, context: Context) -> Attribute | None:
    with suppress(DiagnosticError):
        parser = TermParser(Source("padding value", text), context.registry, allow_unregistered=False)
        value = parser.attribute(type)
        return value if parser.at_end else None
    return None
