"""IR as text or bytecode, as the flags ask."""

from __future__ import annotations

from itertools import chain

from interpreter.cli.arguments import Arguments
from interpreter.cli.outputs import Contents
from payload_ir import DiagnosticError, Module, Operation
from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.graph import UnregisteredOp
from payload_ir.ir.location import Source
from payload_ir.loading import read_module
from payload_ir.schema import Op
from payload_ir.schema.registry import Registry
from payload_ir.syntax.bytecode import BytecodeSource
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
    """Each form must read back as the same IR."""
    from payload_ir.syntax.bytecode.writer import write_bytecode

    forms = {
        "custom": Source("<custom form>", print_op(module, debuginfo=True)),
        "generic": Source("<generic form>", print_op(module, generic=True, debuginfo=True)),
        "bytecode": BytecodeSource("<bytecode form>", b"".join(write_bytecode(module))),
    }
    expected = {located: _essentials(module, with_locations=located) for located in (False, True)}
    for form, source in forms.items():
        failure = DiagnosticError(f"roundTrip testing failed: the {form} form does not read back", module.location)
        try:
            again = read_module(source, registry, allow_unregistered)
        except DiagnosticError as error:
            raise DiagnosticError.of([*failure.diagnostics, *error.diagnostics]) from None
        located = form != "custom"
        texts = expected[located], _essentials(again, with_locations=located)
        for before, after in zip(*(text.split("\n") for text in texts), strict=False):
            if before != after:
                raise failure.note(f"before: {before.strip()}").note(f"after: {after.strip()}")


def _essentials(module: Module, with_locations: bool) -> str:
    """A custom syntax leaves out default values and some locations, such as those of induction variables.
    Bytecode may hold the properties of an unknown op among its attributes."""
    copy = module.clone()
    for op in copy.walk():
        if isinstance(op, Op):
            op.attributes = op.definition.defaults | op.attributes
        elif isinstance(op, UnregisteredOp) and isinstance(op.properties, DictionaryAttr):
            op.attributes, op.properties = op.attributes | op.properties.as_dict(), None
    return print_op(copy, generic=True, debuginfo=with_locations)
