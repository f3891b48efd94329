"""The globals that hold tensor constants.

%t = arith.constant dense<1.0>    ->    memref.global "private" constant @__constant_4xf32 = dense<1.0>
                                        %t = memref.get_global @__constant_4xf32
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from payload_ir.dialects import arith, builtin, memref
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import symbol_name
from payload_ir.transforms.bufferization.options import Options

_Contents = tuple[MemRefType, Attribute | None]


class ConstantPool:
    """Equal constants share a global, whether it is new or the module had it."""

    def __init__(self, rewriter: Rewriter, options: Options) -> None:
        self._rewriter = rewriter
        self._alignment = options.buffer_alignment or None
        self._globals: dict[builtin.Module, dict[_Contents, str]] = {}
        self._taken: dict[builtin.Module, set[str | None]] = {}
        self._suffixes: dict[builtin.Module, Iterator[int]] = defaultdict(count)
        """As in mlir-opt, all the names of a module draw on one counter."""

    def global_for(self, module: builtin.Module, constant: arith.Constant, type: MemRefType) -> str:
        if module not in self._globals:
            self._survey(module)
        known, contents = self._globals[module], (type, constant.value)
        if contents not in known:
            known[contents] = self._fresh_name(module, f"__constant_{'x'.join(map(str, type.shape))}x{type.element}")
            new = memref.Global(
                sym_name=known[contents],
                sym_visibility="private",
                type=type,
                initial_value=constant.value,
                constant=True,
                alignment=self._alignment,
                location=constant.location,
            )
            self._rewriter.at_start(module.contents).insert(new)
        return known[contents]

    def _survey(self, module: builtin.Module) -> None:
        ops = module.contents.ops
        self._taken[module] = set(map(symbol_name, ops))
        self._globals[module] = {
            (op.type, op.initial_value): op.sym_name
            for op in reversed(ops)
            if isinstance(op, memref.Global) and op.constant and op.alignment == self._alignment
        }

    def _fresh_name(self, module: builtin.Module, stem: str) -> str:
        name = stem
        while name in self._taken[module]:
            name = f"{stem}_{next(self._suffixes[module])}"
        self._taken[module].add(name)
        return name
