"""Keeping a vector in a loop-carried value, in place of reading and writing its buffer in every iteration."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from payload_ir.analysis.aliasing import Aliasing, Origin, buffers_among, reachable_from
from payload_ir.analysis.bounds import constant_difference, proves
from payload_ir.analysis.transfers import are_disjoint, same_lanes
from payload_ir.dialects import cf, func, vector
from payload_ir.ir.graph import Operation, UnregisteredOp, Use, Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import READ, Elementwise, Loop, Op, Terminator
from payload_ir.schema.functions import CallLike
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.transforms.cleanup.licm import hoist_loop_invariants


def hoist_redundant_transfers(rewriter: Rewriter, function: func.Func, *, only_if_loop_runs: bool = False) -> None:
    """Moves a read that is the same in each iteration before its loop, and the write back to that place after it.

    Unless `only_if_loop_runs`, the caller vouches that the access is valid even if the loop has no iterations.
    """
    changed = True
    while changed:
        for op in function.walk_post_order():
            if isinstance(op, Loop):
                hoist_loop_invariants(rewriter, op)
        changed, memory = False, _Memory(function)
        for read in function.walk(vector.TransferRead):
            loop = read.parent
            if isinstance(loop, CountingLoop) and (not only_if_loop_runs or _runs(loop)):
                changed |= _hoist(rewriter, read, loop, memory)


def _runs(loop: CountingLoop) -> bool:
    return loop.bounds is not None and proves(loop.bounds[0].lower, "<", loop.bounds[0].upper)


def _hoist(rewriter: Rewriter, read: vector.TransferRead, loop: CountingLoop, memory: _Memory) -> bool:
    if not isinstance(read.base.type, MemRefType) or any(map(loop.contains, read.operands)):
        return False
    others = [op for op in loop.walk() if op is not read and memory.may_touch(op, read.base)]
    if all(map(_only_reads, others)):
        rewriter.before(loop).move(read)
        return True
    others = [op for op in others if not _lies_elsewhere(op, read)]
    if len(others) != 1 or not isinstance(write := others[0], vector.TransferWrite) or not _writes_back(write, read):
        return False
    _carry(rewriter, loop, read, write)
    return True


def _only_reads(op: Operation) -> bool:
    effects = op.effects() if isinstance(op, Op) else None
    return effects is not None and all(effect.access is READ for effect in effects)


def _lies_elsewhere(op: Operation, read: vector.TransferRead) -> bool:
    return isinstance(op, vector.Transfer) and op.base is read.base and are_disjoint(op, read, constant_difference)


def _writes_back(write: vector.TransferWrite, read: vector.TransferRead) -> bool:
    """Whether the next iteration reads just what this one writes."""
    if write.block is not read.block or write.is_before(read) or write.base is not read.base:
        return False
    if not same_lanes(write, read) or write.mask is not read.mask:
        return False
    return (read.is_in_bounds and not read.mask) or not _mixes_lanes(read, write)


def _mixes_lanes(read: vector.TransferRead, write: vector.TransferWrite) -> bool:
    """A lane that is not stored is padding when read again, but not when carried, so it must affect no other."""
    dependents = reachable_from([read.vector], lambda value: [v for use in value.uses for v in _lanewise(use) or ()])
    return any(use.op is not write and _lanewise(use) is None for value in dependents for use in value.uses)


def _lanewise(use: Use) -> Sequence[Value] | None:
    """The values that a use passes each lane on to, in the same place. None if lanes may move."""
    user, position = use
    if isinstance(user, CountingLoop):
        position -= user.init_positions.start
        return user.iter_args[position], user.results[position]
    if isinstance(loop := user.parent, CountingLoop) and isinstance(user, Terminator):
        return loop.iter_args[position], loop.results[position]
    accumulates = isinstance(user, vector.Contract | vector.OuterProduct) and position == 2
    return user.results if accumulates or isinstance(user, Elementwise | UnregisteredOp) else None


def _carry(rewriter: Rewriter, loop: CountingLoop, read: vector.TransferRead, write: vector.TransferWrite) -> None:
    rewriter.before(loop).move(read)
    inits = [*(loop.operands[position] for position in loop.init_positions), read.vector]
    carrying = rewriter.rebuild(loop, [*loop.result_types, read.vector.type], inits=inits)
    body = carrying.regions[0].entry
    rewriter.replace_uses(
        read.vector, rewriter.add_argument(body, read.vector.type), lambda use: use.op is not carrying
    )
    rewriter.modify(body.terminator, operands=[*body.terminator.operands, write.vector])
    rewriter.after(carrying).move(write)
    rewriter.update(write, vector=carrying.results[-1])
    rewriter.replace(loop, carrying.results[:-1])


class _Memory:
    """Which ops may access a buffer. A call may access any; another op of unknown effects, those that it is given."""

    def __init__(self, function: func.Func) -> None:
        self._function = function
        self._aliasing = Aliasing(function)

    def may_touch(self, op: Operation, buffer: Value) -> bool:
        effects = op.effects() if isinstance(op, Op) and not isinstance(op, vector.Print | cf.Assert) else None
        if effects is not None:
            return any(effect.value is None or self._may_alias(effect.value, buffer) for effect in effects)
        return isinstance(op, CallLike) or any(
            self._may_alias(operand, buffer) for operand in buffers_among(op.operands)
        )

    def _may_alias(self, left: Value, right: Value) -> bool:
        """Different arguments count as apart, unless a call in the module may pass one buffer for both."""
        if not self._aliasing.may_alias(left, right):
            return False
        if not self._aliasing.origins(left) == self._aliasing.origins(right) == Origin.ARGUMENT:
            return True
        these, those = self._arguments_behind(left), self._arguments_behind(right)
        return any(
            one == other
            or any(caller.may_alias(call.operands[one], call.operands[other]) for call, caller in self._calls)
            for one in these
            for other in those
        )

    def _arguments_behind(self, buffer: Value) -> list[int]:
        sources = self._aliasing.upstream(self._aliasing.base(buffer))
        return [argument.position for argument in self._function.regions[0].entry.arguments if argument in sources]

    @cached_property
    def _calls(self) -> list[tuple[func.Call, Aliasing]]:
        scope = self._function.parent or self._function
        calls = [call for call in scope.walk(func.Call) if call.callee == self._function.sym_name]
        return [(call, Aliasing(call.enclosing(func.Func) or scope)) for call in calls]
