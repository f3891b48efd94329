"""The table of patterns to the llvm dialect, and how a pass applies a part of it."""

from __future__ import annotations

from collections.abc import Collection
from importlib.util import find_spec

from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.conversion import Conversion, ConversionPattern, ConversionPatterns, ConversionTarget
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.registry import active_registry
from payload_ir.transforms.conversion.llvm_common.builder import LLVMBuilder
from payload_ir.transforms.conversion.llvm_common.types import LLVMOptions, LLVMTypeConverter

_PACKAGE = "payload_ir.transforms.conversion.to_llvm"


class LLVMPatterns(ConversionPatterns):
    """Patterns that take an `LLVMBuilder`, and so need an `LLVMTypeConverter`."""

    builder = LLVMBuilder

    def of_dialects(self, *dialects: str) -> LLVMPatterns:
        """Only the patterns for the ops of these dialects."""
        return _Selection(self, dialects)

    def lacks(self, dialect: str) -> str | None:
        """Why there are no patterns for a dialect, if there are none."""
        if dialect.isidentifier() and find_spec(f"{_PACKAGE}.{dialect}"):
            return None
        registry = active_registry()
        kinds = [registry.find("op", name) for name in registry.names("op") if name.startswith(f"{dialect}.")]
        if not kinds:
            return f"unknown dialect or dialect not loaded: {dialect}"
        if not any(self.all(kind.create()) for kind in kinds if kind):
            return f"dialect does not implement ConvertToLLVMPatternInterface or extension was not loaded: {dialect}"
        return None


class _Selection(LLVMPatterns):
    def __init__(self, patterns: LLVMPatterns, dialects: Collection[str]) -> None:
        super().__init__()
        self._patterns, self._dialects = patterns, dialects

    def all(self, op: Operation) -> list[ConversionPattern]:
        return self._patterns.all(op) if op.dialect in self._dialects else []


TO_LLVM = LLVMPatterns(_PACKAGE)
"""`(op, LLVMBuilder) -> bool`. A pattern may make ops of other dialects, where the same conversion lowers those."""


def convert_to_llvm(
    rewriter: Rewriter, root: Operation, patterns: LLVMPatterns, options: LLVMOptions | None = None
) -> None:
    """Converts the ops that the patterns can, and leaves the rest, with unrealized casts between the two."""
    check_root(root, patterns)
    target = ConversionTarget().legal("llvm", "builtin")
    Conversion(target, fold=True).add(patterns, LLVMTypeConverter(options)).apply(rewriter, root)


def check_root(root: Operation, patterns: LLVMPatterns) -> None:
    """A pass may not replace the op that it runs on, and a function's callers must change with it."""
    if patterns.all(root):
        raise Refusal(f"the pass would replace '{root.name}' itself: run it on the module", root.location)
