"""A `bufferization.dealloc` of many buffers as a call of `@dealloc_helper`, and that function."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, bufferization, func, memref, scf
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, FunctionType, MemRefType, i1, index
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import bool_constant, index_constant
from payload_ir.transforms.building.control import only_if
from payload_ir.transforms.deallocation.guards import (
    allocation_address,
    both,
    differ,
    either,
    free_if,
    negation,
)

_ADDRESSES, _FLAGS = MemRefType((DYNAMIC,), index), MemRefType((DYNAMIC,), i1)
HELPER_NAME = "dealloc_helper"
HELPER_TYPE = FunctionType((_ADDRESSES, _ADDRESSES, _FLAGS, _FLAGS, _FLAGS), ())


def lower_to_call(rewriter: Rewriter, op: bufferization.Dealloc, helper: str) -> None:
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
            item = value if target is conditions else allocation_address(builder, value)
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


def add_helper(rewriter: Rewriter, table: Operation, checks_earlier_conditions: bool) -> str:
    name = rewriter.analyses[CachedSymbols].fresh_name(table, HELPER_NAME)
    body = Block(HELPER_TYPE.inputs, [func.Return()])
    helper = func.Func(sym_name=name, sym_visibility="private", function_type=HELPER_TYPE, body=Region(body))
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
    match = only_if(inner, inner.value(arith.CmpI(predicate="eq", lhs=other, rhs=address)))
    _store(match, either(match, _load(match, owned, k), condition), owned, k)
    carry(inner, so_far, differ(inner, other, address))

    inner, (j, so_far), (is_first,) = loop(each, i, not_retained)
    is_no_rival = differ(inner, _load(inner, addresses, j), address)
    if checks_earlier_conditions:
        is_no_rival = either(inner, is_no_rival, negation(inner, _load(inner, conditions, j)))
    carry(inner, so_far, is_no_rival)
    _store(each, both(each, is_first, condition), frees, i)


def _load(builder: Builder, array: Value, position: Value) -> Value:
    return builder.value(memref.Load(memref=array, indices=[position]))


def _store(builder: Builder, value: Value, array: Value, position: Value) -> None:
    builder.insert(memref.Store(value=value, memref=array, indices=[position]))
