"""An op's custom syntax: a declarative format, or code where no format can express it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from payload_ir.ir.terms import adopt_older_method_names
from payload_ir.schema.op import Op
from payload_ir.syntax.formats import format_of

if TYPE_CHECKING:
    from payload_ir.syntax.printer import Printer
    from payload_ir.syntax.reader import Reader


class CustomSyntax(Op):
    """Reads and prints what follows the op's name. An op that also has a format can reach it through `super()`.

    What `read` gives may depend on the text and on the types of operands, but on nothing else: see `line_cache`.
    """

    def __init_subclass__(cls, **declaration: Any) -> None:
        super().__init_subclass__(**declaration)
        adopt_older_method_names(cls, spell="print")

    @classmethod
    def read(cls, reader: Reader) -> Self:
        op = format_of(cls).read(reader)
        assert isinstance(op, cls)
        return op

    def print(self, printer: Printer) -> str:
        """Includes the leading space."""
        return format_of(type(self)).print(self, printer)

    @property
    def needs_generic_form(self) -> bool:
        """Whether MLIR could not read this op back from its custom form."""
        return False


def has_custom_syntax(kind: type[Op]) -> bool:
    return kind.syntax is not None or issubclass(kind, CustomSyntax)


def can_print_custom(op: Op) -> bool:
    return not op.needs_generic_form if isinstance(op, CustomSyntax) else op.syntax is not None


def read_custom(kind: type[Op], reader: Reader) -> Op:
    return kind.read(reader) if issubclass(kind, CustomSyntax) else format_of(kind).read(reader)


def print_custom(op: Op, printer: Printer) -> str:
    return op.print(printer) if isinstance(op, CustomSyntax) else format_of(type(op)).print(op, printer)
