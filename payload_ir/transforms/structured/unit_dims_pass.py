"""The pass that removes dimensions of size 1, and what it tidies up afterwards."""

from __future__ import annotations

from itertools import pairwise

from payload_ir.analysis.linalg.coverage import writes_each_element_once
from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.reassociation import Reassociation, groups_of_lengths
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import Shape
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet, apply_first
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.motion import place_before
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.canonicalization.linalg.fills import FILL_PATTERNS
from payload_ir.transforms.canonicalization.tables import CanonicalizationOf
from payload_ir.transforms.canonicalization.tensor.elements import EMPTY_PATTERNS
from payload_ir.transforms.canonicalization.tensor.empty import fold_empty_patterns
from payload_ir.transforms.result_shapes.resolution import RESOLVE_RESULT_DIMS
from payload_ir.transforms.structured.unit_dims import ViaReshapes, ViaSlices, sizes_with_units, unit_dim_patterns

_CLEANUPS = PatternSet(
    CanonicalizationOf(patterns=[*FILL_PATTERNS, *EMPTY_PATTERNS]), fold_empty_patterns(), RESOLVE_RESULT_DIMS
)
_RESHAPE_CLEANUPS = PatternSet(CanonicalizationOf(tensor.CollapseShape, tensor.ExpandShape))


@_CLEANUPS.of(linalg.Generic)
def read_inits_as_inputs(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """Once its reduction loops are gone, an op is elementwise, and fuses better if it reads only inputs.

    generic ins(a) outs(c) { a + c }    ->    generic ins(a, c) outs(empty) { a + c }
    """
    read = [at for at in op.init_positions if op.body_reads(at) and writes_each_element_once(op, at)]
    if not read or op.reduction_dims or not op.on_tensors:
        return rewriter.no_match("it is not an elementwise op on tensors that reads an init")
    inits, count = list(op.inits), len(op.inputs)
    for position in read:
        inits[position - count] = shapes.empty_like(rewriter.after_definition(old := op.operands[position]), old)
    for number, old_argument in enumerate([op.body.arguments[position] for position in read], count):
        rewriter.replace_uses(old_argument, rewriter.add_argument(op.body, old_argument.type, number))
    maps = [*op.input_maps, *(op.indexing_maps[position] for position in read), *op.init_maps]
    rewriter.update(op, inputs=[*op.inputs, *(op.operands[at] for at in read)], inits=inits, indexing_maps=maps)
    return True


def _unit_dims_and_groups(shape: Shape) -> tuple[list[int], Reassociation]:
    """Each unit dimension joins the dimension after it, and trailing ones the last that stays."""
    ends = [dim + 1 for dim, size in enumerate(shape) if size != 1]
    groups = groups_of_lengths(end - start for start, end in pairwise([0, *ends[:-1], len(shape)])) if ends else ()
    return [dim for dim, size in enumerate(shape) if size == 1], groups


@_RESHAPE_CLEANUPS.of(tensor.ExtractSlice)
def extract_without_unit_dims(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`extract_slice to 1x8` becomes `expand_shape(extract_slice to 8)`."""
    units, groups = _unit_dims_and_groups(op.part_type.shape)
    if not units:
        return rewriter.no_match("the slice has no dimension of size 1")
    builder = rewriter.before(op)
    part = builder.value(tensor.ExtractSlice.of(op.source, op.slice, without_dims(op.part_type.shape, units)))
    rewriter.replace(op, tensor.ExpandShape.of(part, groups, sizes_with_units(builder, part, units)))
    return True


@_RESHAPE_CLEANUPS.of(tensor.InsertSlice, tensor.ParallelInsertSlice)
def insert_without_unit_dims(op: tensor.InsertSlice | tensor.ParallelInsertSlice, rewriter: Rewriter) -> bool:
    """`insert_slice(t: 1x8)` becomes `insert_slice(collapse_shape(t): 8)`."""
    units, groups = _unit_dims_and_groups(op.part_type.shape)
    if not units:
        return rewriter.no_match("the slice has no dimension of size 1")
    part = rewriter.before(place_before(op)).value(tensor.CollapseShape(source=op.source, reassociation=groups))
    rewriter.replace(op, op.of(part, op.dest, op.slice))
    return True


@define_pass("linalg-fold-unit-extent-dims")
def fold_unit_extent_dims(rewriter: Rewriter, root: Operation, *, use_rank_reducing_slices: bool = False) -> None:
    """Removes loops and dimensions of size 1 from generic ops and pads."""
    patterns = unit_dim_patterns(ViaSlices() if use_rank_reducing_slices else ViaReshapes())
    for op in root.walk_post_order()[:-1]:
        apply_first(patterns.all(op), op, rewriter)
    apply_patterns(rewriter, root, _CLEANUPS if use_rank_reducing_slices else _RESHAPE_CLEANUPS | _CLEANUPS)
