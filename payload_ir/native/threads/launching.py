"""Puts a launcher in the place of each outlined loop. It hands the pool of threads a task that runs a range."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import llvm
from payload_ir.dialects.builtin import Module
from payload_ir.ir.graph import Value, types_of
from payload_ir.native.translation.terms import global_name, type_text
from payload_ir.rewriting.rewriter import Rewriter


def launch_on_threads(rewriter: Rewriter, module: Module, names: Sequence[str], threads: int) -> str:
    """Redirects the calls of the outlined functions, and gives the LLVM IR of their launchers."""
    launchers = {}
    for call in module.walk(llvm.Call) if names else ():
        if call.callee and call.callee in names:
            launchers[call.callee] = _launcher_text(call.callee, call.passed[2:], threads)
            rewriter.update(call, callee=f"{call.callee}.launch")
    return "".join(["declare void @runtime.parallel_for(ptr, ptr, i64, i64)\n", *launchers.values()])


def _launcher_text(name: str, captured: Sequence[Value], threads: int) -> str:
    context = type_text(llvm.StructType(types_of(captured)))
    types = [type_text(value.type) for value in captured]
    parameters = "".join(f", {type} %value{at}" for at, type in enumerate(types))
    places = [f"  %place{at} = getelementptr {context}, ptr %context, i32 0, i32 {at}\n" for at in range(len(types))]
    stores = [f"  store {type} %value{at}, ptr %place{at}\n" for at, type in enumerate(types)]
    loads = [f"  %value{at} = load {type}, ptr %place{at}\n" for at, type in enumerate(types)]
    task = global_name(f"{name}.task")
    return f"""\
define private void {global_name(f"{name}.launch")}(i64 %zero, i64 %count{parameters}) {{
  %context = alloca {context}
{"".join(places + stores)}\
  call void @runtime.parallel_for(ptr {task}, ptr %context, i64 %count, i64 {threads})
  ret void
}}
define private void {task}(ptr %context, i64 %first, i64 %end) {{
{"".join(places + loads)}\
  call void {global_name(name)}(i64 %first, i64 %end{parameters})
  ret void
}}
"""
