"""How large the loops and operands of a structured op become when it is padded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from payload_ir.analysis.indices.bounds import Size, constant_value, full_tile_bound
from payload_ir.dialects import linalg
from payload_ir.ir.affine import AffineDim, AffineExpr, AffineMap, dim_exprs
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.structured.ranges import loop_range


class PaddedSpace:
    """The padded iteration space. Sizes are chosen by loop, not by operand, so that the operands still agree."""

    def __init__(self, op: linalg.Structured, multiples: Mapping[int, int], *, keep_dynamic: bool) -> None:
        self._op, self._keep_dynamic = op, keep_dynamic
        self._multiples = {loop: multiple for loop, multiple in multiples.items() if loop < op.num_loops}
        self._ranges = {} if keep_dynamic else {loop: self._static_range(loop) for loop in self._multiples}
        self.growing = [loop for loop in self._multiples if self._may_grow(loop)]
        """The loops that may run longer than before."""
        check_subscripts(op, self.growing)

    def resizes(self, position: int) -> bool:
        """Whether an operand needs a pad."""
        shape, map = linalg.shape_of(self._op.operands[position]), self._op.indexing_maps[position]
        return any(
            size == DYNAMIC or loop in self.growing
            for size, subscript in zip(shape, map.results, strict=True)
            for loop in subscript.used_dims & self._multiples.keys()
        )

    def sizes(self, builder: Builder, position: int) -> list[Mixed | None]:
        """The sizes of an operand after padding, with None for one that is left alone."""
        operand, map = self._op.operands[position], self._op.indexing_maps[position]
        return [self._size(builder, operand, dim, subscript) for dim, subscript in enumerate(map.results)]

    def _size(self, builder: Builder, operand: Value, dim: int, subscript: AffineExpr) -> Mixed | None:
        multiples = [multiple for loop, multiple in self._multiples.items() if loop in subscript.used_dims]
        if not multiples:
            return shapes.dim(builder, operand, dim) if self._keep_dynamic else None
        if isinstance(subscript, AffineDim) and not self._keep_dynamic:
            return self._ranges[subscript.position]
        bound = None if self._keep_dynamic else full_tile_bound(Size(operand, dim))
        own = affine.round_up(builder, shapes.dim(builder, operand, dim) if bound is None else bound, multiples[-1])
        if isinstance(subscript, AffineDim) or subscript.used_dims.isdisjoint(self.growing):
            return own
        count = self._op.num_loops
        last = subscript.substitute([counter - 1 for counter in dim_exprs(count)])
        ranges = [self._range(builder, loop) if loop in subscript.used_dims else 1 for loop in range(count)]
        return affine.maximum(builder, [own, affine.apply(builder, AffineMap.of(count, 0, [last + 1]), ranges)])

    def _range(self, builder: Builder, loop: int) -> Mixed:
        if loop in self._ranges:
            return self._ranges[loop]
        return affine.round_up(builder, loop_range(builder, self._op, loop), self._multiples.get(loop, 1))

    def _static_range(self, loop: int) -> int:
        bounds = [full_tile_bound(Size(operand, dim)) for operand, dim in self._op.dims_spanned_by(loop)]
        if (least := min((bound for bound in bounds if bound is not None), default=None)) is None:
            raise Refusal(
                f"dimension {loop} is dynamic and has no known upper bound: "
                "tile it first, or give use_prescribed_tensor_shapes",
                self._op.location,
            )
        if least <= 0:
            raise Refusal(f"dimension {loop} never has an iteration, so there is nothing to pad", self._op.location)
        return -(-least // self._multiples[loop]) * self._multiples[loop]

    def _may_grow(self, loop: int) -> bool:
        exact = [constant_value(Size(operand, dim)) for operand, dim in self._op.dims_spanned_by(loop)]
        multiple = self._multiples[loop]
        if not self._keep_dynamic:
            return self._ranges[loop] not in exact
        return multiple > 1 and not any(size is not None and size % multiple == 0 for size in exact)


def check_subscripts(op: linalg.Structured, growing: Sequence[int]) -> None:
    for position, map in enumerate(op.indexing_maps):
        for subscript in map.results:
            if (loops := subscript.used_dims.intersection(growing)) and not subscript.never_decreases:
                raise Refusal(
                    f"operand #{position} is indexed by {subscript}, "
                    f"so padding at its end does not cover more of dimension {min(loops)}",
                    op.location,
                )
