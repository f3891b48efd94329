"""Prints ops as mlir-opt does, and offers the pieces from which an op prints its custom syntax."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypedDict, Unpack

from payload_ir.ir.attributes import print_entries, quote
from payload_ir.ir.equivalence import outline
from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, UnregisteredOp, Value, types_of
from payload_ir.ir.runtime import in_bulk
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import FunctionType, print_result_types
from payload_ir.schema.definition import SEGMENTS
from payload_ir.schema.op import Op
from payload_ir.schema.traits import ImplicitTerminator, IsolatedFromAbove
from payload_ir.syntax.custom import CustomSyntax, can_print_custom, print_custom
from payload_ir.syntax.line_cache import MAX_CACHED_LINES, operand_placeholders, template_of
from payload_ir.syntax.naming import Names, ValueNames
from payload_ir.syntax.term_printer import NO_ELISION, Elision, TermPrinter

_NEVER_CACHED = (CustomSyntax, UnregisteredOp)


class PrintOptions(TypedDict, total=False):
    generic: bool
    local_scope: bool
    debuginfo: bool
    skip_regions: bool
    elision: Elision
    as_file: bool


def print_op(op: Operation, **options: Unpack[PrintOptions]) -> str:
    """A whole file for an op without a parent or with `as_file`; else the op alone, named as in its function."""
    return "".join(print_in_pieces(op, **options))


def print_in_pieces(
    op: Operation,
    *,
    generic: bool = False,
    local_scope: bool = False,
    debuginfo: bool = False,
    skip_regions: bool = False,
    elision: Elision = NO_ELISION,
    as_file: bool = False,
) -> Iterator[str]:
    """The IR is printed at once, but the digits of large constants only as their pieces are taken."""
    scope = op
    while scope.parent is not None and not isinstance(scope, IsolatedFromAbove):
        scope = scope.parent
    is_file = (as_file or op.block is None) and not local_scope

    def print_all() -> tuple[Printer, str]:
        printer = Printer(
            scope, generic=generic, use_aliases=is_file, debuginfo=debuginfo, skip_regions=skip_regions, elision=elision
        )
        printer.term.defer_digits = True
        return printer, printer.operation(op)

    printer, text = in_bulk(print_all)
    if is_file:
        footer = printer.term.footer(getattr(op.parent or op, "resources", {}))
        text = printer.term.resolve(f"{printer.term.header()}{text}\n{footer}")
    return printer.term.with_digits(text)


class Printer:
    """Every method returns text. Call them in the order of the output, since aliases are numbered by first use."""

    def __init__(
        self,
        scope: Operation,
        *,
        generic: bool = False,
        use_aliases: bool = False,
        debuginfo: bool = False,
        skip_regions: bool = False,
        elision: Elision = NO_ELISION,
    ) -> None:
        self.term = TermPrinter(use_aliases, elision)
        """Prints a type or an attribute."""
        self.names = Names(scope, generic)
        self.indent = ""
        self._generic = generic
        self._debuginfo = debuginfo
        self._skip_regions = skip_regions
        self._default_dialect = "builtin"
        self._templates: dict[Hashable, str] = {}

    # Ops

    def operation(self, op: Operation) -> str:
        location = f" {self.term.location(op.location, True)}" if self._debuginfo else ""
        if op.regions or op.successors or isinstance(op, _NEVER_CACHED):
            text = self.without_results(op)
        else:
            text = self._from_line_cache(op)
        return f"{self.names.definitions[op]} = {text}{location}" if op.results else text + location

    def _from_line_cache(self, op: Operation) -> str:
        """A format sees only an op's fields, so ops with one outline differ only in the names of their operands."""
        key = outline(op), self._default_dialect, self.indent
        template = self._templates.get(key)
        if template is None:
            placeholders = operand_placeholders(op)
            if len(placeholders) < len(op.operands):
                return self.without_results(op)
            if len(self._templates) == MAX_CACHED_LINES:
                self._templates.clear()
            names, self.names.values = self.names.values, ValueNames(placeholders)
            template = self._templates[key] = template_of(self.without_results(op))
            self.names.values = names
        return template.format(*map(self.names.values.__getitem__, op.operands))

    def without_results(self, op: Operation) -> str:
        outer_dialect = self._default_dialect
        self._default_dialect = op.default_dialect
        if self._generic or not isinstance(op, Op) or not can_print_custom(op):
            text = self._generic_operation(op)
        else:
            dialect, _, short_name = op.name.partition(".")
            name = short_name if dialect == outer_dialect and "." not in short_name else op.name
            text = name + print_custom(op, self)
        self._default_dialect = outer_dialect
        return text

    def _generic_operation(self, op: Operation) -> str:
        # mlir-opt numbers aliases in this order, which is not the order of the text.
        regions = ", ".join(self.region(region, terminator=True, empty_block=True) for region in op.regions)
        signature = self.signature(op.operands, op.results)
        derived = op.derived_attributes() if isinstance(op, Op) else {}
        entries = sorted({**op.attributes, **derived}.items())
        for _, attribute in entries:
            self.term(attribute)
        keys = op.definition.property_keys if isinstance(op, Op) else ()
        text = f"{quote(op.name)}({self.values(op.operands)})"
        if op.successors:
            text += f"[{', '.join(map(self.successor, op.successors))}]"
        if properties := [entry for entry in entries if entry[0] in keys]:
            text += f" <{print_entries(properties, self.term)}>"
        elif isinstance(op, UnregisteredOp) and op.properties is not None:
            text += f" <{self.term.without_new_aliases(op.properties)}>"
        if op.regions:
            text += f" ({regions})"
        return f"{text}{self.dictionary({key: attr for key, attr in entries if key not in keys})} : {signature}"

    # Values and types

    def value(self, value: Value) -> str:
        return self.names.values[value]

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.names.values.__getitem__, values))

    def types(self, types: Iterable[Type]) -> str:
        return ", ".join(map(self.term, types))

    def types_of(self, values: Iterable[Value]) -> str:
        return self.types(types_of(values))

    def typed_values(self, values: Sequence[Value]) -> str:
        """`%a, %b : t, u`, or nothing."""
        return f"{self.values(values)} : {self.types_of(values)}" if values else ""

    def result_types(self, types: Sequence[Type]) -> str:
        """` -> t`, ` -> (t, u)`, or nothing."""
        return f" -> {print_result_types(types, self.term)}" if types else ""

    def signature(self, operands: Iterable[Value], results: Iterable[Value]) -> str:
        return self.term(FunctionType(types_of(operands), types_of(results)))

    def assignments(self, arguments: Iterable[Value], values: Iterable[Value]) -> str:
        """`(%argument = %value, ...)`"""
        return f"({', '.join(f'{self.value(a)} = {self.value(v)}' for a, v in zip(arguments, values, strict=True))})"

    # Attributes

    def attr_dict(self, op: Op, skip: Container[str] = (), *, keyword: bool = False) -> str:
        """` {...}` or nothing. Besides the keys in `skip`, it leaves out segment sizes and default values."""
        if not op.attributes:
            return ""
        defaults = op.definition.defaults
        shown = {
            key: attribute
            for key, attribute in op.attributes.items()
            if key not in skip and key != SEGMENTS and defaults.get(key) is not attribute
        }
        return " attributes" * keyword + self.dictionary(shown) if shown else ""

    def dictionary(self, attributes: Mapping[str, Attribute]) -> str:
        """` {...}` or nothing."""
        return f" {print_entries(sorted(attributes.items()), self.term)}" if attributes else ""

    # Regions

    def successor(self, block: Block) -> str:
        return f"^bb{self.names.blocks.get(block, '?')}"

    def argument(self, argument: BlockArgument, attributes: Mapping[str, Attribute] | None = None) -> str:
        """`%name: type`"""
        text = f"{self.names.values[argument]}: {self.term(argument.type)}"
        if attributes:
            text += f" {print_entries(sorted(attributes.items()), self.term.without_new_aliases)}"
        return text + self.argument_location(argument)

    def argument_location(self, argument: BlockArgument) -> str:
        """` loc(...)` or nothing."""
        return f" {self.term.location(argument.location, False)}" if self._debuginfo else ""

    def region(
        self, region: Region, *, arguments: bool = True, terminator: bool | None = None, empty_block: bool = False
    ) -> str:
        """`{ ... }`. By default, a terminator is left out only if it is implicit and bare."""
        if self._skip_regions:
            return "{...}"
        lines = ["{"]
        for block in region.blocks:
            is_entry = block is region.blocks[0]
            if not is_entry or (arguments and block.arguments) or (empty_block and block.first is None):
                lines.append(self._block_header(block))
            ops = block.ops
            if ops and is_entry and not (_shows_terminator(block) if terminator is None else terminator):
                ops.pop()
            outer = self.indent
            self.indent = outer + "  "
            lines += self.statements(ops)
            self.indent = outer
        lines.append(self.indent + "}")
        return "\n".join(lines)

    def statements(self, ops: Sequence[Operation]) -> list[str]:
        """The ops of a block, indented."""
        indent = self.indent
        return [indent + self.operation(op) for op in ops]

    def _block_header(self, block: Block) -> str:
        arguments = f"({', '.join(map(self.argument, block.arguments))})" if block.arguments else ""
        sources = [self.successor(b) for b in sorted(block.predecessors, key=lambda b: self.names.blocks.get(b, 0))]
        if not sources:
            comment = "" if block.is_entry else "  // no predecessors"
        elif len(sources) == 1:
            comment = f"  // pred: {sources[0]}"
        else:
            comment = f"  // {len(sources)} preds: {', '.join(sources)}"
        return f"{self.indent}{self.successor(block)}{arguments}:{comment}"


def _shows_terminator(block: Block) -> bool:
    parent, last = block.parent, block.terminator
    is_implicit = isinstance(parent, ImplicitTerminator) and isinstance(last, parent.terminator_class)
    return not is_implicit or bool(last.operands or last.attributes)
