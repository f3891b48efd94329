"""MLIR text, read and printed, and what it takes to give an op a syntax that no format can express."""

from typing import TYPE_CHECKING

from payload_ir.lazy import lazy_imports

if TYPE_CHECKING:
    from payload_ir.syntax.custom import CustomSyntax
    from payload_ir.syntax.formats import Directive
    from payload_ir.syntax.printer import Printer
    from payload_ir.syntax.reader import Reader
else:
    __getattr__ = lazy_imports(__name__)

__all__ = ["CustomSyntax", "Directive", "Printer", "Reader"]
