"""Loop-invariant code motion."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Sequence

from payload_ir.analysis.speculation import may_leave
from payload_ir.ir.graph import Operation, children_of
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Loop, Terminator
from payload_ir.schema.traits import is_pure
from payload_ir.transforms.building.motion import captured_uses


def hoist_loop_invariants(rewriter: Rewriter, loop: Loop) -> bool:
    """Moves before a loop each op of its body that computes the same in every iteration. Says whether any moved.

    An op that touches memory stays. So does one that may fault, unless the loop surely runs.

    for %i {                     %a = addi %x, %y
      %a = addi %x, %y    ->     for %i {
      use(%a, %i)                  use(%a, %i)
    }                            }
    """
    changed = False
    pending = deque(children_of(loop))
    while pending:
        op = pending.popleft()
        if op.parent is loop and _is_invariant(op, loop) and may_leave(op, loop):
            rewriter.before(loop).move(op)
            pending += (user for result in op.results for user in result.users if user.parent is loop)
            changed = True
    return changed


def invariant_sources(ops: Sequence[Operation], loop: Loop) -> list[Operation] | None:
    """The other ops of a loop that compute what `ops` use. None unless they do the same in every iteration."""
    found: dict[Operation, None] = {}
    pending = [use.value for op in ops for use in captured_uses(op)]
    while pending:
        value = pending.pop()
        if not loop.contains(value) or (source := value.producer) in found or source in ops:
            continue
        if source is None or not is_pure(source):
            return None
        found[source] = None
        pending += (use.value for use in captured_uses(source))
    return list(found)


def move_before_loop(rewriter: Rewriter, ops: Collection[Operation], loop: Loop) -> None:
    """They keep their order."""
    for op in loop.walk():
        if op in ops:
            rewriter.before(loop).move(op)


def _is_invariant(op: Operation, loop: Operation) -> bool:
    if isinstance(op, Terminator) or not is_pure(op):
        return False
    return all(not loop.contains(value) or op.contains(value) for member in op.walk() for value in member.operands)


@define_pass("loop-invariant-code-motion")
def hoist_all_loop_invariants(rewriter: Rewriter, root: Operation) -> None:
    """Moves pure ops out of the loops that they do not depend on."""
    hoist_invariants_within(rewriter, root)


def hoist_invariants_within(rewriter: Rewriter, root: Operation) -> None:
    """Inner loops go first, so that an op can leave several."""
    for op in root.walk_post_order():
        if isinstance(op, Loop) and op.block is not None:
            hoist_loop_invariants(rewriter, op)
