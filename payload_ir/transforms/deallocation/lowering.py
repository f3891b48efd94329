"""`bufferization.dealloc` as comparisons of addresses and conditional `memref.dealloc`s."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, reduce

from payload_ir.analysis.buffers import AliasAnalysis
from payload_ir.dialects import arith, bufferization
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.schema.symbols import SymbolTable
from payload_ir.transforms.building.arith import bool_constant
from payload_ir.transforms.deallocation.guards import (
    allocation_address,
    both,
    differ,
    either,
    free_if,
)
from payload_ir.transforms.deallocation.helper_function import add_helper, lower_to_call


def lower_deallocations(rewriter: Rewriter, root: Operation) -> None:
    """Lowers `bufferization.dealloc` to `memref.dealloc`.

    bufferization.dealloc (%a) if (%c)    ->    scf.if %c { memref.dealloc %a }
    """
    by_table: dict[Operation, list[bufferization.Dealloc]] = {}
    for op in root.walk(bufferization.Dealloc):
        if len(op.memrefs) > 1 and (home := op.enclosing(SymbolTable)) and root.contains(home):
            by_table.setdefault(home, []).append(op)
        else:
            lower_inline(rewriter, op)
    for table, ops in by_table.items():
        aliasing = AliasAnalysis(table)
        helper = add_helper(rewriter, table, any(_first_entry_may_not_own(op, aliasing) for op in ops))
        for op in ops:
            lower_to_call(rewriter, op, helper)


LOWERING = define_pass("bufferization-lower-deallocations")(lower_deallocations)


def lower_inline(rewriter: Rewriter, op: bufferization.Dealloc) -> None:
    """Compares each pair of buffers in place, which needs neither a function nor memory."""
    builder = rewriter.before(op)
    if not op.memrefs:
        rewriter.replace(op, [bool_constant(builder, False)] * len(op.results))
        return
    if len(op.operands) == 2:
        free_if(builder, op.conditions[0], op.memrefs[0])
        rewriter.erase(op)
        return
    address = cache(lambda buffer: allocation_address(builder, buffer))
    owned = compare_entries(
        builder, op.entries, op.retained, address, lambda position, free: free_if(builder, free, op.memrefs[position])
    )
    rewriter.replace(op, owned)


def compare_entries(
    builder: Builder,
    entries: Sequence[tuple[Value, Value]],
    retained: Sequence[Value],
    address: Callable[[Value], Value],
    decided: Callable[[int, Value], object],
) -> list[Value]:
    """Tells `decided` whether each entry is to be freed, and gives for each retained buffer whether it is owned."""
    true = cache(lambda: bool_constant(builder, True))

    def negated(condition: Value) -> Value:
        return builder.value(arith.XOrI(lhs=condition, rhs=true()))

    apart = [[differ(builder, address(buffer), address(kept)) for kept in retained] for buffer, _ in entries]
    for position, (buffer, condition) in enumerate(entries):
        not_freed_before = [
            either(builder, differ(builder, address(buffer), address(earlier)), negated(held))
            for earlier, held in entries[:position]
        ]
        requirements = [*apart[position], *not_freed_before, condition]
        decided(position, reduce(lambda lhs, rhs: both(builder, lhs, rhs), requirements))
    owned = []
    for differences in zip(*apart, strict=True):
        handed = [both(builder, negated(d), held) for d, (_, held) in zip(differences, entries, strict=True)]
        owned.append(reduce(lambda lhs, rhs: either(builder, lhs, rhs), handed))
    return owned


def _first_entry_may_not_own(op: bufferization.Dealloc, aliasing: AliasAnalysis) -> bool:
    """Whether an allocation may be listed under a false condition, and then again under a true one.

    MLIR's helper function looks only at the first entry for each allocation, and would leak it.
    """
    entries = op.entries
    return any(
        condition is not later_condition and aliasing.may_alias(buffer, later)
        for position, (buffer, condition) in enumerate(entries)
        if not constant_int(condition)
        for later, later_condition in entries[position + 1 :]
    )
