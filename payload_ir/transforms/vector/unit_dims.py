"""Drops all unit dimensions of vector computations, between shape casts that fold away where they meet."""

from __future__ import annotations

from payload_ir.dialects import scf, vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import Elementwise
from payload_ir.transforms.building.vector import shape_cast

DROP_UNIT_DIMS = PatternSet()

_NO_UNITS = "it has no unit dimension to spare"


def _has_units(type: Type) -> bool:
    return len(dims := vector.dims_of(type)) > 1 and vector.UNIT_DIM in dims


def _squeezed_type(type: Type) -> VectorType:
    """The type without its unit dimensions. One dimension always stays."""
    dims = [dim for dim in vector.dims_of(type) if dim != vector.UNIT_DIM]
    return vector.vector_of(dims or [vector.UNIT_DIM], vector.lane_type(type))


def _squeeze(builder: Builder, value: Value) -> Value:
    return shape_cast(builder, value, _squeezed_type(value.type)) if isinstance(value.type, VectorType) else value


def _replace_with_cast_of(rewriter: Rewriter, op: Operation, squeezed: Operation) -> bool:
    rewriter.replace(op, vector.ShapeCast.of(rewriter.before(op).value(squeezed), op.results[0].type_as(VectorType)))
    return True


@DROP_UNIT_DIMS.of(Elementwise)
def squeeze_elementwise(op: Operation, rewriter: Rewriter) -> bool:
    """addf %a, %b : vector<4x1xf32>    ->    shape_cast (addf (shape_cast %a), (shape_cast %b) : vector<4xf32>)"""
    if len(op.results) != 1 or op.regions or not op.operands or not _has_units(op.operands[0].type):
        return rewriter.no_match(_NO_UNITS)
    operands = [_squeeze(rewriter.before(op), operand) for operand in op.operands]
    return _replace_with_cast_of(
        rewriter, op, op.like(operands=operands, result_types=[_squeezed_type(op.results[0].type)])
    )


@DROP_UNIT_DIMS.of(vector.Transpose)
def squeeze_transpose(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose %v, [2, 1, 0] : vector<2x1x4xf32>    ->    shape_cast (transpose (shape_cast %v), [1, 0])"""
    if not _has_units(op.source.type):
        return rewriter.no_match(_NO_UNITS)
    kept = [at for at, dim in enumerate(vector.dims_of(op.source.type)) if dim != vector.UNIT_DIM]
    permutation = [kept.index(dim) for dim in op.permutation if dim in kept] or [0]
    return _replace_with_cast_of(
        rewriter, op, vector.Transpose(source=_squeeze(rewriter.before(op), op.source), permutation=permutation)
    )


@DROP_UNIT_DIMS.of(scf.For)
def squeeze_carried_value(op: scf.For, rewriter: Rewriter) -> bool:
    """for iter_args(%v : vector<1x4xf32>)    ->    for iter_args(%w : vector<4xf32>) { %v = shape_cast %w ... }"""
    at = next((at for at, init in enumerate(op.inits) if _has_units(init.type)), None)
    if at is None:
        return rewriter.no_match(_NO_UNITS)
    wide, body = op.inits[at].type_as(VectorType), op.body.entry
    rewriter.set_operand(op, op.init_positions[at], _squeeze(rewriter.before(op), op.inits[at]))
    rewriter.set_operand(body.terminator, at, _squeeze(rewriter.before(body.terminator), body.terminator.operands[at]))
    for value in (op.iter_args[at], op.results[at]):
        _narrow(rewriter, value, wide)
    return True


def _narrow(rewriter: Rewriter, value: Value, wide: VectorType) -> None:
    """Squeezes the type of a value, whose users see the old one through a cast."""
    rewriter.set_type(value, _squeezed_type(wide))
    cast = rewriter.after_definition(value).insert(vector.ShapeCast.of(value, wide))
    rewriter.replace_uses(value, cast.result, lambda use: use.op is not cast)
