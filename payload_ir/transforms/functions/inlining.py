"""Replaces one call by the body of its callee: MLIR's `inlineCall`."""

from __future__ import annotations

from payload_ir.analysis.indices.affine_maps import canonical
from payload_ir.analysis.verifier import verify
from payload_ir.dialects import affine, cf, func
from payload_ir.dialects.affine.operands import is_valid_symbol
from payload_ir.ir.cloning import clone
from payload_ir.ir.diagnostics import DiagnosticError, Refusal
from payload_ir.ir.graph import Operation, UnregisteredOp
from payload_ir.ir.location import UNKNOWN, CallSiteLocation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import AffineScope, RecursiveEffects
from payload_ir.schema.traits import has_no_effects, may_hold_branches

_AFFINE_PARENTS = affine.For | affine.If | affine.Parallel
_ACCESSES = affine.Load | affine.Store | affine.VectorLoad | affine.VectorStore


def inline_call(rewriter: Rewriter, call: func.Call, callee: func.Func) -> list[Operation]:
    """Gives the new ops, at any depth. The callee stays as it is.

    func @twice(%a) { return (addi %a, %a) }
    %r = call @twice(%x)                        ->    %r = addi %x, %x
    """
    _check_fits(call, callee)
    copy, is_in_nest = clone(callee), isinstance(call.parent, _AFFINE_PARENTS)
    copies = copy.body.walk()
    if call.location is not UNKNOWN:
        for op in copies:
            op.location = CallSiteLocation(op.location, call.location)
    with rewriter.transaction():
        rewriter.before(call).insert(copy)
        if _is_straight(callee):
            rewriter.replace(call, rewriter.before(call).inline_body(copy.body.entry, call.arguments))
        else:
            _branch_through(rewriter, call, copy)
        rewriter.erase(copy)
        inlined = [op for op in copies if not op.erased]
        for op in inlined if is_in_nest else ():
            _refit_affine_op(rewriter, op)
    return inlined


def _is_straight(callee: func.Func) -> bool:
    return len(callee.body.blocks) == 1 and isinstance(callee.body.entry.last, func.Return)


def _check_fits(call: func.Call, callee: func.Func) -> None:
    parent, ops = call.parent, callee.body.walk()
    assert parent is not None
    reason = None
    if call.no_inline or callee.no_inline:
        reason = "the call or its callee is marked 'no_inline'"
    elif isinstance(parent, UnregisteredOp) or any(isinstance(op, UnregisteredOp) for op in ops):
        reason = "an unknown op may mean something else in another place"
    elif not (_is_straight(callee) or may_hold_branches(parent)):
        reason = f"the callee has branches, and '{parent.name}' holds only one block"
    elif isinstance(parent, _AFFINE_PARENTS):
        if not all(map(_keeps_nest_affine, callee.body.entry.ops)):
            reason = "the callee has ops that are not affine, and the call is in an affine nest"
    elif not isinstance(parent, AffineScope) and any(op.dialect == "affine" for op in ops):
        reason = f"the callee has affine ops, and '{parent.name}' is no affine scope"
    if reason:
        raise Refusal(reason, call.location)


def _keeps_nest_affine(op: Operation) -> bool:
    return isinstance(op, _ACCESSES) or (has_no_effects(op) and not isinstance(op, RecursiveEffects))


def _refit_affine_op(rewriter: Rewriter, op: Operation) -> None:
    """An argument of the callee is a valid symbol there, but a counter that is passed for it is a dimension."""
    if isinstance(op, affine.MapOp):
        bound, field = op.bound_map, "inputs"
    elif isinstance(op, _ACCESSES):
        bound, field = op.subscripts, "indices"
    else:
        return
    if not all(map(is_valid_symbol, bound.symbols)):
        refitted = canonical(bound)
        rewriter.update(op, map=refitted.map, **{field: refitted.operands})
    try:
        verify(op)
    except DiagnosticError as error:
        raise Refusal.of(error.diagnostics) from None


def _branch_through(rewriter: Rewriter, call: func.Call, copy: func.Func) -> None:
    """The ops after the call go to a new block, to which each return branches."""
    head, entry = call.block, copy.body.entry
    assert head is not None and head.region is not None and call.next is not None
    tail = rewriter.split_block(call.next)
    for exit in copy.returns:
        rewriter.replace(exit, cf.Br(target=tail, values=exit.operands))
    rewriter.move_blocks(copy.body, head.region, head.region.blocks.index(tail))
    rewriter.at_end(head).inline(entry, call.arguments)
    rewriter.replace(call, [rewriter.add_argument(tail, type) for type in call.result_types])
