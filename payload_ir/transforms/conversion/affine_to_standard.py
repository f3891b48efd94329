"""Rewrites affine ops into those of arith, scf, memref and vector."""

from __future__ import annotations

from payload_ir.dialects import affine, arith, memref, scf, vector
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.rewriting.conversion import Conversion, ConversionBuilder, ConversionPatterns, ConversionTarget
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.affine_expansion import expand_map
from payload_ir.transforms.building.arith import bool_constant, index_constant
from payload_ir.transforms.building.reductions import can_reduce, combine, neutral_element
from payload_ir.transforms.conversion.affine_indices import (
    check_divisors,
    expand_delinearize,
    expand_extremum,
    expand_linearize,
)

AFFINE_TO_STANDARD = ConversionPatterns()


@define_pass("lower-affine")
def lower_affine(rewriter: Rewriter, root: Operation) -> None:
    """Rewrites affine ops into those of arith, scf, memref and vector.

    affine.for %i = 0 to 8 {           ->    scf.for %i = %c0 to %c8 step %c1 {
      affine.load %m[%i + 1]                   %j = arith.addi %i, %c1
    }                                          memref.load %m[%j]
                                             }
    """
    for op in root.walk():
        if op.dialect == "affine" and op is not root:
            check_divisors(op)

    def belongs_to_root(op: Operation) -> bool:
        return op is root or (isinstance(op, affine.Yield) and op.parent is root)

    target = ConversionTarget().legal(Operation).legal_if(belongs_to_root, "affine")
    Conversion(target).add(AFFINE_TO_STANDARD).apply(rewriter, root)


@AFFINE_TO_STANDARD.of(affine.Apply)
def _apply(op: affine.Apply, builder: ConversionBuilder) -> bool:
    return builder.replace(expand_map(builder, *op.bound_map))


@AFFINE_TO_STANDARD.of(affine.Extremum)
def _extremum(op: affine.Extremum, builder: ConversionBuilder) -> bool:
    return builder.replace(
        [expand_extremum(builder, arith.MaxSI if isinstance(op, affine.Max) else arith.MinSI, op.bound_map)]
    )


@AFFINE_TO_STANDARD.of(affine.DelinearizeIndex)
def _delinearize(op: affine.DelinearizeIndex, builder: ConversionBuilder) -> bool:
    return builder.replace(expand_delinearize(builder, op.linear_index, op.inner_basis) if op.results else ())


@AFFINE_TO_STANDARD.of(affine.LinearizeIndex)
def _linearize(op: affine.LinearizeIndex, builder: ConversionBuilder) -> bool:
    return builder.replace([expand_linearize(builder, op.digits, op.inner_basis, disjoint=op.disjoint)])


# Control flow


def _limits(builder: Builder, lower: BoundMap, upper: BoundMap) -> tuple[Value, Value]:
    return expand_extremum(builder, arith.MaxSI, lower), expand_extremum(builder, arith.MinSI, upper)


def _take_regions(builder: Builder, new: Operation, old: Operation) -> Operation:
    builder.insert(new)
    for source, target in zip(old.regions, new.regions, strict=True):
        builder.rewriter.move_blocks(source, target)
    return new


def _yield_as_scf(rewriter: Rewriter, op: Operation) -> None:
    for leave in [block.terminator for region in op.regions for block in region.blocks]:
        rewriter.replace(leave, scf.Yield(values=leave.operands))


@AFFINE_TO_STANDARD.of(affine.For)
def _for(loop: affine.For, builder: ConversionBuilder) -> bool:
    (lower, upper), step = _limits(builder, loop.lower, loop.upper), index_constant(builder, loop.step)
    _yield_as_scf(builder.rewriter, loop)
    new = scf.For.create([lower, upper, step, *loop.inits], loop.result_types, regions=[Region()])
    return builder.replace(_take_regions(builder, new, loop))


@AFFINE_TO_STANDARD.of(affine.If)
def _if(op: affine.If, builder: ConversionBuilder) -> bool:
    zero, holds = index_constant(builder, 0), None
    for constraint, is_equality in zip(op.condition.constraints, op.condition.equalities, strict=True):
        (value,) = expand_map(builder, op.constraints.map.with_results([constraint]), op.operands)
        test = builder.value(arith.CmpI(predicate="eq" if is_equality else "sge", lhs=value, rhs=zero))
        holds = test if holds is None else builder.value(arith.AndI(lhs=holds, rhs=test))
    _yield_as_scf(builder.rewriter, op)
    new = scf.If.create([holds or bool_constant(builder, True)], op.result_types, regions=[Region(), Region()])
    return builder.replace(_take_regions(builder, new, op))


@AFFINE_TO_STANDARD.of(affine.Parallel)
def _parallel(loop: affine.Parallel, builder: ConversionBuilder) -> bool:
    rewriter, body = builder.rewriter, loop.body.entry
    for kind, type in zip(loop.reductions, loop.result_types, strict=True):
        if not can_reduce(kind, type):
            return builder.no_match(f"arith has no '{kind}' reduction of '{type}' with a neutral element")
    if not loop.steps:
        return builder.replace(builder.inline_body(body))
    lower, upper = zip(*[_limits(builder, *limits) for limits in loop.limits], strict=True)
    steps = [index_constant(builder, step) for step in loop.steps]
    inits = [neutral_element(builder, *pair) for pair in zip(loop.reductions, loop.result_types, strict=True)]
    rewriter.replace(body.terminator, reduce := scf.Reduce.of(body.terminator.operands))
    for kind, reduction in zip(loop.reductions, reduce.reductions, strict=True):
        inside = rewriter.at_end(reduction.entry)
        inside.insert(scf.ReduceReturn(value=combine(inside, kind, *reduction.entry.arguments)))
    new = scf.Parallel(lower=lower, upper=upper, step=steps, inits=inits, body=Region(), result_types=loop.result_types)
    return builder.replace(_take_regions(builder, new, loop))


# Memory

_ACCESSES: dict[type[Operation], type[Operation]] = {
    affine.Load: memref.Load,
    affine.Store: memref.Store,
    affine.Prefetch: memref.Prefetch,
    affine.VectorLoad: vector.Load,
    affine.VectorStore: vector.Store,
}


@AFFINE_TO_STANDARD.of(affine.Access)
def _access(op: affine.Access, builder: ConversionBuilder) -> bool:
    operands = [*op.operands[: op.positions_of("indices").start], *expand_map(builder, *op.subscripts)]
    kept = {key: op.attributes[key] for key in sorted(op.definition.property_keys) if key != "map"}
    return builder.replace(_ACCESSES[type(op)].create(operands, op.result_types, kept))


@AFFINE_TO_STANDARD.of(affine.DmaStart, affine.DmaWait)
def _dma(op: affine.DmaStart | affine.DmaWait, builder: ConversionBuilder) -> bool:
    *ends, tag = [[buffer, *expand_map(builder, *subscripts)] for buffer, subscripts in op.elements]
    if not ends:
        return builder.replace(memref.DmaWait.create([*tag, *op.counts]))
    return builder.replace(memref.DmaStart.create([*ends[0], *ends[1], op.counts[0], *tag, *op.counts[1:]]))
