"""Vectorizing a structured op by running its body once, on vectors that span all its loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.linalg.loop_roles import is_contraction
from payload_ir.analysis.linalg.reductions import combiner_of
from payload_ir.dialects import affine, arith, linalg, tensor, vector
from payload_ir.dialects.arith.reductions import combining_kind
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import MemRefType, TensorType, element_type
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import ConstantLike, Elementwise
from payload_ir.schema.traits import has_no_effects, is_pure
from payload_ir.transforms.building.affine_expansion import expand_map
from payload_ir.transforms.building.arith import number_constant
from payload_ir.transforms.building.vector import insert_masked
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.extracts import vectorize_extract
from payload_ir.transforms.vectorization.options import Options, check_lane_type
from payload_ir.transforms.vectorization.space import Space, loops_in


class _Reduction(NamedTuple):
    kind: str
    term: Value
    accumulator: Value
    loops: Sequence[int]


def vectorize_structured(builder: Builder, op: linalg.Structured, options: Options) -> Sequence[Value]:
    """Reads each operand, runs the body on vectors, and writes the inits: MLIR's `vectorizeAsLinalgGeneric`.

    linalg.generic ins(%a[i, k]) outs(%c[i]) {    ->    %x = vector.transfer_read %a : vector<4x8xf32>
      yield addf(%out, exp(%in))                        %y = vector.transfer_read %c : vector<4xf32>
    }                                                   %z = vector.multi_reduction <add>, (exp %x), %y [1]
                                                        vector.transfer_write %z, %c
    """
    _check_operands(op)
    _check_scalable(op, options)
    for member in op.body.ops[:-1]:
        _check_member(op, member, options)
    reductions = _find_reductions(op)
    space = Space(builder, op, options)
    if space.needs_mask(space.loops):
        _check_maskable(op)
    if options.named_contraction and _is_plain_contraction(op):
        return _as_contraction(space)
    rewriter = builder.rewriter
    for apply in op.walk(affine.Apply):
        rewriter.replace(apply, expand_map(rewriter.before(apply), apply.map, apply.inputs))
    return _Body(space, reductions).run()


def _check_operands(op: linalg.Structured) -> None:
    for position, map in enumerate(op.indexing_maps):
        check_lane_type(op, op.body.arguments[position].type)
        if not map.is_projected_permutation_with_zeros:
            raise Refusal(
                f"the indexing map of operand #{position}, {map.print_bare()}, is not a projected permutation",
                op.location,
            )


def _check_scalable(op: linalg.Structured, options: Options) -> None:
    """Allows only the scalable shapes that MLIR can lower: one dimension, or two adjacent parallel ones."""
    sizes = options.sizes
    scalable = [loop for loop, dim in enumerate(sizes) if dim.scalable]
    if not scalable or len(sizes) != op.num_loops:
        return
    last = scalable[-1]
    if scalable not in ([last], [last - 1, last]):
        raise Refusal("only one dimension, or two adjacent ones, can be scalable", op.location)
    if set(scalable).intersection(op.reduction_dims):
        if scalable != [op.num_loops - 1] or isinstance(op, linalg.Matmul):
            raise Refusal(
                "a scalable reduction must be the last loop and the only scalable one, and no matmul's", op.location
            )
    elif any(sizes[loop].size != 1 for loop in op.parallel_dims if loop > last):
        raise Refusal(f"the parallel dimensions after the scalable dimension {last} must have size 1", op.location)


def _check_member(op: linalg.Structured, member: Operation, options: Options) -> None:
    if isinstance(member, tensor.Extract):
        if len(member.indices) != 1 and not options.nd_extract:
            raise Refusal(
                f"its body extracts from a tensor of rank {len(member.indices)}: set vectorize_nd_extract", op.location
            ).note("the extraction", member.location)
    elif not isinstance(member, Elementwise | ConstantLike | linalg.Index | affine.Apply):
        raise Refusal(f"'{member.name}' in its body has no vector form", op.location).note("the op", member.location)
    else:
        for operand in member.operands:
            check_lane_type(op, operand.type)
    for result in member.results:
        check_lane_type(op, result.type)


def _check_maskable(op: linalg.Structured) -> None:
    """An elementwise op also runs on the lanes that are masked off. Only a division is made safe there."""
    for member in op.body.ops[:-1]:
        if isinstance(member, Elementwise) and not isinstance(member, arith.Division) and not is_pure(member):
            raise Refusal(
                f"'{member.name}' in its body is not pure, and would also run on the lanes that are masked off",
                op.location,
            ).note("the op", member.location)


def _find_reductions(op: linalg.Structured) -> dict[Operation, _Reduction]:
    """Finds the combiner of each init that several iterations write. Without one, they could not run at once."""
    found = {}
    for number, (map, accumulator) in enumerate(zip(op.init_maps, op.init_arguments, strict=True)):
        if not (loops := [loop for loop in range(op.num_loops) if loop not in map.dim_positions]):
            continue
        combiner = combiner_of(op, number)
        if combiner is None or (kind := combining_kind(combiner)) is None:
            raise Refusal(
                f"init #{number} is shared along dimension {loops[0]}, so the body must only accumulate into it, "
                "by one add, mul, min, max or bitwise op",
                op.location,
            )
        found[combiner] = _Reduction(kind, combiner.operands[combiner.operands[0] is accumulator], accumulator, loops)
    return found


class _Body:
    """Vectorizes a body op by op. Each value becomes a scalar, a vector along the last loop, or one along all loops."""

    def __init__(self, space: Space, reductions: dict[Operation, _Reduction]) -> None:
        self._space = space
        self._builder = space.builder
        self._reductions = reductions
        self._lanes: dict[Value, Value] = {}

    def run(self) -> list[Value]:
        space, op = self._space, self._space.op
        for position, (argument, operand) in enumerate(zip(op.body.arguments, op.operands, strict=True)):
            loops = sorted(loops_in(op.indexing_maps[position])) if position in op.init_positions else space.loops
            is_scalar = not isinstance(operand.type, TensorType | MemRefType)
            self._lanes[argument] = operand if is_scalar else space.read(position, loops)
        for member in op.body.ops[:-1]:
            self._lanes.update(zip(member.results, self._vectorize(member), strict=True))
        stores = zip(op.init_positions, op.yielded, strict=True)
        return [result for position, value in stores for result in space.write(position, self._get(value))]

    def _get(self, value: Value) -> Value:
        return self._lanes.get(value, value)

    def _vectorize(self, member: Operation) -> Sequence[Value]:
        if member in self._reductions:
            return self._reduce(self._reductions[member])
        if isinstance(member, linalg.Index):
            return [self._space.counter(member.dim)]
        if isinstance(member, tensor.Extract):
            return [vectorize_extract(self._space, member, [self._get(index) for index in member.indices])]
        return self._elementwise(member)

    def _reduce(self, reduction: _Reduction) -> Sequence[Value]:
        op = vector.MultiReduction(
            kind=reduction.kind,
            source=self._space.spread(self._get(reduction.term)),
            acc=self._get(reduction.accumulator),
            reduction_dims=reduction.loops,
        )
        return insert_masked(self._builder, op, self._space.mask(self._space.loops)).results

    def _elementwise(self, member: Operation) -> Sequence[Value]:
        space, operands = self._space, [self._get(operand) for operand in member.operands]
        if isinstance(member, arith.Division) and not member.is_speculatable and (mask := space.mask(space.loops)):
            # A lane that is masked off may hold any value, and dividing by that could trap.
            divisor = space.spread(operands[1])
            one = number_constant(self._builder, 1, divisor.type)
            operands[1] = self._builder.value(arith.Select(condition=mask, true_value=divisor, false_value=one))
        rank = max((len(vector.dims_of(operand.type)) for operand in operands), default=0)
        if not has_no_effects(member):  # it must run once for each iteration, even on operands that do not vary
            rank = len(space.loops)
        loops = space.loops[len(space.loops) - rank :]
        operands = [space.spread(operand, loops) if rank else operand for operand in operands]
        types = [vector.vector_or_scalar(space.dims_along(loops), result.type) for result in member.results]
        return self._builder.insert(member.like(operands=operands, result_types=types)).results


def _is_plain_contraction(op: linalg.Structured) -> bool:
    """Whether `vector.contract` computes the same: it can only sign-extend, and both factors alike."""
    if isinstance(op, linalg.Generic) or not is_contraction(op):
        return False
    (lhs, rhs), allowed = (
        op.input_arguments,
        arith.AddI | arith.AddF | arith.MulI | arith.MulF | arith.ExtF | arith.ExtSI,
    )
    followed = op.input_maps[0].used_dims | op.input_maps[1].used_dims
    spans_loops = len(followed) == op.num_loops and all(map.results for map in op.input_maps)
    return spans_loops and lhs.type is rhs.type and all(isinstance(member, allowed) for member in op.body.ops[:-1])


def _as_contraction(space: Space) -> Sequence[Value]:
    """linalg.matmul ins(%a, %b) outs(%c)    ->    transfer_write (vector.contract of the three reads), %c"""
    op, builder = space.op, space.builder
    lhs, rhs, acc = (
        windows.read_all(
            builder,
            operand,
            space.dims_along(loops_in(map)),
            number_constant(builder, 0, element_type(operand.type)),
            masked=True,
        )
        for operand, map in zip(op.operands, op.indexing_maps, strict=True)
    )
    if not op.init_maps[0].results:
        acc = builder.value(vector.Extract.of(acc))
    contract = vector.Contract(
        lhs=lhs, rhs=rhs, acc=acc, indexing_maps=op.indexing_maps, iterator_types=op.iterator_types
    )
    total = insert_masked(builder, contract, space.mask(space.loops)).results[0]
    return windows.write_all(builder, space.spread(total, loops_in(op.init_maps[0])), op.inits[0], masked=True)
