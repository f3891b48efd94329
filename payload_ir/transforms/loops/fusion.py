"""Merges two loops of one block that have the same bounds."""

from __future__ import annotations

from payload_ir.analysis.buffers.dependences import Conflict, Dependences
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import folded
from payload_ir.transforms.building.motion import captured_uses
from payload_ir.transforms.loops.fusion_order import keeps_its_order

_Fusable = scf.For | scf.Forall


def fuse_siblings(rewriter: Rewriter, target: Operation, source: Operation) -> _Fusable:
    """One loop, where `source` stood, whose carried values are those of `target` and then those of `source`.

    for i = 0 to n { a(i) }; for j = 0 to n { b(j) }   ->   for i = 0 to n { a(i); b(i) }
    """
    _check_values(rewriter, target, source)
    if not (isinstance(target, _Fusable) and isinstance(source, _Fusable) and type(target) is type(source)):
        raise Refusal("operations cannot be fused: they must be two scf.for or two scf.forall", target.location)
    if difference := _difference(target, source):
        raise Refusal(f"operations cannot be fused: their {difference} differ", target.location)
    order = _order_of_bodies(rewriter, target, source)

    inits = [*target.inits, *source.inits]
    fused: _Fusable
    if isinstance(source, scf.For):
        fused = scf.For.of(source.lower, source.upper, source.step, inits, unsigned=source.unsigned)
    else:
        fused = scf.Forall.of(source.bounds, inits, source.mapping)
    rewriter.after(source).insert(fused)
    shares = {target: slice(len(target.inits)), source: slice(len(target.inits), None)}
    terminators = {loop: loop.body.entry.terminator for loop in shares}
    body = fused.body.entry
    builder = rewriter.at_start(body)
    for loop in order:
        builder.inline(loop.body.entry, [*fused.induction_variables, *fused.iter_args[shares[loop]]])
    if isinstance(fused, scf.For):
        builder.insert(scf.Yield(values=[value for op in terminators.values() for value in op.operands]))
    else:
        for write in [op for terminator in terminators.values() for op in terminator.regions[0].entry.ops]:
            rewriter.at_end(fused.combining_block).move(write)
    for loop, share in shares.items():
        rewriter.erase(terminators[loop])
        rewriter.replace(loop, fused.results[share])
    return fused


def _check_values(rewriter: Rewriter, target: Operation, source: Operation) -> None:
    """Refuses unless each value still dominates its uses once the target has moved to the source."""
    if target is source:
        raise Refusal("target and source need to be different loops", source.location)
    if target.block is not source.block:
        raise Refusal("target and source are not in the same block", source.location)
    dominance = rewriter.analyses[Dominance]
    if target.is_before(source):
        for user in (user for result in target.results for user in result.users):
            if not dominance.precedes(source, user):
                raise Refusal("user of results of target should be properly dominated by source", target.location).note(
                    "used here", user.location
                )
    elif late := [use for use in captured_uses(target) if not dominance.is_available(use.value, source)]:
        user, value = late[-1].op, late[-1].value
        noun = "operands" if user is target else "values used inside regions"
        raise Refusal(f"{noun} of target should be properly dominated by source", user.location).note(
            "defined here", value.location
        )


def _difference(target: _Fusable, source: _Fusable) -> str | None:
    def signature(loop: _Fusable) -> dict[str, object]:
        return {
            "bounds or steps": [list(map(folded, limits)) for limits in loop.bounds],
            "counter types": [counter.type for counter in loop.induction_variables],
            "comparisons": isinstance(loop, scf.For) and loop.unsigned,
            "mappings": isinstance(loop, scf.Forall) and loop.mapping,
        }

    ours, theirs = signature(target), signature(source)
    return next((part for part in ours if ours[part] != theirs[part]), None)


def _order_of_bodies(rewriter: Rewriter, target: _Fusable, source: _Fusable) -> tuple[_Fusable, _Fusable]:
    """The target's body comes first, unless the two use the same memory: then they keep their order."""
    first, second = (target, source) if target.is_before(source) else (source, target)
    dependences, op = Dependences(target, rewriter.analyses), first.next
    while op is not second and op is not None:
        if conflict := next(dependences.between(target, op), None):
            raise _refusal("the target cannot move past an op that uses the same memory", target, conflict)
        op = op.next
    if not any(dependences.between(first, second)):
        return target, source
    for conflict in dependences.between_iterations(first, second):
        if not keeps_its_order(conflict, first, second):
            raise _refusal("different iterations of the two loops may use the same memory", target, conflict)
    return first, second


def _refusal(reason: str, target: Operation, conflict: Conflict) -> Refusal:
    refusal = Refusal(f"operations cannot be fused: {reason}", target.location)
    for touch in conflict:
        refusal.note("may be changed here" if touch.changes else "read here", touch.op.location)
    return refusal
