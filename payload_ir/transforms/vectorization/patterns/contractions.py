"""Recognising contractions, and folding what feeds them into their indexing maps."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, vector
from payload_ir.dialects.arith.reductions import combining_kind
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter

REDUCTION_TO_CONTRACT = PatternSet()
FOLD_EXTENSIONS = PatternSet()

_FACTORS = ("lhs", "rhs")


@REDUCTION_TO_CONTRACT.of(vector.MultiReduction)
def sum_of_products(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    product, loops = op.source.producer, range(op.source.type_as(VectorType).rank)
    kept = [loop for loop in loops if loop not in op.reduction_dims]
    if op.kind != "add" or product is None or combining_kind(product) != "mul" or len(kept) == len(loops):
        return False
    contract = vector.Contract(
        lhs=product.operands[0],
        rhs=product.operands[1],
        acc=op.acc,
        indexing_maps=[AffineMap.projection(len(loops), each) for each in (loops, loops, kept)],
        iterator_types=["parallel" if loop in kept else "reduction" for loop in loops],
    )
    rewriter.replace(op, contract)
    return True


def _permuted(map: AffineMap, order: Sequence[int]) -> AffineMap:
    return map.with_results(map.results[dim] for dim in order)


def _repeated_dims(op: vector.Contract, factor: Value, map: AffineMap) -> int:
    """How many leading dimensions a broadcast gave the factor, if the contraction can do without them."""
    producer = factor.producer
    given = vector.dims_of(producer.source.type) if isinstance(producer, vector.Broadcast) else ()
    dims = vector.dims_of(factor.type)
    added = len(dims) - len(given)
    if not given or dims[added:] != given:
        return 0
    pairs = zip(dims[:added], map.dim_positions, strict=False)
    summed = [dim for dim, loop in pairs if loop is not None and op.iterator_types[loop] == "reduction"]
    return added if all(dim == vector.UNIT_DIM for dim in summed) else 0


@REDUCTION_TO_CONTRACT.of(vector.Contract)
def absorb_broadcasts(op: vector.Contract, rewriter: Rewriter) -> bool:
    maps, changes = list(op.indexing_maps), {}
    for side, field in enumerate(_FACTORS):
        factor = op.operands[side]
        if factor.producer and (added := _repeated_dims(op, factor, maps[side])):
            maps[side], changes[field] = maps[side].drop_results(range(added)), factor.producer.operands[0]
    lhs, rhs, acc = (map.used_dims for map in maps)
    unused = set(range(len(op.iterator_types))) - lhs - rhs
    summed = {loop for loop in lhs | rhs if op.iterator_types[loop] == "reduction"}
    if not changes or unused & acc or not summed & lhs & rhs or (unused and isinstance(op.parent, vector.Mask)):
        return False
    iterators = [kind for loop, kind in enumerate(op.iterator_types) if loop not in unused]
    rewriter.update(op, indexing_maps=[map.drop_dims(unused) for map in maps], iterator_types=iterators, **changes)
    return True


@REDUCTION_TO_CONTRACT.of(vector.Contract)
def absorb_transposes(op: vector.Contract, rewriter: Rewriter) -> bool:
    maps, changes = list(op.indexing_maps), {}
    for side, field in enumerate(_FACTORS):
        if isinstance(producer := op.operands[side].producer, vector.Transpose):
            maps[side], changes[field] = _permuted(maps[side], inverse(producer.permutation)), producer.source
    if changes:
        rewriter.update(op, indexing_maps=maps, **changes)
    return bool(changes)


@REDUCTION_TO_CONTRACT.of(vector.Transpose)
def absorb_result_transpose(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """For an accumulator that is transposed on the way in, and back on the way out."""
    contract = op.source.producer
    if not isinstance(contract, vector.Contract) or not op.source.has_one_use:
        return False
    before = contract.acc.producer
    if not isinstance(before, vector.Transpose) or inverse(before.permutation) != list(op.permutation):
        return False
    maps = [*contract.indexing_maps[:2], _permuted(contract.indexing_maps[2], op.permutation)]
    rewriter.replace(op, rewriter.rebuild(contract, [op.type], acc=before.source, indexing_maps=maps))
    return True


@FOLD_EXTENSIONS.of(vector.Contract)
def absorb_extensions(op: vector.Contract, rewriter: Rewriter) -> bool:
    lhs, rhs = op.lhs.producer, op.rhs.producer
    if not isinstance(lhs, arith.ExtF | arith.ExtSI) or not isinstance(rhs, arith.ExtF | arith.ExtSI):
        return False
    if vector.lane_type(lhs.input.type) is not vector.lane_type(rhs.input.type):
        return False
    rewriter.update(op, lhs=lhs.input, rhs=rhs.input)
    return True
