"""Counts the floating-point operations of a call, by making it. So dynamic shapes and branches are no obstacle."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from payload_ir.dialects import llvm
from payload_ir.dialects.llvm import intr
from payload_ir.dialects.llvm.types import scalars_in
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Region
from payload_ir.ir.runtime import bulk_work
from payload_ir.ir.types import i64
from payload_ir.native.kernel import Kernel
from payload_ir.native.lowering import lower_function
from payload_ir.rewriting.rewriter import Rewriter

_COUNTER = "flops.counter"


class FlopCounter:
    """The function, compiled so that each block adds its operations to a counter."""

    def __init__(self, module: Operation, name: str) -> None:
        self._count = np.zeros((), np.int64)
        with bulk_work():
            lowered = lower_function(module, name, threads=1)
            _instrument(Rewriter(), lowered.module)
            self._kernel = Kernel(lowered, symbols={_COUNTER: self._count.ctypes.data})

    def count(self, arguments: Sequence[Any]) -> int:
        self._count[()] = 0
        self._kernel(*arguments)
        return int(self._count)


def _flops(op: Operation) -> int:
    """A fused multiply-add counts as two, and any other function as one."""
    if isinstance(op, intr.FloatReduction | intr.OrderedReduction):
        return scalars_in(op.vector.type)
    if isinstance(op, llvm.FloatBinary | intr.FloatFunction):
        return scalars_in(op.result.type) * (2 if isinstance(op, intr.FMA | intr.FMulAdd) else 1)
    return 0


def _instrument(rewriter: Rewriter, module: Operation) -> None:
    rewriter.at_end(module.regions[0].entry).insert(llvm.Global(sym_name=_COUNTER, type=i64, initializer=Region()))
    for block in (block for function in module.walk(llvm.Func) for block in function.body.blocks):
        if flops := sum(map(_flops, block.ops)):
            builder = rewriter.at_start(block)
            address = builder.value(llvm.AddressOf(global_name=_COUNTER, result_types=[llvm.PTR]))
            before = builder.value(llvm.Load(address=address, result_types=[i64]))
            more = builder.value(llvm.Constant(value=IntegerAttr(flops), result_types=[i64]))
            builder.insert(llvm.Store(value=builder.value(llvm.Add(lhs=before, rhs=more)), address=address))
