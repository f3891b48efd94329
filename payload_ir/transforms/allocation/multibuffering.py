"""Gives consecutive iterations of a loop different copies of a scratch buffer, so that they can overlap."""

from __future__ import annotations

from payload_ir.analysis.buffers import accessed, stored_by
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import memref
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import dim_exprs
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, UnregisteredOp, Value
from payload_ir.ir.types import DYNAMIC, MemRefType, index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import READ, WRITE, Loop, View
from payload_ir.transforms.building.affine import apply_op
from payload_ir.transforms.building.arith import as_values


def users_but_frees(alloc: memref.Alloc) -> list[Operation]:
    return [user for user in alloc.result.users if not isinstance(user, memref.Dealloc)]


def multibuffer(rewriter: Rewriter, alloc: memref.Alloc, factor: int, *, assume_scratch: bool = False) -> memref.Alloc:
    """Replaces a buffer by `factor` of them side by side, which the iterations of a loop use in turn.

    Each iteration has to start by overwriting it, unless `assume_scratch` promises that none reads what another wrote.

    %a = alloc : memref<4xf32>           %all = alloc : memref<2x4xf32>
    for %i {                      ->     for %i {
      copy %in, %a                         copy %in, (subview %all[%i mod 2, 0])
    }                                    }
    """
    loop = _find_loop(rewriter, alloc, assume_scratch)
    if not loop.bounds or len(loop.bounds) != 1 or loop.induction_variables[0].type is not index:
        raise Refusal("the loop needs one induction variable of type index, with plain bounds", alloc.location)
    if loop.is_parallel:
        raise Refusal("the iterations of a parallel loop take no turns", alloc.location)
    wide = alloc.type.replace(shape=(factor, *alloc.type.shape), layout=None)
    one_of_them = Slice.of([DYNAMIC, *[0] * alloc.type.rank], [1, *alloc.sizes])
    types = _retyped_views(alloc, memref.subview_type(wide, one_of_them, [0]))

    new = memref.Alloc(dynamic_sizes=alloc.dynamic_sizes, attributes=alloc.attributes, result_types=[wide])
    rewriter.before(alloc).insert(new)
    builder = rewriter.at_start(loop.regions[0].entry)
    counter, lower, step = dim_exprs(3)
    operands = [*loop.induction_variables, *as_values(builder, [loop.bounds[0].lower, loop.bounds[0].step])]
    turn = apply_op(builder, (counter - lower) // step % factor, operands)
    slice = one_of_them._replace(offsets=(turn, *one_of_them.offsets[1:]))
    current = builder.value(memref.SubView(source=new.result, **slice.fields(), result_types=[types.pop(alloc.result)]))
    rewriter.replace_uses(alloc.result, new.result, lambda use: isinstance(use.op, memref.Dealloc))
    rewriter.replace_uses(alloc.result, current)
    for view, type in types.items():
        rewriter.set_type(view, type)
    rewriter.erase(alloc)
    return new


def _find_loop(rewriter: Rewriter, alloc: memref.Alloc, assume_scratch: bool) -> Loop:
    users, dominance = users_but_frees(alloc), rewriter.analyses[Dominance]
    for user in users:
        loop = user.enclosing(Loop)
        if loop is None or loop.contains(alloc) or any(other is loop or not loop.contains(other) for other in users):
            continue
        overwrites = isinstance(user, memref.Copy) and user.source is not alloc.result
        if assume_scratch or (overwrites and all(other is user or dominance.precedes(user, other) for other in users)):
            return loop
    if assume_scratch:
        raise Refusal("no loop holds all uses of the buffer but not its allocation", alloc.location)
    raise Refusal("no loop overwrites the buffer with a copy before all its other uses", alloc.location).advise(
        "if no iteration reads what an earlier one wrote, set skip_analysis"
    )


def _retyped_views(alloc: memref.Alloc, type: MemRefType) -> dict[Value, MemRefType]:
    """The types that the buffer and its views have once it lies at a dynamic offset."""
    types: dict[Value, MemRefType] = {alloc.result: type}
    pending = [(user, alloc.result) for user in users_but_frees(alloc)]
    while pending:
        user, buffer = pending.pop()
        if view_type := _view_type(user, types[buffer]):
            types[user.results[0]] = view_type
            pending += ((next_user, user.results[0]) for next_user in user.results[0].users)
        elif not _takes_any_offset(user, buffer):
            raise Refusal(f"'{user.name}' cannot take a buffer at a dynamic offset", alloc.location).note(
                "the buffer is used here", user.location
            )
    return types


def _view_type(op: Operation, source: MemRefType) -> MemRefType | None:
    match op:
        case memref.SubView():
            return memref.subview_type(source, op.slice, op.dropped_dims)
        case memref.ExpandShape():
            return memref.expanded_type(source, op.reassociation, op.result_type.shape)
        case memref.CollapseShape():
            return memref.collapsed_type(source, op.reassociation)
        case memref.Transpose():
            return memref.transposed_type(source, op.order)
        case memref.Cast() if isinstance(target := op.result.type, MemRefType) and not _fits_any_offset(op, source):
            return source.with_shape(target.shape)
    return None


def _fits_any_offset(cast: memref.Cast, source: MemRefType) -> bool:
    target = cast.result.type
    is_open = not isinstance(target, MemRefType) or (target.strided is not None and target.strided.offset == DYNAMIC)
    return is_open and cast.is_legal(source, target)


def _takes_any_offset(op: Operation, buffer: Value) -> bool:
    if isinstance(op, memref.Cast | memref.Dim | memref.Rank | memref.DmaStart | memref.DmaWait | UnregisteredOp):
        return True
    return not isinstance(op, View) and buffer in accessed(op, READ | WRITE) and buffer not in stored_by(op)
