"""Gives a tensor a buffer of its own."""

from __future__ import annotations

from payload_ir.dialects import bufferization, linalg, tensor
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.shapes import dynamic_sizes
from payload_ir.transforms.canonicalization.driver import apply_patterns

_ALLOCATION = PatternSet()


def allocate_empty(rewriter: Rewriter, empty: tensor.Empty) -> bufferization.AllocTensor:
    """%t = tensor.empty(%n)    ->    %t = bufferization.alloc_tensor(%n)"""
    allocation = bufferization.AllocTensor(dynamic_sizes=empty.operands, result_types=empty.result_types)
    rewriter.replace(empty, allocation)
    return allocation


@_ALLOCATION.of(tensor.Empty)
def _allocate(empty: tensor.Empty, rewriter: Rewriter) -> bool:
    allocate_empty(rewriter, empty)
    return True


@define_pass("empty-tensor-to-alloc-tensor")
def allocate_all_empties(rewriter: Rewriter, root: Operation) -> None:
    """Turns each `tensor.empty` into a `bufferization.alloc_tensor`."""
    apply_patterns(rewriter, root, _ALLOCATION)


def promote_tensor(rewriter: Rewriter, value: Value, memory_space: Attribute | None) -> Value:
    """Makes all uses take a tensor that is allocated in a memory space. It is filled only if one of them reads it.

    use(%t)    ->    %new = bufferization.alloc_tensor() {memory_space = 1}
                     %filled = bufferization.materialize_in_destination %t in %new
                     use(%filled)
    """
    if not isinstance(value.type, TensorType):
        raise Refusal(f"'{value.type}' is not a ranked tensor type", value.location)
    uses, builder = value.uses, rewriter.after_definition(value)
    sizes = dynamic_sizes(builder, value)
    promoted = builder.value(
        bufferization.AllocTensor(dynamic_sizes=sizes, memory_space=memory_space, result_types=[value.type])
    )
    if not all(map(_ignores_contents, uses)):
        promoted = builder.value(bufferization.MaterializeInDestination(source=value, dest=promoted))
    for user, position in uses:
        rewriter.set_operand(user, position, promoted)
    return promoted


def _ignores_contents(use: Use) -> bool:
    """Whether the op neither reads the tensor's elements nor leaves any of them in its result."""
    op, position = use
    if not isinstance(op, linalg.Structured) or op.body_reads(position):
        return False
    if position not in op.init_positions:
        return True
    written = op.indexing_maps[position]
    others = [size for loop, size in enumerate(op.static_loop_ranges) if loop not in written.used_dims]
    return written.is_projected_permutation and all(size > 0 for size in others)
