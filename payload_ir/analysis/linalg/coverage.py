"""Which elements of its operands a structured op visits."""

from __future__ import annotations

from payload_ir.dialects import linalg


def writes_each_element_once(op: linalg.Structured, position: int) -> bool:
    """Whether the iterations and the elements of an init correspond one to one."""
    map, shape = op.indexing_maps[position], linalg.shape_of(op.operands[position])
    fixed = [dim for dim, index in enumerate(map.results) if index.constant == 0 and shape[dim] == 1]
    others = (extent for loop, extent in enumerate(op.static_loop_ranges) if loop not in map.used_dims)
    return map.drop_results(fixed).is_projected_permutation and all(extent == 1 for extent in others)
