"""Multiply-adds, and reductions of one row."""

from __future__ import annotations

from payload_ir.dialects import arith, llvm, vector
from payload_ir.dialects.arith.reductions import ReductionKind, reduction_kind_named
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Value
from payload_ir.schema import Op
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMBuilder, check_floats, replace_one_to_one

_ORDERED: dict[type[Op], type[llvm.intr.OrderedReduction]] = {
    arith.AddF: llvm.intr.ReduceFAdd,
    arith.MulF: llvm.intr.ReduceFMul,
}

_UNORDERED: dict[type[Op], tuple[type[llvm.intr.Reduction], type[Op]]] = {
    arith.AddI: (llvm.intr.ReduceAdd, llvm.Add),
    arith.MulI: (llvm.intr.ReduceMul, llvm.Mul),
    arith.AndI: (llvm.intr.ReduceAnd, llvm.And),
    arith.OrI: (llvm.intr.ReduceOr, llvm.Or),
    arith.XOrI: (llvm.intr.ReduceXOr, llvm.XOr),
    arith.MaxSI: (llvm.intr.ReduceSMax, llvm.intr.SMax),
    arith.MinSI: (llvm.intr.ReduceSMin, llvm.intr.SMin),
    arith.MaxUI: (llvm.intr.ReduceUMax, llvm.intr.UMax),
    arith.MinUI: (llvm.intr.ReduceUMin, llvm.intr.UMin),
    arith.MaximumF: (llvm.intr.ReduceFMaximum, llvm.intr.Maximum),
    arith.MinimumF: (llvm.intr.ReduceFMinimum, llvm.intr.Minimum),
    arith.MaxNumF: (llvm.intr.ReduceFMax, llvm.intr.MaxNum),
    arith.MinNumF: (llvm.intr.ReduceFMin, llvm.intr.MinNum),
}
"""What reduces the lanes, and what combines that with the accumulator."""


@TO_LLVM.of(vector.FMA)
def _fma(op: vector.FMA, builder: LLVMBuilder) -> bool:
    return replace_one_to_one(builder, llvm.intr.FMulAdd)


@TO_LLVM.of(vector.Reduction)
def _reduction(op: vector.Reduction, builder: LLVMBuilder) -> bool:
    if isinstance(op.parent, vector.Mask):
        return builder.no_match("it is converted together with its mask")
    return builder.replace([_reduce(builder, op, builder.converted(op.source))])


@TO_LLVM.of(vector.Mask)
def _masked_reduction(op: vector.Mask, builder: LLVMBuilder) -> bool:
    """The lanes that are off take the neutral element."""
    if not isinstance(reduction := op.masked, vector.Reduction):
        return builder.no_match("the op inside has to be lowered first")
    lanes = builder.converted(reduction.source)
    neutral = -0.0 if _kind(reduction).op is arith.AddF else _starting_number(builder, reduction)
    lanes = builder.select(builder.converted(op.mask), lanes, builder.number(neutral, lanes.type))
    return builder.replace([_reduce(builder, reduction, lanes)])


def _kind(op: vector.Reduction) -> ReductionKind:
    kind = reduction_kind_named(op.kind, op.result.type)
    assert kind is not None
    return kind


def _starting_number(builder: LLVMBuilder, op: vector.Reduction) -> float:
    check_floats(op)
    type = builder.converted_type(op.result.type)
    assert isinstance(type, NumberType)
    neutral = _kind(op).neutral(type, op.fastmath.flags)
    assert neutral is not None
    return neutral


def _reduce(builder: LLVMBuilder, op: vector.Reduction, lanes: Value) -> Value:
    check_floats(op)
    combiner, flags, acc = _kind(op).op, op.fastmath.flags, op.acc and builder.converted(op.acc)
    if combiner in _ORDERED:
        if builder.types.options.reassociate_fp_reductions:
            flags |= {"reassoc"}
        start = acc or builder.number(_starting_number(builder, op), builder.converted_type(op.result.type))
        return builder.value(_ORDERED[combiner](start=start, vector=lanes, fastmath=llvm.FastMath(flags)))
    reduce, combine = _UNORDERED[combiner]
    if issubclass(reduce, llvm.intr.FloatReduction):
        total = builder.value(reduce(vector=lanes, fastmath=llvm.FastMath(flags)))
    else:
        total = builder.value(reduce(vector=lanes))
    if acc is None:
        return total
    return builder.value(combine.create((acc, total), (total.type,), dict(combine.definition.stored_defaults)))
