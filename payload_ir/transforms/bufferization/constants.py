"""The globals that hold tensor constants.

%t = arith.constant dense<1.0>    ->    memref.global "private" constant @__constant_4xf32 = dense<1.0>
                                        %t = memref.get_global @__constant_4xf32
"""

from __future__ import annotations

from payload_ir.dialects import arith, builtin, memref
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.analyses import CachedAnalysis, CachedSymbols, edited_ops
from payload_ir.rewriting.events import ArgumentsChanged, BlockMoved, Edit, OpInserted, TypeChanged
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.bufferization.options import Options

_Contents = tuple[MemRefType, Attribute | None, int | None]
"""The type, value and alignment of a global."""


class ConstantPool:
    """Equal constants share a global, whether it is new or the module had it."""

    def __init__(self, rewriter: Rewriter, options: Options) -> None:
        self._rewriter = rewriter
        self._alignment = options.buffer_alignment or None
        self._next_suffix: dict[builtin.Module, int] = {}
        """As in mlir-opt, all the names of a module draw on one counter."""

    def global_for(self, module: builtin.Module, constant: arith.Constant, type: MemRefType) -> str:
        if known := self._rewriter.analyses[_ConstantGlobals].of(module).get((type, constant.value, self._alignment)):
            return known
        new = memref.Global(
            sym_name=self._fresh_name(module, f"__constant_{'x'.join(map(str, type.shape))}x{type.element}"),
            sym_visibility="private",
            type=type,
            initial_value=constant.value,
            constant=True,
            alignment=self._alignment,
            location=constant.location,
        )
        return self._rewriter.at_start(module.contents).insert(new).sym_name

    def _fresh_name(self, module: builtin.Module, stem: str) -> str:
        symbols = self._rewriter.analyses[CachedSymbols]
        if stem not in symbols.members(module):
            return stem
        suffix = symbols.free_suffix(module, stem, least=self._next_suffix.get(module, 0))
        self._next_suffix[module] = suffix + 1
        return f"{stem}_{suffix}"


class _ConstantGlobals(CachedAnalysis):
    """The name of the first constant global of a module with each contents."""

    def __init__(self) -> None:
        self._names: dict[Operation | None, dict[_Contents, str]] = {}

    def of(self, module: builtin.Module) -> dict[_Contents, str]:
        if module not in self._names:
            self._names[module] = {}
            for op in reversed(module.contents.ops):
                self._put_first(op)
        return self._names[module]

    def _put_first(self, op: Operation) -> None:
        if isinstance(op, memref.Global) and op.constant and op.parent in self._names:
            self._names[op.parent][op.type, op.initial_value, op.alignment] = op.sym_name

    def follow(self, edit: Edit) -> None:
        if isinstance(edit, OpInserted) and edit.op.previous is None:
            self._put_first(edit.op)
        elif isinstance(edit, BlockMoved):
            for op in edited_ops(edit):
                self._names.pop(op, None)
        elif not isinstance(edit, (TypeChanged, ArgumentsChanged)) and isinstance(edit.op, memref.Global):
            self._names.clear()
