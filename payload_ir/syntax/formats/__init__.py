"""Declarative assembly formats, in MLIR's notation. Each compiles on first use."""

from payload_ir.syntax.formats.compiler import format_of
from payload_ir.syntax.formats.directives import Directive

__all__ = ["Directive", "format_of"]
