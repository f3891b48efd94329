"""Ops that compute indices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects.affine.operands import BoundMap, is_valid_dim, is_valid_symbol, scope_of
from payload_ir.dialects.affine.syntax import print_applied, read_applied
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import FALSE, TRUE, UNIT
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, index
from payload_ir.schema import Pure, attribute, operand, result_of, variadic_operand, variadic_result
from payload_ir.schema.constraints import INDEX
from payload_ir.schema.kinds import AFFINE_MAP, DENSE_I64S, Kind
from payload_ir.schema.mixed import Mixed, merge_mixed, split_mixed
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_UNIT_PROPERTY = Kind[bool](
    "unit or bool attribute",
    lambda attr: attr in (UNIT, TRUE, FALSE),
    lambda attr: attr is not FALSE,
    lambda present: UNIT if present else FALSE,
)
"""A flag that the generic form spells out as `false` where it is absent."""


class MapOp(Pure, CustomSyntax):
    """Computes an index from the results of a map."""

    map: AffineMap = attribute(AFFINE_MAP)
    inputs: Sequence[Value] = variadic_operand(INDEX)
    result: Value = result_of(INDEX)

    @property
    def bound_map(self) -> BoundMap:
        return BoundMap(self.map, self.operands)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        bound = read_applied(reader)
        return cls.create(bound.operands, [index], reader.attr_dict() | {"map": bound.map})

    def print(self, printer: Printer) -> str:
        return f" {print_applied(printer, self.bound_map)}{printer.attr_dict(self, ['map'])}"

    def verify(self) -> None:
        if len(self.operands) != self.map.num_inputs:
            raise self.error("operand count and affine map dimension and symbol count must match")


class Apply(MapOp, name="affine.apply"):
    def verify(self) -> None:
        if len(self.map.results) != 1:
            raise self.error("mapping must produce one value")
        for symbol in self.bound_map.symbols:
            if not is_valid_symbol(symbol, scope := scope_of(self)) and is_valid_dim(symbol, scope):
                raise self.error("dimensional operand cannot be used as a symbol")


class Extremum(MapOp):
    def verify(self) -> None:
        if not self.map.results:
            raise self.error("affine map expect at least one result")


class Min(Extremum, name="affine.min"): ...


class Max(Extremum, name="affine.max"): ...


class _MixedRadix(Pure):
    """Converts between one index and its digits. The size of the outermost digit may be left out of the basis."""

    static_basis: Sequence[int] = attribute(DENSE_I64S)

    @property
    def digits(self) -> Sequence[Value]:
        raise NotImplementedError

    @property
    def basis(self) -> list[Mixed]:
        return merge_mixed(self.static_basis, self._basis_operands)

    @property
    def _basis_operands(self) -> Sequence[Value]:
        return self.operands[self.positions_of("dynamic_basis").start :]

    @property
    def has_outer_bound(self) -> bool:
        return len(self.static_basis) == len(self.digits)

    @property
    def padded_basis(self) -> list[Mixed | None]:
        """One size for each digit, with None for an outermost one that is left out."""
        return [*self.basis] if self.has_outer_bound else [None, *self.basis]

    @property
    def inner_basis(self) -> list[Mixed]:
        """The sizes of all digits but the outermost, which are all that the computation needs."""
        return self.basis[self.has_outer_bound :]

    def verify(self) -> None:
        if len(self.digits) - len(self.static_basis) not in (0, 1):
            raise self.error("should have an index for each basis element, and at most one more")
        if self.static_basis.count(DYNAMIC) != len(self._basis_operands):
            raise self.error("mismatch between dynamic and static basis")


class DelinearizeIndex(
    _MixedRadix,
    name="affine.delinearize_index",
    syntax="""$linear_index `into` custom<mixed_in_parentheses>($dynamic_basis, $static_basis)
        attr-dict `:` type($multi_index)""",
):
    linear_index: Value = operand(INDEX)
    dynamic_basis: Sequence[Value] = variadic_operand(INDEX)
    multi_index: Sequence[Value] = variadic_result(INDEX)

    @classmethod
    def of(cls, linear_index: Value, basis: Sequence[Mixed | None]) -> DelinearizeIndex:
        """One result for each entry of `basis`, of which the first may be None."""
        static, dynamic = split_mixed(size for size in basis if size is not None)
        types = [index] * len(basis)
        return cls(linear_index=linear_index, static_basis=static, dynamic_basis=dynamic, result_types=types)

    @property
    def digits(self) -> Sequence[Value]:
        return self.results

    def verify(self) -> None:
        if any(size <= 0 and size != DYNAMIC for size in self.static_basis):
            raise self.error("no basis element may be statically non-positive")


class LinearizeIndex(
    _MixedRadix,
    name="affine.linearize_index",
    syntax="""custom<disjointness>($disjoint) ` ` `[` $multi_index `]` `by`
        custom<mixed_in_parentheses>($dynamic_basis, $static_basis) attr-dict `:` type($result)""",
):
    multi_index: Sequence[Value] = variadic_operand(INDEX)
    dynamic_basis: Sequence[Value] = variadic_operand(INDEX)
    disjoint: bool = attribute(_UNIT_PROPERTY, default=False)
    result: Value = result_of(INDEX)

    disjointness = Directive(lambda reader: (reader.accept("disjoint"),), lambda _, present: "disjoint" * present)

    @classmethod
    def of(cls, digits: Sequence[Value], basis: Sequence[Mixed | None], *, disjoint: bool = False) -> LinearizeIndex:
        """The first entry of `basis` may be None."""
        static, dynamic = split_mixed(size for size in basis if size is not None)
        return cls(multi_index=digits, static_basis=static, dynamic_basis=dynamic, disjoint=disjoint)

    @property
    def digits(self) -> Sequence[Value]:
        return self.multi_index
