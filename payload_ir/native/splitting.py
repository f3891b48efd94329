"""Splits up long functions, such as whole networks, on which LLVM's time grows far faster than their length.

    linalg.matmul ins(%a, %b) outs(%c)    ->    call @layer(%a, %b, %c)
    linalg.matmul ins(%d, %e) outs(%f)          call @layer(%d, %e, %f)

Equal ops share one function, which is lowered and compiled once.
"""

from __future__ import annotations

from payload_ir.dialects import arith, func, linalg
from payload_ir.dialects.builtin import Module
from payload_ir.ir.cloning import ValueMap, clone
from payload_ir.ir.graph import Block, Operation, Region, Value, types_of
from payload_ir.ir.types import FunctionType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.building.motion import captured_uses

MOST_OPS_LEFT_TOGETHER = 64
"""Ops that stay together are better optimized, since LLVM sees which of their buffers are apart."""


def split_long_functions(rewriter: Rewriter, module: Module) -> None:
    """Turns the linalg ops of long functions on buffers into calls. Ops inside loops stay where they are."""
    symbols, names = Symbols(), dict[str, str]()
    for function in module.walk(func.Func):
        ops = [op for block in function.body.blocks for op in block.ops if isinstance(op, linalg.Structured)]
        for op in ops if len(ops) > MOST_OPS_LEFT_TOGETHER else ():
            layer, passed = _as_function(op)
            if (text := str(layer)) not in names:
                names[text] = symbols.fresh_name(module, f"layer.{len(names)}")
                rewriter.update(rewriter.at_end(module.contents).insert(layer), sym_name=names[text])
            rewriter.replace(op, func.Call(callee=names[text], arguments=passed, result_types=[]))


def _as_function(op: Operation) -> tuple[func.Func, list[Value]]:
    """A function that holds a copy of the op, and what to pass it."""
    captured = list(dict.fromkeys(use.value for use in captured_uses(op)))
    constants = [value.producer for value in captured if isinstance(value.producer, arith.Constant)]
    passed = [value for value in captured if value.producer not in constants]
    entry = Block(types_of(passed))
    values: ValueMap = dict(zip(passed, entry.arguments, strict=True))
    for member in (*constants, op):
        entry.append(clone(member, values))
    entry.append(func.Return())
    type = FunctionType(types_of(passed), ())
    layer = func.Func(
        sym_name="layer", sym_visibility="private", function_type=type, no_inline=True, body=Region(entry)
    )
    return layer, passed
