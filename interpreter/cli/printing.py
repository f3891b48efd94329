"""IR as text or bytecode, as the flags ask."""

from __future__ import annotations

from itertools import chain

from interpreter.cli.arguments import Arguments
from interpreter.cli.outputs import Contents
from payload_ir import DiagnosticError, Module, Operation
from payload_ir.ir.location import Source
from payload_ir.loading import read_module
from payload_ir.schema.registry import Registry
from payload_ir.syntax.printer import PrintOptions, print_in_pieces, print_op
from payload_ir.syntax.term_printer import Elision


def print_ir(op: Operation, arguments: Arguments, *, as_file: bool) -> str:
    return print_op(op, **_print_options(arguments, as_file))


def final_ir(op: Operation, arguments: Arguments) -> Contents:
    if not arguments.emit_bytecode:
        return chain(print_in_pieces(op, **_print_options(arguments, as_file=True)), ["\n"])
    from payload_ir.syntax.bytecode.writer import write_bytecode

    return write_bytecode(op, arguments.emit_bytecode_version)


def _print_options(arguments: Arguments, as_file: bool) -> PrintOptions:
    return PrintOptions(
        generic=arguments.mlir_print_op_generic,
        local_scope=arguments.mlir_print_local_scope,
        debuginfo=arguments.mlir_print_debuginfo,
        elision=Elision(arguments.mlir_elide_elementsattrs_if_larger, arguments.mlir_elide_resource_strings_if_larger),
        as_file=as_file,
    )


def verify_roundtrip(module: Module, registry: Registry, allow_unregistered: bool) -> None:
    """Both the custom and the generic text must read back as the same IR, with the same locations."""
    expected = print_op(module, generic=True, debuginfo=True)
    for form, text in ("custom", print_op(module, debuginfo=True)), ("generic", expected):
        failure = DiagnosticError(f"roundTrip testing failed: the {form} form does not read back", module.location)
        try:
            again = read_module(Source(f"<{form} form>", text), registry, allow_unregistered)
        except DiagnosticError as error:
            raise DiagnosticError.of([*failure.diagnostics, *error.diagnostics]) from None
        lines = zip(expected.split("\n"), print_op(again, generic=True, debuginfo=True).split("\n"), strict=False)
        for before, after in lines:
            if before != after:
                raise failure.note(f"before: {before.strip()}").note(f"after: {after.strip()}")
