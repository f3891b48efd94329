"""Moves reshapes out from between structured ops, by running those in the expanded shape."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.reassociation import Reassociation, collapse_sizes, groups_of_lengths
from payload_ir.dialects.shaped.slices import static_part
from payload_ir.ir.affine import AffineMap, dim_exprs, symbol_exprs
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.types import Shape, TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.building.motion import make_available
from payload_ir.transforms.elementwise.fusion import has_one_use
from payload_ir.transforms.structured.generalization import generic_like
from payload_ir.transforms.structured.ranges import loop_ranges


def expand_after_collapse(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """`op(collapse(a), b)` becomes `collapse(op(a, expand(b)))`."""
    for position, operand in enumerate(op.inputs):
        collapse = operand.producer
        if isinstance(collapse, tensor.CollapseShape) and operand.has_one_use:
            expansion = _Expansion(op, position, collapse.reassociation)
            if expansion.fits(collapse.source_type.shape):
                expansion.apply(rewriter, shapes.sizes(rewriter.before(op), collapse.source), collapse.source)
                return True
    return rewriter.no_match("no input is a collapse, with no other use, whose groups the other operands can share")


def expand_before_producer(reshape: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """`expand(op(a))` becomes `op(expand(a))`."""
    op = reshape.source.producer
    if not isinstance(op, linalg.Structured) or not has_one_use(op):
        return rewriter.no_match("the source is not the only used result of a structured op")
    number = reshape.source.position
    expansion = _Expansion(op, op.init_positions[number], reshape.reassociation)
    if not expansion.fits(reshape.result_type.shape) or static_part(reshape.sizes) != reshape.result_type.shape:
        return rewriter.no_match("the other operands can't share its groups")
    if not make_available(rewriter, reshape.dynamic_output_shape, op):
        return rewriter.no_match("its sizes are not known before the producer runs")
    rewriter.replace(reshape, [expansion.apply(rewriter, reshape.sizes).results[number]])
    return True


class _Expansion:
    """Splits the loops of an op as a reshape splits the dimensions of one operand."""

    def __init__(self, op: linalg.Structured, position: int, groups: Reassociation) -> None:
        self._op, self._position = op, position
        self._dims_of = dict(zip(op.indexing_maps[position].dim_positions, groups, strict=True))
        """For each loop that is split, its dimensions in the expanded operand."""
        self._loops = groups_of_lengths(len(self._dims_of.get(loop, [0])) for loop in range(op.num_loops))
        """The new loops that stand for each old one."""

    def _extents(self, old: Sequence[Mixed], expanded: Sequence[Mixed]) -> list[Mixed]:
        split = {loop: [expanded[dim] for dim in dims] for loop, dims in self._dims_of.items()}
        return [extent for loop, whole in enumerate(old) for extent in split.get(loop, [whole])]

    def _new_loops(self, map: AffineMap) -> list[int]:
        return [new for loop in map.dim_positions if loop is not None for new in self._loops[loop]]

    def _groups(self, map: AffineMap) -> Reassociation:
        return groups_of_lengths(len(self._loops[loop]) for loop in map.dim_positions if loop is not None)

    def fits(self, expanded: Shape) -> bool:
        """Whether each operand can be expanded without a cast."""
        op = self._op
        if not (op.on_tensors and op.has_only_projected_permutations and self._dims_of):
            return False
        extents = static_part(self._extents(op.static_loop_ranges, expanded))
        for operand, map in zip(op.operands, op.indexing_maps, strict=True):
            shape = tuple(extents[loop] for loop in self._new_loops(map))
            if collapse_sizes(shape, self._groups(map)) != linalg.shape_of(operand):
                return False
        return all(operand.type.encoding is None for operand in op.operands if isinstance(operand.type, TensorType))

    def apply(self, rewriter: Rewriter, sizes: Sequence[Mixed], given: Value | None = None) -> linalg.Structured:
        """`given` is the operand in its expanded shape, if that exists."""
        op, builder = self._op, rewriter.before(self._op)
        extents = self._extents(loop_ranges(builder, op), sizes)
        operands = []
        for position, (operand, map) in enumerate(zip(op.operands, op.indexing_maps, strict=True)):
            shape = [extents[loop] for loop in self._new_loops(map)]
            if given and position == self._position:
                operand = given
            elif len(shape) != len(map.results):
                operand = builder.value(tensor.ExpandShape.of(operand, self._groups(map), shape))
            operands.append(operand)
        new = self._on_operands(rewriter, operands, len(extents))
        self._linearize_counters(rewriter, new, extents)
        results = zip(new.results, op.init_maps, strict=True)
        rewriter.replace(op, [_collapsed(builder, result, self._groups(map)) for result, map in results])
        return new

    def _on_operands(self, rewriter: Rewriter, operands: Sequence[Value], num_loops: int) -> linalg.Structured:
        op, types = self._op, types_of(operands[len(self._op.inputs) :])
        if isinstance(op, linalg.Transpose):
            groups = self._groups(op.input_maps[0])
            order = [dim for old in op.permutation for dim in groups[old]]
            return rewriter.rebuild(op, types, inputs=operands[:1], inits=operands[1:], permutation=order)
        if isinstance(op, linalg.Fill | linalg.Copy):
            return rewriter.rebuild(op, types, inputs=operands[:1], inits=operands[1:])
        maps = [AffineMap.projection(num_loops, self._new_loops(map)) for map in op.indexing_maps]
        kinds = [kind for kind, loops in zip(op.iterator_types, self._loops, strict=True) for _ in loops]
        return generic_like(rewriter, op, operands, maps, kinds)

    def _linearize_counters(self, rewriter: Rewriter, op: linalg.Structured, extents: Sequence[Mixed]) -> None:
        (inner, outer), (extent,) = dim_exprs(2), symbol_exprs(1)
        for index in op.index_ops:
            first, *rest = self._loops[index.dim]
            if rest or first != index.dim:
                builder = rewriter.after(index)
                counters = [builder.value(linalg.Index(dim=loop)) for loop in rest]
                flat: Mixed = builder.value(linalg.Index(dim=first))
                for loop, counter in zip(rest, counters, strict=True):
                    flat = affine.apply(builder, inner + outer * extent, [counter, flat, extents[loop]])
                rewriter.replace(index, [as_value(builder, flat)])


def _collapsed(builder: Builder, value: Value, groups: Reassociation) -> Value:
    if len(groups) == len(linalg.shape_of(value)):
        return value
    return builder.value(tensor.CollapseShape(source=value, reassociation=groups))
