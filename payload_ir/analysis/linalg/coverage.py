"""Which elements of its operands a structured op visits, and which operands tell it how far to go."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.dialects import linalg
from payload_ir.ir.affine import AffineMap


def writes_each_element_once(op: linalg.Structured, position: int) -> bool:
    """Whether the iterations and the elements of an init correspond one to one."""
    return _spans_operand(op, position) and all(extent == 1 for extent in _other_extents(op, position))


def writes_every_element(op: linalg.Structured, position: int) -> bool:
    """A dynamic loop that the init lacks may have no iteration, and then nothing is written."""
    return _spans_operand(op, position) and all(extent > 0 for extent in _other_extents(op, position))


def _spans_operand(op: linalg.Structured, position: int) -> bool:
    map, shape = op.indexing_maps[position], linalg.shape_of(op.operands[position])
    fixed = [dim for dim, index in enumerate(map.results) if index.constant == 0 and shape[dim] == 1]
    return map.drop_results(fixed).is_projected_permutation


def _other_extents(op: linalg.Structured, position: int) -> list[int]:
    used = op.indexing_maps[position].used_dims
    return [extent for loop, extent in enumerate(op.static_loop_ranges) if loop not in used]


def give_all_ranges(maps: Iterable[AffineMap], num_loops: int) -> bool:
    """Whether operands with these indexing maps tell the range of each loop."""
    return not set(range(num_loops)).difference(*(map.dim_positions for map in maps))
