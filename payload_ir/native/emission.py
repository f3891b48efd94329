"""A whole module as a file for other tools: LLVM IR, assembly or an object, optimized for this CPU.

LLVM sees weights only as declarations. They join the output behind its back, as bytes.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from payload_ir.dialects import func, llvm, memref, ml_program
from payload_ir.ir.attributes import quote
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.runtime import bulk_work
from payload_ir.native.backend import assembly, object_code, optimized_ir, refuse_scalable_vectors, require_llvm
from payload_ir.native.preparation import bring_to_buffers, extract
from payload_ir.native.runtime.symbols import definitions_for
from payload_ir.native.splitting import split_long_functions
from payload_ir.native.translation.modules import translate
from payload_ir.native.translation.terms import global_name
from payload_ir.native.translation.weights import Weights
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.conversion.pipeline import lower_to_llvm

Format = Literal["llvm-ir", "asm", "object"]

_BYTES_PER_LINE = 4096


def emit(module: Operation, format: Format) -> bytes:
    """The functions have the calling convention that MLIR gives them, and run on one thread."""
    require_llvm()
    with bulk_work():
        copy, rewriter = extract(_definitions(module)), Rewriter()
        bring_to_buffers(rewriter, copy, [function for function in copy.walk(func.Func) if function.is_public])
        split_long_functions(rewriter, copy)
        lower_to_llvm(rewriter, copy)
        text, weights = translate(copy)
    refuse_scalable_vectors(copy, text)
    runtime = definitions_for(copy)
    if format == "llvm-ir":
        return _with_weights(optimized_ir(text, *runtime), weights)
    if format == "asm":
        return assembly(text, *runtime).encode() + b"".join(map(_as_assembly, weights))
    with TemporaryDirectory() as folder:
        included = (_included(each, Path(folder, str(number))) for number, each in enumerate(weights))
        return object_code("".join([*included, text]), *runtime)


def _definitions(root: Operation) -> Sequence[Operation]:
    """The functions and globals of the payload, which must all be in one module."""
    found = [
        op
        for op in root.walk()
        if isinstance(op, func.Func | llvm.Func | memref.Global | ml_program.Global | llvm.Global)
    ]
    if not found:
        raise DiagnosticError("there is no function to compile", root.location)
    if stray := next((op for op in found if op.parent is not found[0].parent), None):
        raise DiagnosticError("only one module can be compiled at a time, and this is in another", stray.location)
    return found


def _escaped(weights: Weights, spelling: bytes) -> bytes:
    table = np.array([spelling % byte for byte in range(256)])
    return table[weights.data].tobytes()


def _with_weights(text: str, weights: Sequence[Weights]) -> bytes:
    """Replaces the declaration of each of the weights by a definition."""
    names = {spelling for each in weights for spelling in (global_name(each.name), f"@{each.name}")}
    parts = [line.encode() for line in text.splitlines(keepends=True) if line.partition(" = ")[0] not in names]
    for each in weights:
        kind = "private " * (not each.is_exported) + each.kind
        head = f'{global_name(each.name)} = {kind} [{each.data.size} x i8] c"'
        parts += [head.encode(), _escaped(each, b"\\%02X"), f'", align {each.alignment}\n'.encode()]
    return b"".join(parts)


def _directives(weights: Weights) -> list[str]:
    """The lines of assembly that come before the bytes."""
    name = quote(weights.name)
    return [
        ".pushsection .rodata" if weights.is_constant else ".pushsection .data",
        *[f".globl {name}"] * weights.is_exported,
        f".size {name}, {weights.data.size}",
        f".balign {weights.alignment}",
        f"{name}:",
    ]


def _as_assembly(weights: Weights) -> bytes:
    text, width = _escaped(weights, b"\\%03o"), 4 * _BYTES_PER_LINE
    rows = (b'.ascii "%b"' % text[start : start + width] for start in range(0, len(text), width))
    return b"\n".join([*map(str.encode, _directives(weights)), *rows, b".popsection\n"])


def _included(weights: Weights, path: Path) -> str:
    """LLVM's assembler reads the bytes from a file."""
    path.write_bytes(weights.data.data)
    lines = [*_directives(weights), f'.incbin "{path}"', ".popsection"]
    return "".join(f"module asm {quote(line)}\n" for line in lines)
