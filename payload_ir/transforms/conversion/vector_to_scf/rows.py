"""A transfer seen as the rows along its leading dimensions: where each lies, and whether it is moved at all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from payload_ir.dialects import arith, scf, vector
from payload_ir.ir.affine import dim_exprs
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import all_of, as_value, as_values
from payload_ir.transforms.building.control import Branch, choose
from payload_ir.transforms.building.vector import transpose


@dataclass(frozen=True)
class Rows:
    """What is left of a transfer once a row has been chosen in each dimension before `dim`."""

    op: vector.Transfer
    depth: int
    """How many leading dimensions are to be split in all."""
    dim: int
    base: Value
    indices: Sequence[Value]
    mask: Value | None

    @classmethod
    def of(cls, op: vector.Transfer, depth: int) -> Rows:
        return cls(op, depth, 0, op.base, op.indices, op.mask)

    @property
    def is_split(self) -> bool:
        return self.dim == self.depth

    @property
    def type(self) -> VectorType:
        return vector.vector_of(vector.dims_of(self.op.vector.type)[self.dim :], self.op.vector_type.element)

    @property
    def base_dim(self) -> int | None:
        """The dimension of the base that the rows follow. None if they are all the same, by broadcast."""
        return self.op.permutation_map.dim_positions[self.dim]

    @property
    def mask_has_rows(self) -> bool:
        """Whether each row has a vector of the mask to itself."""
        return self.mask is not None and self.base_dim is not None and self.mask.type_as(VectorType).rank > 1

    @property
    def mask_has_bits(self) -> bool:
        """Whether one bit of the mask decides each row."""
        return self.mask is not None and self.base_dim is not None and not self.mask_has_rows

    def with_leading_mask(self, builder: Builder) -> Rows:
        """A mask is in memory order. This brings the dimensions that will be split to its front."""
        if self.mask is None:
            return self
        dims = self.op.permutation_map.dim_positions
        split, kept = ([dim for dim in part if dim is not None] for part in (dims[: self.depth], dims[self.depth :]))
        order = [sorted(split + kept).index(dim) for dim in split + sorted(kept)]
        return replace(self, mask=transpose(builder, self.mask, order))

    def indices_of(self, builder: Builder, row: Value) -> list[Value]:
        return [self._moved(builder, at, row) if dim == self.base_dim else at for dim, at in enumerate(self.indices)]

    def _moved(self, builder: Builder, start: Value, row: Value) -> Value:
        first, second = dim_exprs(2)
        return affine.apply_op(builder, first + second, [start, row])

    def inner(self, base: Value, indices: Sequence[Value], mask: Value | None) -> Rows:
        return replace(self, dim=self.dim + 1, base=base, indices=indices, mask=mask)

    def guard(self, builder: Builder, row: Value, then: Branch, otherwise: Branch) -> Sequence[Value]:
        """Builds `then` for a row that is in bounds and not masked off, and `otherwise` for any other."""
        conditions = []
        if self.base_dim is not None and not self.op.in_bounds[self.dim]:
            size = as_value(builder, shapes.dim(builder, self.base, self.base_dim))
            at = self._moved(builder, self.indices[self.base_dim], row)
            conditions.append(builder.value(arith.CmpI(predicate="sgt", lhs=size, rhs=at)))
        if self.mask is not None and self.mask_has_bits:
            conditions.append(builder.value(vector.Extract.of(self.mask, [row])))
        return choose(builder, all_of(builder, conditions), then, otherwise) if conditions else then(builder)

    def _fields(self) -> dict[str, Any]:
        return {
            "base": self.base,
            "indices": self.indices,
            "mask": self.mask,
            "permutation_map": self.op.permutation_map.drop_results(range(self.dim)),
            "in_bounds": self.op.in_bounds[self.dim :],
        }

    def read(self, builder: Builder, padding: Value) -> Value:
        return builder.value(vector.TransferRead(padding=padding, result_types=[self.type], **self._fields()))

    def write(self, builder: Builder, value: Value) -> Sequence[Value]:
        """Gives the new tensor, if the base is one."""
        return builder.insert(vector.TransferWrite(vector=value, **self._fields())).results


class Counting(NamedTuple):
    """The bounds of a loop over the lanes of a dimension."""

    zero: Value
    end: Value
    one: Value

    @classmethod
    def along(cls, builder: Builder, dim: vector.Dim) -> Counting:
        zero, count, one = as_values(builder, [0, dim.size, 1])
        if dim.scalable:
            count = builder.value(arith.MulI(lhs=builder.value(vector.VScale()), rhs=count))
        return cls(zero, count, one)

    def loop(self, builder: Builder, inits: Sequence[Value], body: Callable[..., Sequence[Value]]) -> Sequence[Value]:
        """An `scf.for`. `body` takes a builder, the counter and the carried values, and gives the next of those."""
        loop = builder.insert(scf.For.of(self.zero, self.end, self.one, inits))
        inside = builder.rewriter.at_end(loop.body.entry)
        inside.insert(scf.Yield(values=body(inside, *loop.body.entry.arguments)))
        return loop.results
