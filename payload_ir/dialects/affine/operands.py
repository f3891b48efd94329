"""Maps with their operands, and the rules for which values may stand for a dimension or a symbol."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.ir.types import DYNAMIC, RankedType, index
from payload_ir.schema import AffineScope, IsolatedFromAbove, Loop, Op
from payload_ir.schema.mixed import constant_int
from payload_ir.schema.traits import is_pure

_DIM_OPS = ("memref.dim", "tensor.dim")
_KEEP_DIMS_AFFINE = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
_SIZES_SLOT = {"memref.alloc": 0, "memref.view": 2, "memref.subview": 2}
"""Which group of operands holds the dynamic sizes of the result."""


class BoundMap(NamedTuple):
    """A map, and the values of its dimensions and then its symbols."""

    map: AffineMap
    operands: tuple[Value, ...] = ()

    @property
    def dims(self) -> tuple[Value, ...]:
        return self.operands[: self.map.num_dims]

    @property
    def symbols(self) -> tuple[Value, ...]:
        return self.operands[self.map.num_dims :]


def scope_of(op: Operation) -> Region | None:
    """The innermost region around an op that belongs to an affine scope."""
    while op.block is not None and (parent := op.parent) is not None:
        if isinstance(parent, AffineScope):
            return op.block.region
        op = parent
    return None


def is_valid_symbol(value: Value, scope: Region | None = None) -> bool:
    """Whether the value stays the same throughout a scope, by default the one that it is defined in."""
    if scope is None and value.type is index and _is_top_level(value):
        return True
    fixed = _fixed_regions(scope or (scope_of(value.producer) if value.producer else None))
    pending, seen = [value], {value}
    while pending:
        value = pending.pop()
        if value.type is not index:
            return False
        if value.block is not None and value.block.region in fixed:
            continue
        sources = None if value.producer is None else _symbol_sources(value.producer)
        if sources is None:
            return False
        pending += (source for source in sources if source not in seen)
        seen.update(sources)
    return True


def is_valid_dim(value: Value, scope: Region | None = None) -> bool:
    """Whether the value is a symbol, the counter of an affine loop, or an affine function of those."""
    pending, seen = [value], {value}
    while pending:
        value = pending.pop()
        if _is_affine_counter(value) or is_valid_symbol(value, scope):
            continue
        if value.producer is None or value.producer.name not in _KEEP_DIMS_AFFINE:
            return False
        pending += (operand for operand in value.producer.operands if operand not in seen)
        seen.update(value.producer.operands)
    return True


def _is_affine_counter(value: Value) -> bool:
    loop = value.block.parent if value.block and value.producer is None else None
    return isinstance(loop, Loop) and loop.dialect == "affine" and value in loop.induction_variables


def verify_identifiers(op: Operation, bound: BoundMap) -> None:
    if len(bound.operands) != bound.map.num_inputs:
        raise op.error("operand count and affine map dimension and symbol count must match")
    scope = scope_of(op)
    if not all(is_valid_dim(dim, scope) for dim in bound.dims):
        raise op.error("operand cannot be used as a dimension id")
    if not all(is_valid_symbol(symbol, scope) for symbol in bound.symbols):
        raise op.error("operand cannot be used as a symbol")


def _is_top_level(value: Value) -> bool:
    return value.block is not None and isinstance(value.block.parent, AffineScope)


def _fixed_regions(scope: Region | None) -> list[Region]:
    """The scope and the regions around it whose values it can see."""
    regions = []
    while scope is not None:
        regions.append(scope)
        owner = scope.op
        scope = (
            None if owner is None or owner.block is None or isinstance(owner, IsolatedFromAbove) else owner.block.region
        )
    return regions


def _symbol_sources(op: Operation) -> Sequence[Value] | None:
    """The values that have to be symbols for the results of an op to be; None if they never are."""
    if op.name not in _DIM_OPS:
        return op.operands if is_pure(op) else None
    shaped, dim = op.operands[0], constant_int(op.operands[1])
    if _is_top_level(shaped):
        return ()
    while (maker := shaped.producer) is not None and maker.name == "memref.cast":
        shaped = maker.operands[0]
    if not (isinstance(maker, Op) and maker.name in _SIZES_SLOT and isinstance(shaped.type, RankedType)):
        return None
    if dim is None or not 0 <= dim < shaped.type.rank:
        return None
    if shaped.type.shape[dim] != DYNAMIC:
        return ()
    position = sum(maker.operand_sizes()[: _SIZES_SLOT[maker.name]]) + shaped.type.dynamic_dims.index(dim)
    return maker.operands[position : position + 1]
