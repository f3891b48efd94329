"""Recognizes contractions, and folds what feeds them into their indexing maps."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, vector
from payload_ir.dialects.arith.reductions import combining_kind
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import VectorType, i1
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.vector import shape_cast

REDUCTION_TO_CONTRACT = PatternSet()
FOLD_EXTENSIONS = PatternSet()

_FACTORS = ("lhs", "rhs")


@REDUCTION_TO_CONTRACT.of(vector.MultiReduction)
def sum_of_products(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """A sum of products becomes a contraction: MLIR's `MultiReduceToContract`.

    vector.multi_reduction <add>, (arith.mulf %a, %b), %acc [1]    ->    vector.contract %a, %b, %acc
    """
    product, loops = op.source.producer, range(op.source.type_as(VectorType).rank)
    kept = [loop for loop in loops if loop not in op.reduction_dims]
    if op.kind != "add" or product is None or combining_kind(product) != "mul":
        return rewriter.no_match("it does not sum a product")
    if len(kept) == len(loops):
        return rewriter.no_match("it reduces no dimension")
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


def _droppable_broadcast_dims(op: vector.Contract, factor: Value, map: AffineMap) -> int:
    """How many leading dimensions a broadcast added to the factor. 0 if one is summed over more than one lane."""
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
    """A factor's map can repeat it in place of a broadcast: MLIR's `CombineContractBroadcastMask`.

    contract (broadcast %a)[m, n, k], %b[m, n, k]    ->    contract %a[n, k], %b[m, n, k]
    """
    maps, changes = list(op.indexing_maps), {}
    for side, field in enumerate(_FACTORS):
        factor = op.operands[side]
        if factor.producer and (added := _droppable_broadcast_dims(op, factor, maps[side])):
            maps[side], changes[field] = maps[side].drop_results(range(added)), factor.producer.operands[0]
    lhs, rhs, acc = (map.used_dims for map in maps)
    unused = set(range(len(op.iterator_types))) - lhs - rhs
    summed = {loop for loop in lhs | rhs if op.iterator_types[loop] == "reduction"}
    if not changes:
        return rewriter.no_match("neither factor has broadcast dimensions that can be dropped")
    if unused & acc:
        return rewriter.no_match("only the accumulator would be left to index a parallel dimension")
    if not summed & lhs & rhs:
        return rewriter.no_match("the factors would share no reduction dimension")
    if isinstance(outer := op.parent, vector.Mask):  # the loops that go have one lane
        kept = vector.vector_of((dim for loop, dim in enumerate(op.loop_dims) if loop not in unused), i1)
        rewriter.update(outer, mask=shape_cast(rewriter.before(outer), outer.mask, kept))
    iterators = [kind for loop, kind in enumerate(op.iterator_types) if loop not in unused]
    rewriter.update(op, indexing_maps=[map.drop_dims(unused) for map in maps], iterator_types=iterators, **changes)
    return True


@REDUCTION_TO_CONTRACT.of(vector.Contract)
def absorb_transposes(op: vector.Contract, rewriter: Rewriter) -> bool:
    """A factor's map can transpose it: MLIR's `CombineContractABTranspose`.

    contract (transpose %a)[m, k], %b[k, n]    ->    contract %a[k, m], %b[k, n]
    """
    maps, changes = list(op.indexing_maps), {}
    for side, field in enumerate(_FACTORS):
        if isinstance(producer := op.operands[side].producer, vector.Transpose):
            maps[side], changes[field] = _permuted(maps[side], inverse(producer.permutation)), producer.source
    if not changes:
        return rewriter.no_match("neither factor is a transpose")
    rewriter.update(op, indexing_maps=maps, **changes)
    return True


@REDUCTION_TO_CONTRACT.of(vector.Transpose)
def absorb_result_transpose(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """Opposite transposes of the accumulator and the result cancel: MLIR's `CombineContractResultTranspose`.

    transpose (contract %a, %b, (transpose %acc)[m, n])    ->    contract %a, %b, %acc[n, m]
    """
    contract = op.source.producer
    if not isinstance(contract, vector.Contract) or not op.source.has_one_use:
        return rewriter.no_match("its source is not a contraction without other users")
    before = contract.acc.producer
    if not isinstance(before, vector.Transpose) or inverse(before.permutation) != list(op.permutation):
        return rewriter.no_match("the contraction's accumulator is not transposed the opposite way")
    maps = [*contract.indexing_maps[:2], _permuted(contract.indexing_maps[2], op.permutation)]
    rewriter.replace(op, rewriter.rebuild(contract, [op.type], acc=before.source, indexing_maps=maps))
    return True


@FOLD_EXTENSIONS.of(vector.Contract)
def absorb_extensions(op: vector.Contract, rewriter: Rewriter) -> bool:
    """A contraction extends its factors to the type of its accumulator by itself.

    contract (arith.extf %a), (arith.extf %b), %acc    ->    contract %a, %b, %acc
    """
    lhs, rhs = op.lhs.producer, op.rhs.producer
    if not isinstance(lhs, arith.ExtF | arith.ExtSI) or not isinstance(rhs, arith.ExtF | arith.ExtSI):
        return rewriter.no_match("a factor is neither an arith.extf nor an arith.extsi")
    if vector.lane_type(lhs.input.type) is not vector.lane_type(rhs.input.type):
        return rewriter.no_match("the factors are extended from different types")
    rewriter.update(op, lhs=lhs.input, rhs=rhs.input)
    return True
