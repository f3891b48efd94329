"""Computes a tensor in the place where it will end up, instead of in a `tensor.empty` from which it is copied.

The contents of a `tensor.empty` are unspecified, so any tensor of its shape can stand in for it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from payload_ir.analysis.buffers import ModRef, is_buffer
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.indices.bounds import Size, constant_difference
from payload_ir.dialects import bufferization, builtin, linalg, tensor
from payload_ir.dialects.shaped.slices import dropped_unit_dims, without_dims
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.types import RankedType, TensorType, sizes_compatible
from payload_ir.rewriting.analyses import AnalysisManager
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import SubsetInsertion, Terminator
from payload_ir.transforms.bufferization.analysis import OneShotAnalysis
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.one_shot import analyze_module
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.bufferization.subsets import as_tensor_insertion
from payload_ir.transforms.bufferization.tensors import owner_of, tensors
from payload_ir.transforms.building.motion import make_available, place_before
from payload_ir.transforms.building.shapes import cast


class _Start(NamedTuple):
    """A use of a `tensor.empty` whose buffer goes on to be that of some later tensor."""

    use: Use
    is_certain: bool
    """False if the later tensor may take another buffer instead, or see this one in another shape."""


def eliminate_empty_tensors(rewriter: Rewriter, root: Operation) -> None:
    """Replaces each `tensor.empty` whose buffer would be copied into a destination by that destination.

    %e = tensor.empty()                            %e = tensor.extract_slice %t[%i]
    %f = linalg.fill outs(%e)                ->    %f = linalg.fill outs(%e)
    %r = tensor.insert_slice %f into %t[%i]        %r = tensor.insert_slice %f into %t[%i]

    Any `SubsetInsertion` can be the op that inserts.
    """
    on_buffers = AnalysisManager()  # not the rewriter's: only tensors change, so what it learns of buffers stays true
    for analysis in _analyses(root):
        for op in analysis.root.walk_post_order():
            if insertion := as_tensor_insertion(op):
                for start in list(_starts(insertion.part_use, analysis, through_reshapes=False)):
                    _compute_in_destination(rewriter, start, insertion, on_buffers)


ELIMINATION = define_pass("eliminate-empty-tensors")(eliminate_empty_tensors)


def reuse_ignored_inits(rewriter: Rewriter, root: Operation) -> None:
    """Computes an input of an elementwise `linalg.generic` in an init that the op ignores, and updates it there.

    %a = linalg.fill outs(%empty)                  ->    %a = linalg.fill outs(%t)
    %r = linalg.generic ins(%a) outs(%t) {f(%in)}        %r = linalg.generic ins(%empty) outs(%a) {f(%out)}
    """
    for analysis in _analyses(root):
        for op in analysis.root.walk_post_order():
            # The body of a named op is implied, so it cannot be made to read its init.
            if isinstance(op, linalg.Generic) and not op.reduction_dims:
                for use in op.input_uses:
                    _reuse_init(rewriter, op, use, analysis)


def _analyses(root: Operation) -> list[OneShotAnalysis]:
    is_module = isinstance(root, builtin.Module)
    flow = TensorFlow(Options(allow_return_allocs_from_loops=True, bufferize_function_boundaries=is_module))
    if not is_module:
        return [OneShotAnalysis(root, flow)]
    analyses = [analysis or OneShotAnalysis(op, flow) for op, analysis, _ in analyze_module(root, flow)]
    nested = (op for op in root.regions[0].entry.ops if isinstance(op, builtin.Module))
    return analyses + [analysis for module in nested for analysis in _analyses(module)]


def _starts(end: Use, analysis: OneShotAnalysis, *, through_reshapes: bool) -> Iterator[_Start]:
    pending, seen = [_Start(end, True)], {end}
    while pending:
        use, is_certain = start = pending.pop()
        value = use.value
        if isinstance(value.producer, tensor.Empty):
            yield start
        for alias in analysis.flow.sources(value) if value.producer else ():
            is_whole = alias.equivalent and all(analysis.are_equivalent(*pair) for pair in alias.provided)
            keeps_type = alias.use.value.type is value.type or isinstance(value.producer, tensor.Cast)
            if is_whole and (keeps_type or through_reshapes) and alias.use not in seen:
                seen.add(alias.use)
                pending.append(_Start(alias.use, is_certain and alias.definite and keeps_type))


def _always_reaches(start: _Start, op: Operation) -> bool:
    """Whether, each time the empty tensor is used, its buffer arrives at the op."""
    anchor = op.parent if isinstance(op.parent, Terminator) else op  # a parallel insertion is inside one
    return start.is_certain and anchor.block is start.use.op.block


def _has_sizes(start: _Start, op: Operation, sizes: Sequence[Value | int | Size]) -> bool:
    """Whether the empty tensor is sure to have these sizes.

    The op requires that, but says nothing of a path on which the tensor does not reach it.
    """
    pairs = enumerate(sizes)
    return _always_reaches(start, op) or all(constant_difference(Size(start.use.value, at), n) == 0 for at, n in pairs)


# Anchored on an insertion


def _compute_in_destination(rewriter: Rewriter, start: _Start, op: SubsetInsertion, analyses: AnalysisManager) -> None:
    dest, empty = op.whole, start.use.value
    wanted, offered = empty.type_as(TensorType), (dest if op.replaces_whole else op.part).type
    if dest is empty or not isinstance(offered, RankedType):
        return
    if offered.element is not wanted.element or not sizes_compatible(offered.shape, wanted.shape):
        return
    sizes = _replaced_sizes(op, offered)
    if (
        sizes is None
        or not _has_sizes(start, op, sizes)
        or (is_buffer(dest) and not _may_write_early(start, op, analyses))
    ):
        return
    builder = _earliest_place(rewriter, start.use, [dest, *op.subset_operands])
    if builder is not None:
        rewriter.set_operand(*start.use, cast(builder, _destination(builder, op), wanted))


def _replaced_sizes(op: SubsetInsertion, part: RankedType) -> Sequence[Value | int | Size] | None:
    """The sizes of what the insertion overwrites. None if no `tensor.extract_slice` gives that in the part's type."""
    if (subset := op.subset) is None:
        return [Size(op.whole, at) for at in range(part.rank)]
    dropped = dropped_unit_dims(subset.shape, part.shape)
    return None if dropped is None or is_buffer(op.whole) else without_dims(subset.sizes, dropped)


def _may_write_early(start: _Start, op: SubsetInsertion, analyses: AnalysisManager) -> bool:
    """Whether a destination buffer may be written from `start` on: nothing else may touch it in that time.

    For a destination tensor, bufferization would insert a copy where one is needed. For a buffer it does not check.
    """
    if not (isinstance(op, bufferization.MaterializeInDestination) and op.restrict and op.block is not None):
        return False
    first = op.block.ancestor_of(start.use.op)
    if first is None:
        return False
    holders = reachable_from(tensors(start.use.op.results), _passed_on)
    users = [op.block.ancestor_of(user) for value in holders for user in value.users]
    ahead, memory = {op, *(user or op.block.terminator for user in users)}, ModRef(op, analyses)
    current: Operation | None = first
    while current is not None and any(not user.is_before(current) for user in ahead):
        if any(member is not op and memory.may_touch(member, op.whole) for member in current.walk()):
            return False
        current = current.next
    return True


def _passed_on(value: Value) -> list[Value]:
    """The tensors that may take over the buffer of this one."""
    takers = (user.parent if isinstance(user, Terminator) else user for user in value.users)
    return [result for op in takers if op for result in tensors(op.results)]


def _earliest_place(rewriter: Rewriter, use: Use, needed: Sequence[Value]) -> Builder | None:
    """The first place between a `tensor.empty` and its use where the values exist. If need be, they are moved up."""
    dominance, empty = rewriter.analyses[Dominance], use.value.producer
    following = (rewriter.after_definition(value).anchor for value in needed)
    for place in filter(None, (empty, *following)):
        is_early = place.contains(use.op) or dominance.precedes(place, use.op)
        if is_early and all(dominance.is_available(value, place) for value in needed):
            return rewriter.before(place)
    latest = place_before(use.op)
    return rewriter.before(latest) if make_available(rewriter, needed, latest) else None


def _destination(builder: Builder, op: SubsetInsertion) -> Value:
    """The part that the insertion overwrites, as a tensor: MLIR's `buildSubsetExtraction`."""
    dest = op.whole
    if op.subset is not None:
        return builder.value(tensor.ExtractSlice.of(dest, op.subset, op.part.type_as(TensorType).shape))
    if isinstance(op, bufferization.MaterializeInDestination) and is_buffer(dest):
        builder.rewriter.update(op, restrict=False)  # only one op may claim it
        return builder.value(bufferization.ToTensor.of(dest, restrict=True, writable=op.writable))
    return dest


# Anchored on a structured op


def _reuse_init(rewriter: Rewriter, op: linalg.Generic, use: Use, analysis: OneShotAnalysis) -> None:
    value, maps = use.value, op.indexing_maps
    inits = (init for init in op.init_uses if init.value.type is value.type and not op.body_reads(init.position))
    init = next((init for init in inits if maps[init.position] is maps[use.position]), None)
    if init is None or not isinstance(value.type, TensorType) or not maps[use.position].is_permutation:
        return
    starts = [start for start in _starts(use, analysis, through_reshapes=True) if start.use.value.type is value.type]
    dominance, sizes = rewriter.analyses[Dominance], [Size(init.value, at) for at in range(value.type.rank)]
    if not starts or not all(
        dominance.is_available(init.value, owner_of(start.use.value)) and _has_sizes(start, op, sizes)
        for start in starts
    ):
        return
    empty = starts[0].use.value
    if not dominance.is_available(empty, op):
        return
    for start in starts:
        rewriter.set_operand(*start.use, init.value)
    rewriter.set_operand(*init, use.value)
    rewriter.set_operand(*use, empty)  # its contents no longer matter
    rewriter.replace_uses(op.body.arguments[use.position], op.body.arguments[init.position])
