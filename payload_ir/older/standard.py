"""The std dialect, whose ops went to arith, math, cf, func and others, and later renamings among those."""

from __future__ import annotations

from itertools import pairwise

from payload_ir.ir.attributes import UNIT, SymbolRefAttr
from payload_ir.ir.types import AnyMemRefType, AnyTensorType
from payload_ir.older.attributes import integers_in
from payload_ir.schema import Op
from payload_ir.schema.kinds import DENSE_I32S
from payload_ir.syntax.custom import read_custom
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS, recast

_MOVED = {
    "arith": """constant addi subi muli addf subf mulf divf remf negf cmpi cmpf select trunci index_cast bitcast
        sitofp uitofp fptosi fptoui maxsi maxui minsi minui""",
    "math": "absf copysign",
    "cf": "br cond_br switch assert",
    "func": "call call_indirect return",
    "memref": "atomic_rmw generic_atomic_rmw atomic_yield",
    "tensor": "rank",
}
_RENAMED = {
    "divi_signed": "arith.divsi",
    "divi_unsigned": "arith.divui",
    "remi_signed": "arith.remsi",
    "remi_unsigned": "arith.remui",
    "ceildivi_signed": "arith.ceildivsi",
    "floordivi_signed": "arith.floordivsi",
    "and": "arith.andi",
    "or": "arith.ori",
    "xor": "arith.xori",
    "shift_left": "arith.shli",
    "shift_right_signed": "arith.shrsi",
    "shift_right_unsigned": "arith.shrui",
    "sexti": "arith.extsi",
    "zexti": "arith.extui",
    "fpext": "arith.extf",
    "fptrunc": "arith.truncf",
    "maxf": "arith.maximumf",
    "minf": "arith.minimumf",
    "ceilf": "math.ceil",
    "floorf": "math.floor",
    "fmaf": "math.fma",
    "splat": "vector.broadcast",
}

SPELLINGS.names |= {f"std.{op}": f"{dialect}.{op}" for dialect, ops in _MOVED.items() for op in ops.split()}
SPELLINGS.names |= {f"std.{op}": name for op, name in _RENAMED.items()}
SPELLINGS.names |= {
    "func": "func.func",
    "builtin.func": "func.func",
    "module": "builtin.module",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
    "arith.maxf": "arith.maximumf",
    "arith.minf": "arith.minimumf",
    "math.abs": "math.absf",
}
SPELLINGS.rename_attribute("type", "function_type", "func", "builtin.func")


@SPELLINGS.syntax("std.constant")
def _function_constant(kind: type[Op], reader: Reader) -> Op:
    return read_custom(reader.op_class("func.constant"), reader)


@SPELLINGS.upgrade("std.constant", "std.splat", "std.rank")
def _choose_dialect(op: Op, reader: Reader) -> Op | None:
    """These ops were split by what they work on."""
    if isinstance(op.attributes.get("value"), SymbolRefAttr):
        return recast(op, reader.op_class("func.constant"))
    if op.name == "vector.broadcast" and any(isinstance(result.type, AnyTensorType) for result in op.results):
        return recast(op, reader.op_class("tensor.splat"))
    if op.name == "tensor.rank" and any(isinstance(operand.type, AnyMemRefType) for operand in op.operands):
        return recast(op, reader.op_class("memref.rank"))
    return None


@SPELLINGS.upgrade("std.switch")
def _offsets_became_sizes(op: Op, reader: Reader) -> None:
    if "case_operand_segments" not in op.attributes:
        offsets = integers_in(op.attributes.pop("case_operand_offsets", UNIT)) or [0] * len(op.successors[1:])
        sizes = [end - start for start, end in pairwise([*offsets, *op.operand_sizes()[-1:]])]
        op.attributes["case_operand_segments"] = DENSE_I32S.encode(sizes)
