"""Simplifications of the func dialect."""

from __future__ import annotations

from payload_ir.dialects import func
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.tables import PATTERNS


@PATTERNS.of(func.CallIndirect)
def _call_known_function(op: func.CallIndirect, rewriter: Rewriter) -> bool:
    if not isinstance(constant := op.callee.producer, func.Constant):
        return rewriter.no_match("the callee is not a constant")
    call = func.Call(
        callee=constant.value,
        arguments=op.arguments,
        arg_attrs=op.arg_attrs,
        res_attrs=op.res_attrs,
        result_types=op.result_types,
    )
    rewriter.replace(op, call)
    return True
