"""The mechanism of named ops, whose name implies their loops, indexing maps and body."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self

from payload_ir.dialects.linalg.scalars import Scalars, TypeFnAttr
from payload_ir.dialects.linalg.structured import MAPS, PARALLEL, REDUCTION, Structured, Yield, scalar_type
from payload_ir.dialects.linalg.syntax import print_attributes, print_operands, read_operands
from payload_ir.ir.affine import AffineDim, AffineExpr, AffineMap
from payload_ir.ir.graph import Block, Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema.conformity import check_attributes
from payload_ir.schema.kinds import enum_of
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

CAST = enum_of(TypeFnAttr)
MEMOIZED_MAPS = "linalg.memoized_indexing_maps"
"""Where mlir-opt caches the maps that a name implies. It shows in the generic form, and means nothing."""


class ImpliedBody(Structured):
    """Its constructor builds the body, unless one is given."""

    @property
    def input_count(self) -> int:
        return 1

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        """Builds the new element of the init from the element of each operand."""
        raise NotImplementedError

    def _construct(
        self,
        fields: dict[str, Any],
        result_types: Sequence[Type] | None,
        attributes: dict[str, Attribute],
        location: Location,
    ) -> None:
        super()._construct(fields, result_types, attributes, location)
        if not self.region.blocks:
            check_attributes(self)
            self._verify_operand_counts()
            body = Block(map(scalar_type, self.operands))
            value = self.compute(Scalars(body, location), *body.arguments)
            body.append(Yield(values=[value], location=location))
            self.region.link(body, 0)

    def verify(self) -> None:
        self._verify_operand_counts()

    def _verify_operand_counts(self) -> None:
        if (len(self.inputs), len(self.inits)) != (self.input_count, 1):
            raise self.error(
                f"expected {self.input_count} input{'s' * (self.input_count != 1)} and 1 output, "
                f"but got {len(self.inputs)} and {len(self.inits)}"
            )


class Named(ImpliedBody, CustomSyntax):
    """Written `{attributes} ins(...) outs(...) -> results`, perhaps after a prefix of its own."""

    @classmethod
    def read_prefix(cls, reader: Reader) -> dict[str, Attribute]:
        return {}

    def print_prefix(self, printer: Printer) -> str:
        return ""

    keys_in_prefix: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def read(cls, reader: Reader) -> Self:
        prefix = cls.read_prefix(reader)
        inputs, inits, attributes = read_operands(reader)
        attributes |= reader.attr_dict() | prefix
        types, location = reader.result_types(), reader.op_location()
        return cls(inputs=inputs, inits=inits, attributes=attributes, result_types=types, location=location)

    def print(self, printer: Printer) -> str:
        text = self.print_prefix(printer) + print_attributes(self, printer, (*self.keys_in_prefix, MEMOIZED_MAPS))
        return text + print_operands(self, printer) + printer.result_types(self.result_types)


class Loops:
    """A nest of loops in index notation, such as `Loops("m n k: m k, k n -> m n")` for a matrix product.

    Before the colon come the loops, outermost first; then the subscripts of each input, and of the init. A scalar has
    the subscripts `-`. `h+kh` is a window, `h * stride + kh * dilation`. A loop that the init lacks is a reduction.
    """

    def __init__(self, notation: str) -> None:
        loops, operands = notation.split(":")
        self._names = loops.split()
        self._subscripts = [text.strip(" -").split() for text in operands.replace("->", ",").split(",")]
        self.input_count = len(self._subscripts) - 1
        self.window_count = notation.count("+")
        self.iterator_types = tuple(PARALLEL if name in self._subscripts[-1] else REDUCTION for name in self._names)

    @lru_cache(maxsize=256)  # noqa: B019 (each instance lives as long as its op class)
    def maps(self, strides: tuple[int, ...] = (), dilations: tuple[int, ...] = ()) -> tuple[AffineMap, ...]:
        """Strides and dilations, one for each window, are 1 unless given."""
        ones = (1,) * self.window_count
        windows = zip(strides or ones, dilations or ones, strict=True)

        def expression(subscript: str) -> AffineExpr:
            position, *offset = (AffineDim(self._names.index(name)) for name in subscript.split("+"))
            if not offset:
                return position
            stride, dilation = next(windows)
            return position * stride + offset[0] * dilation

        return tuple(AffineMap.of(len(self._names), 0, map(expression, operand)) for operand in self._subscripts)


class FixedLoops(Named):
    """A named op of one rank, which `loops` describes."""

    loops: ClassVar[Loops]

    @property
    def input_count(self) -> int:
        return self.loops.input_count

    @property
    def iterator_types(self) -> Sequence[str]:
        return self.loops.iterator_types

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return self.loops.maps()

    def derived_attributes(self) -> Mapping[str, Attribute]:
        if "indexing_maps" in self.definition.property_keys:
            return {}
        return {MEMOIZED_MAPS: MAPS.encode(self.indexing_maps)}


def read_indexing_maps(reader: Reader) -> dict[str, Attribute]:
    """`indexing_maps = [...]`, or nothing."""
    if not reader.accept("indexing_maps"):
        return {}
    reader.expect("=")
    return {"indexing_maps": reader.attribute()}


def print_indexing_maps(op: Structured, printer: Printer, implied: Sequence[AffineMap] | None = None) -> str:
    if implied is not None and tuple(op.indexing_maps) == tuple(implied):
        return ""
    return f" indexing_maps = {printer.term(MAPS.encode(op.indexing_maps))}"
