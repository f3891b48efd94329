"""The attributes that memory planning leaves in a program. Compilers may ignore them all."""

from __future__ import annotations

from payload_ir.ir.graph import Operation
from payload_ir.schema.functions import FunctionLike

PLANNED = "memory_plan.buffer"
"""Numbers a view of an arena that stands for a buffer of its own, and so exchanges no data with the other views."""

ARENA_SIZE = "memory_plan.arena_size"
"""Of a function that takes arenas as arguments: their bytes, added up."""

ARENA_ALIGNMENT = "memory_plan.arena_alignment"
"""Of each such argument: the alignment that the caller has to give it."""


def is_arena(op: Operation) -> bool:
    """Whether planned buffers are views of the op's result."""
    return any(PLANNED in user.attributes for result in op.results for user in result.users)


def arena_arguments(function: FunctionLike) -> list[int]:
    positions = range(len(function.function_type.inputs))
    return [position for position in positions if ARENA_ALIGNMENT in function.argument_attributes(position)]
