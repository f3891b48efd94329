"""`bufferization.dealloc` as comparisons of addresses and conditional `memref.dealloc`s."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce

from payload_ir.analysis.aliasing import Aliasing, viewed
from payload_ir.dialects import arith, bufferization, func, memref, scf
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.reachability import explore
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, FunctionType, MemRefType, i1, index
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.schema.symbols import Symbols, SymbolTable
from payload_ir.transforms.building.arith import bool_constant, index_constant
from payload_ir.transforms.deallocation.contracts import shifts_address

_ADDRESSES, _FLAGS = MemRefType((DYNAMIC,), index), MemRefType((DYNAMIC,), i1)


def lower_deallocations(rewriter: Rewriter, root: Operation) -> None:
    """Lowers `bufferization.dealloc` to `memref.dealloc`."""
    by_table: dict[Operation, list[bufferization.Dealloc]] = {}
    for op in root.walk(bufferization.Dealloc):
        if len(op.memrefs) > 1 and (home := op.enclosing(SymbolTable)) and root.contains(home):
            by_table.setdefault(home, []).append(op)
        else:
            lower_inline(rewriter, op)
    for table, ops in by_table.items():
        aliasing = Aliasing(table)
        helper = _add_helper(rewriter, table, any(_first_entry_may_not_own(op, aliasing) for op in ops))
        for op in ops:
            _lower_to_call(rewriter, op, helper)


def address_of(builder: Builder, buffer: Value) -> Value:
    return builder.value(memref.ExtractAlignedPointerAsIndex(source=buffer))


def _allocation_address(builder: Builder, buffer: Value) -> Value:
    """Looks through a view whose address is not that of its allocation."""
    views = list(explore([buffer], lambda each: filter(None, [viewed(each)])))
    is_shifted = any(view.producer is not None and shifts_address(view.producer) for view in views)
    return address_of(builder, views[-1] if is_shifted else buffer)


def free_if(builder: Builder, condition: Value, buffer: Value) -> None:
    _only_if(builder, condition).insert(memref.Dealloc(memref=buffer))


def negation(builder: Builder, condition: Value) -> Value:
    return builder.value(arith.XOrI(lhs=bool_constant(builder, True), rhs=condition))


def both(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.AndI(lhs=lhs, rhs=rhs))


def either(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.OrI(lhs=lhs, rhs=rhs))


def _differ(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.CmpI(predicate="ne", lhs=lhs, rhs=rhs))


def _only_if(builder: Builder, condition: Value) -> Builder:
    then = Block(ops=[scf.Yield()])
    builder.insert(scf.If.create([condition], regions=[Region(then), Region()]))
    return builder.rewriter.before(then.terminator)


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
    address = cache(lambda buffer: _allocation_address(builder, buffer))
    true = cache(lambda: bool_constant(builder, True))

    def negated(condition: Value) -> Value:
        return builder.value(arith.XOrI(lhs=condition, rhs=true()))

    apart = [[_differ(builder, address(buffer), address(kept)) for kept in op.retained] for buffer in op.memrefs]
    for position, (buffer, condition) in enumerate(op.entries):
        not_freed_before = [
            either(builder, _differ(builder, address(buffer), address(earlier)), negated(held))
            for earlier, held in op.entries[:position]
        ]
        requirements = [*apart[position], *not_freed_before, condition]
        free_if(builder, reduce(lambda lhs, rhs: both(builder, lhs, rhs), requirements), buffer)
    owned = []
    for differences in zip(*apart, strict=True):
        handed = [both(builder, negated(d), c) for d, c in zip(differences, op.conditions, strict=True)]
        owned.append(reduce(lambda lhs, rhs: either(builder, lhs, rhs), handed))
    rewriter.replace(op, owned)


def _first_entry_may_not_own(op: bufferization.Dealloc, aliasing: Aliasing) -> bool:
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


def _lower_to_call(rewriter: Rewriter, op: bufferization.Dealloc, helper: str) -> None:
    """Keeps the code linear in the number of operands, by passing them to a function in arrays."""
    builder = rewriter.before(op)

    def array(length: int, element: Type) -> Value:
        return builder.value(memref.Alloc.of(MemRefType((length,), element)))

    def erased(buffer: Value) -> Value:
        return builder.value(memref.Cast.of(buffer, buffer.type_as(MemRefType).with_shape([DYNAMIC])))

    listed, kept = len(op.memrefs), len(op.retained)
    addresses, conditions, retained = array(listed, index), array(listed, i1), array(kept, index)
    for target, values in (addresses, op.memrefs), (conditions, op.conditions), (retained, op.retained):
        for position, value in enumerate(values):
            item = value if target is conditions else _allocation_address(builder, value)
            _store(builder, item, target, index_constant(builder, position))
    inputs = [erased(addresses), erased(retained), erased(conditions)]
    frees, owned = array(listed, i1), array(kept, i1)
    builder.insert(func.Call(callee=helper, arguments=[*inputs, erased(frees), erased(owned)], result_types=[]))
    for position, buffer in enumerate(op.memrefs):
        free_if(builder, _load(builder, frees, index_constant(builder, position)), buffer)
    results = [_load(builder, owned, index_constant(builder, position)) for position in range(kept)]
    for scratch in addresses, retained, conditions, frees, owned:
        builder.insert(memref.Dealloc(memref=scratch))
    rewriter.replace(op, results)


def _add_helper(rewriter: Rewriter, table: Operation, checks_earlier_conditions: bool) -> str:
    name, inputs = Symbols().fresh_name(table, "dealloc_helper"), (_ADDRESSES, _ADDRESSES, _FLAGS, _FLAGS, _FLAGS)
    body = Block(inputs, [func.Return()])
    helper = func.Func(
        sym_name=name, sym_visibility="private", function_type=FunctionType(inputs, ()), body=Region(body)
    )
    rewriter.at_end(table.regions[0].entry).insert(helper)
    _fill_helper(rewriter.at_start(body), body.arguments, checks_earlier_conditions)
    return name


def _fill_helper(builder: Builder, arrays: Sequence[Value], checks_earlier_conditions: bool) -> None:
    addresses, retained, conditions, frees, owned = arrays
    zero, one = index_constant(builder, 0), index_constant(builder, 1)
    true, false = bool_constant(builder, True), bool_constant(builder, False)
    listed, kept = (builder.value(memref.Dim(source=array, index=zero)) for array in (addresses, retained))

    def loop(outer: Builder, count: Value, *inits: Value) -> tuple[Builder, Sequence[Value], Sequence[Value]]:
        body = Block([index, *(init.type for init in inits)], [scf.Yield()])
        op = outer.insert(scf.For.create([zero, count, one, *inits], [init.type for init in inits], {}, [Region(body)]))
        return outer.rewriter.before(body.terminator), body.arguments, op.results

    def carry(inner: Builder, so_far: Value, holds: Value) -> None:
        inner.rewriter.modify(inner.block.terminator, operands=[both(inner, so_far, holds)])

    clearing, (k,), _ = loop(builder, kept)
    _store(clearing, false, owned, k)

    each, (i,), _ = loop(builder, listed)
    address, condition = _load(each, addresses, i), _load(each, conditions, i)

    inner, (k, so_far), (not_retained,) = loop(each, kept, true)
    other = _load(inner, retained, k)
    match = _only_if(inner, inner.value(arith.CmpI(predicate="eq", lhs=other, rhs=address)))
    _store(match, either(match, _load(match, owned, k), condition), owned, k)
    carry(inner, so_far, _differ(inner, other, address))

    inner, (j, so_far), (is_first,) = loop(each, i, not_retained)
    is_no_rival = _differ(inner, _load(inner, addresses, j), address)
    if checks_earlier_conditions:
        is_no_rival = either(inner, is_no_rival, negation(inner, _load(inner, conditions, j)))
    carry(inner, so_far, is_no_rival)
    _store(each, both(each, is_first, condition), frees, i)


def _load(builder: Builder, array: Value, position: Value) -> Value:
    return builder.value(memref.Load(memref=array, indices=[position]))


def _store(builder: Builder, value: Value, array: Value, position: Value) -> None:
    builder.insert(memref.Store(value=value, memref=array, indices=[position]))
