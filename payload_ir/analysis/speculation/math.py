"""When an integer power cannot divide by zero."""

from __future__ import annotations

from payload_ir.analysis.speculation.requirements import IS_VALID
from payload_ir.dialects import math
from payload_ir.dialects.arith.arithmetic import uniform_constant


@IS_VALID.of(math.IPowI)
def _power(op: math.IPowI) -> bool:
    base, exponent = map(uniform_constant, op.operands)
    return (base is not None and base.value != 0) or (exponent is not None and exponent.value >= 0)
