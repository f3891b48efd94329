"""Takes one function, from whatever stage it is at, to the llvm dialect."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.dialects import affine, func, llvm
from payload_ir.dialects.builtin import Module
from payload_ir.ir.graph import Operation
from payload_ir.native.calling.signatures import Interface
from payload_ir.native.preparation import (
    avoid_runtime_names,
    bring_to_buffers,
    extract,
    find_definition,
    refuse_returned_stack_buffers,
)
from payload_ir.native.splitting import split_long_functions
from payload_ir.native.threads.outlining import outline_parallel_loops
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.conversion.affine_to_standard import lower_affine
from payload_ir.transforms.conversion.pipeline import lower_to_llvm


class Lowered(NamedTuple):
    """A function and what it needs, in a module of their own in the llvm dialect."""

    name: str
    """As it was written."""
    module: Module
    function: llvm.Func
    interface: Interface | None
    """None if the function came lowered."""
    parallel_loops: Sequence[str]
    threads: int


def lower_function(root: Operation, name: str, threads: int | None, free_buffers: bool = True) -> Lowered:
    if threads is None:
        threads = len(os.sched_getaffinity(0))
    if not isinstance(threads, int) or threads < 1:
        raise ValueError(f"threads must be a whole number of at least 1, but is {threads!r}")
    original = find_definition(root, name)
    module, rewriter, interface = extract([original]), Rewriter(), None
    function = Symbols().members(module)[original.sym_name]
    assert isinstance(function, func.Func | llvm.Func)
    avoid_runtime_names(rewriter, module)
    symbol = function.sym_name
    bring_to_buffers(rewriter, module, [function], free=free_buffers)
    if isinstance(original, func.Func):
        assert isinstance(function, func.Func)
        refuse_returned_stack_buffers(function)
        interface = Interface.of(original, function)
        rewriter.update(function, sym_visibility=None)
    split_long_functions(rewriter, module)
    if threads > 1 and module.walk(affine.Parallel):
        lower_affine.function(rewriter, module)
    loops = outline_parallel_loops(rewriter, module) if threads > 1 else []
    lower_to_llvm(rewriter, module)
    function = Symbols().members(module)[symbol]
    assert isinstance(function, llvm.Func)
    return Lowered(original.sym_name, module, function, interface, loops, threads)
