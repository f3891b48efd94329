"""Allocations that are needless or could be static, and the scopes of stack allocations."""

from __future__ import annotations

from payload_ir.dialects import memref
from payload_ir.ir.graph import Operation, UnregisteredOp, Value, children_of
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ALLOCATE_ON_STACK, AllocationScope, Loop, Op, Terminator
from payload_ir.schema.mixed import merge_mixed, split_mixed
from payload_ir.transforms.canonicalization.memref.casts import replace_and_cast
from payload_ir.transforms.canonicalization.shaped import with_constants
from payload_ir.transforms.canonicalization.tables import PATTERNS


@PATTERNS.of(memref.Alloc, memref.Alloca, memref.View)
def _make_sizes_static(op: memref.AllocLike | memref.View, rewriter: Rewriter) -> bool:
    type = op.result.type_as(MemRefType)
    shape, sizes = split_mixed(with_constants(merge_mixed(type.shape, op.dynamic_sizes)))
    if shape == type.shape:
        return rewriter.no_match("no dynamic size is a valid constant")
    operands, attributes = op.with_fields(dynamic_sizes=sizes)
    properties = {key: value for key, value in attributes.items() if key not in op.discardable_attributes}
    return replace_and_cast(rewriter, op, op.create(operands, [type.with_shape(shape)], properties))


def _only_discards(user: Operation, buffer: Value) -> bool:
    return isinstance(user, memref.Dealloc) or (isinstance(user, memref.Store) and user.value is not buffer)


@PATTERNS.of(memref.Alloc, memref.Alloca, memref.Realloc)
def _erase_unread_allocation(op: memref.AllocLike | memref.Realloc, rewriter: Rewriter) -> bool:
    users = op.result.users
    if not all(_only_discards(user, op.result) for user in users):
        return rewriter.no_match("the buffer has a user that neither stores into it nor frees it")
    if isinstance(op, memref.Realloc) and any(isinstance(user, memref.Dealloc) for user in users):
        rewriter.before(op).insert(memref.Dealloc(memref=op.source))  # or the old buffer would now leak
    rewriter.erase_together([*users, op])
    return True


def _may_allocate_on_stack(scope: memref.AllocaScope) -> bool:
    pending = scope.body.entry.ops
    while pending:
        op = pending.pop()
        effects = op.effects() if isinstance(op, Op) else None
        if effects is None or any(effect.access & ALLOCATE_ON_STACK for effect in effects):
            return True
        if not isinstance(op, AllocationScope):
            pending += children_of(op)
    return False


def _ends_its_region(op: Operation) -> bool:
    """Whether nothing but the terminator runs after it, so that its buffers may as well live to the end."""
    block = op.block
    if block is None or block.region is None or len(block.region.blocks) > 1:
        return False
    return op.next is block.last and isinstance(op.next, Terminator | UnregisteredOp)


@PATTERNS.of(memref.AllocaScope)
def _inline_needless_scope(op: memref.AllocaScope, rewriter: Rewriter) -> bool:
    if not (isinstance(op.parent, AllocationScope) and _ends_its_region(op)) and _may_allocate_on_stack(op):
        return rewriter.no_match("the body may allocate on the stack, and needs its own scope")
    rewriter.replace(op, rewriter.before(op).inline_body(op.body.entry))
    return True


@PATTERNS.of(memref.AllocaScope)
def _hoist_to_outer_scope(op: memref.AllocaScope, rewriter: Rewriter) -> bool:
    """Moves each `memref.alloca` that can go there up to the enclosing allocation scope."""
    outermost: Operation | None = op
    while outermost is not None and _ends_its_region(outermost) and not isinstance(outermost.parent, AllocationScope):
        outermost = outermost.parent
    if outermost is None or outermost is op or not _ends_its_region(outermost):
        return rewriter.no_match("it is not at the end of ops nested in an outer allocation scope")
    hoisted = [alloca for alloca in op.walk(memref.Alloca) if _may_precede(alloca, outermost)]
    for alloca in hoisted:
        rewriter.before(outermost).move(alloca)
    return bool(hoisted) or rewriter.no_match("it holds no `memref.alloca` that can move out")


def _may_precede(alloca: memref.Alloca, outer: Operation) -> bool:
    if any(outer.contains(operand) for operand in alloca.operands):
        return False
    # Iterations that run at the same time each need a buffer of their own.
    return not any(isinstance(op, Loop) and op.is_parallel and outer.contains(op) for op in alloca.ancestors())
