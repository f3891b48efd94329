"""Splits a transfer that may be out of bounds into a fast path, which is not, and a slow one through the stack."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import affine, arith, linalg, memref, scf, vector
from payload_ir.dialects.memref.layouts import layout_of
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir import data_layout
from payload_ir.ir.affine import AffineMap, dim_exprs
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType, StridedLayout
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import AllocationScope
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.affine import apply
from payload_ir.transforms.building.arith import all_of, as_value, as_values, bool_constant
from payload_ir.transforms.building.control import choose, only_if

SplitStrategy = Literal["none", "vector-transfer", "linalg-copy", "force-in-bounds"]
"""How the slow path moves the elements: by the original transfer, or by a copy. The last has no slow path."""

_LEAST_ALIGNMENT = 32


def split_transfer_patterns(strategy: SplitStrategy) -> PatternSet:
    """`_Split` shows what becomes of a transfer. `force-in-bounds` only marks it as in bounds."""
    patterns = PatternSet()

    @patterns.of(vector.Transfer)
    def split_transfer(op: vector.Transfer, rewriter: Rewriter) -> bool:
        if strategy == "none" or op.is_in_bounds or not op.permutation_map.is_minor_identity:
            return rewriter.no_match("it is in bounds, its map is no minor identity, or the strategy is none")
        if isinstance(op.parent, scf.If):
            return rewriter.no_match("it is directly inside an scf.if, as a slow path is")
        if strategy == "force-in-bounds":
            return _assume_in_bounds(op, rewriter)
        if op.is_masked or any(op.vector_type.scalable):
            return rewriter.no_match("it is masked or scalable")
        base, type = op.base_type, op.vector_type
        if (
            not isinstance(base, MemRefType)
            or not base.strided
            or (base.rank, base.element) != (type.rank, type.element)
        ):
            return rewriter.no_match("its base is not a strided buffer with the rank and the elements of its vector")
        if (scope := _scope_outside_loops(op)) is None:
            return rewriter.no_match("it is in no function, so there is no stack")
        _Split.of(op, rewriter, scope, by_copy=strategy == "linalg-copy").build(rewriter)
        return True

    return patterns


def _assume_in_bounds(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """Marks the transfer as in bounds, unless constant indices and sizes show that it is not."""
    for index, extent, size in zip(op.indices, op.window, op.base_type.shape, strict=True):
        if not op.is_masked and size != DYNAMIC and (constant_int(index) or 0) + extent.size > size:
            return rewriter.no_match("it is certain to be out of bounds")
    rewriter.update(op, in_bounds=[True] * len(op.in_bounds))
    return True


def _scope_outside_loops(op: Operation) -> Operation | None:
    """Where to allocate: in a sequential loop, each iteration would take more of the stack."""
    scopes = (each for each in op.ancestors() if isinstance(each, AllocationScope))
    return next((each for each in scopes if not isinstance(each, scf.For | affine.For)), None)


def _common_type(base: MemRefType, stack: MemRefType) -> MemRefType:
    """A type that both can be cast to."""
    if memref.Cast.is_legal(stack, base):
        return base

    def meet(lhs: Sequence[int], rhs: Sequence[int]) -> tuple[int, ...]:
        return tuple(a if a == b else DYNAMIC for a, b in zip(lhs, rhs, strict=True))

    offset, *strides = meet(*([layout.offset, *layout.strides] for layout in map(layout_of, (base, stack))))
    return stack.replace(shape=meet(base.shape, stack.shape), layout=StridedLayout(tuple(strides), offset))


@dataclass(frozen=True)
class _Split:
    """The transfer stays, in bounds, on whichever buffer a condition selects.

    %v = transfer_read %m[%i]    ->    %b, %j = if %i + 4 <= dim(%m) { %m, %i } else { fill %stack from %m; %stack, 0 }
                                       %v = transfer_read %b[%j] {in_bounds = [true]}
    """

    op: vector.Transfer
    stack: Value
    by_copy: bool

    @classmethod
    def of(cls, op: vector.Transfer, rewriter: Rewriter, scope: Operation, *, by_copy: bool) -> _Split:
        type, layout = op.vector_type, data_layout.layout_of(op.vector_type)
        alignment = max(_LEAST_ALIGNMENT, layout.alignment if layout and not by_copy else 0)
        alloca = memref.Alloca.of(MemRefType(type.shape, type.element), alignment=alignment)
        return cls(op, rewriter.at_start(scope.regions[0].entry).value(alloca), by_copy)

    def build(self, rewriter: Rewriter) -> None:
        op, builder = self.op, rewriter.before(self.op)
        fits = all_of(builder, (self._fits(builder, dim) for dim in self._unsure_dims))
        common = _common_type(op.base.type_as(MemRefType), self.stack.type_as(MemRefType))
        origin = as_values(builder, [0]) * len(op.indices)

        def fast(builder: Builder) -> Sequence[Value]:
            base, in_common_space = op.base, op.base.type_as(MemRefType).replace(memory_space=common.memory_space)
            if base.type is not in_common_space:
                base = builder.value(memref.MemorySpaceCast(source=base, result_types=[in_common_space]))
            return [shapes.cast(builder, base, common), *op.indices]

        def slow(builder: Builder) -> Sequence[Value]:
            if isinstance(op, vector.TransferRead):
                self._fill_stack(builder, op, origin)
            return [shapes.cast(builder, self.stack, common), *origin]

        base, *indices = choose(builder, fits, fast, slow)
        if isinstance(op, vector.TransferWrite):
            after = rewriter.after(op)
            overruns = after.value(arith.XOrI(lhs=fits, rhs=bool_constant(after, True)))
            self._write_back(only_if(after, overruns), origin)
        rewriter.update(op, base=base, indices=indices, in_bounds=[True] * len(indices))

    @property
    def _unsure_dims(self) -> list[int]:
        return [dim for dim, fits in enumerate(self.op.in_bounds) if not fits]

    def _fits(self, builder: Builder, dim: int) -> Value:
        end = apply(builder, dim_exprs(1)[0] + self.op.vector_type.shape[dim], [self.op.indices[dim]])
        lhs, rhs = as_values(builder, [end, shapes.dim(builder, self.op.base, dim)])
        return builder.value(arith.CmpI(predicate="sle", lhs=lhs, rhs=rhs))

    def _fill_stack(self, builder: Builder, op: vector.TransferRead, origin: Sequence[Value]) -> None:
        if self.by_copy:
            builder.insert(linalg.Fill(inputs=[op.padding], inits=[self.stack]))
            self._copy(builder)
            return
        read = builder.clone(op).vector
        if whole := self._as_one_vector(builder):
            builder.insert(memref.Store(value=read, memref=whole, indices=()))
        else:
            map, in_bounds = op.permutation_map, [True] * len(origin)
            builder.insert(
                vector.TransferWrite(
                    vector=read, base=self.stack, indices=origin, permutation_map=map, in_bounds=in_bounds
                )
            )

    def _write_back(self, builder: Builder, origin: Sequence[Value]) -> None:
        if self.by_copy:
            self._copy(builder)
        elif whole := self._as_one_vector(builder):
            builder.clone(self.op, {self.op.vector: builder.value(memref.Load(memref=whole, indices=()))})
        else:
            builder.clone(self.op)

    def _as_one_vector(self, builder: Builder) -> Value | None:
        """The stack buffer as one vector. None if that vector's rows are padded, or its lanes packed."""
        type, scalars = self.op.vector_type, self.stack.type_as(MemRefType)
        lane, row = data_layout.layout_of(type.element), data_layout.layout_of(type.with_shape(type.shape[-1:]))
        if lane is None or row is None or lane.size_in_bits != 8 * lane.stride or row.stride != row.size_in_bytes:
            return None
        return builder.value(vector.TypeCast(source=self.stack, result_types=[scalars.replace(shape=(), element=type)]))

    def _copy(self, builder: Builder) -> None:
        """Copies the part that is in bounds, to the stack for a read and from it for a write."""
        op, shape = self.op, self.op.vector_type.shape
        ends = as_values(builder, shapes.sizes(builder, op.base))
        if unsure := [dim for dim in self._unsure_dims if not proves(op.indices[dim], "<=", Size(op.base, dim))]:
            starts = [builder.value(arith.CmpI(predicate="slt", lhs=op.indices[dim], rhs=ends[dim])) for dim in unsure]
            builder = only_if(builder, all_of(builder, starts))  # else a size would be negative
        end, start, extent = dim_exprs(3)
        map = AffineMap.of(3, 0, [end - start, extent])
        sizes = [
            builder.value(affine.Min(map=map, inputs=[end, index, as_value(builder, size)]))
            for end, index, size in zip(ends, op.indices, shape, strict=True)
        ]
        views = [
            shapes.take_slice(builder, op.base, Slice.of(op.indices, sizes)),
            shapes.take_slice(builder, self.stack, Slice.at_origin(sizes)),
        ]
        source, target = views if isinstance(op, vector.TransferRead) else views[::-1]
        builder.insert(memref.Copy(source=source, target=target))
