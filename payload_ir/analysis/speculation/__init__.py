"""Whether an op may run where it would not have, as it does when it leaves a loop that has no iterations.

`is_pure` follows MLIR, which lets a slice or an element be taken anywhere, even out of bounds. Whatever moves an op out
of a loop asks here as well. The rule is `may_leave`: the loop surely runs, or the op surely can't fault.
"""

from __future__ import annotations

from payload_ir.analysis.indices.trip_counts import surely_runs
from payload_ir.analysis.speculation.requirements import IS_VALID
from payload_ir.dialects.scf import While
from payload_ir.ir.graph import Operation
from payload_ir.schema import Loop


def may_leave(op: Operation, loop: Loop) -> bool:
    """Whether running the op before the loop adds no fault. Its effects and operands are the caller's concern."""
    if cannot_fault(op):
        return True
    comes_first = loop.regions[0].entry.ancestor_of(op) is not None
    if isinstance(loop, While):
        return comes_first or surely_runs(loop)
    return comes_first and surely_runs(loop)


def cannot_fault(op: Operation) -> bool:
    """For the op and all inside it. False means only that no proof was found."""
    return all((is_valid := IS_VALID.get(member)) is None or is_valid(member) for member in op.walk())
