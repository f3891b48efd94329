"""`transform.apply_registered_pass`: runs a pass by name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.analysis.verifier import verify
from payload_ir.ir.attributes import UNIT, ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, TypedAttr, quote
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader
from payload_ir.rewriting.pipelines import Runner, compile_pass
from payload_ir.schema import IsolatedFromAbove, attribute
from payload_ir.schema.kinds import DICTIONARY, STRING
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from transform_ops.schema import Context, Definite, OpHandle, Param, Silenceable, TransformOp, consumes, produces, reads


class ParamOperand(Attribute):
    """Stands, among the options, for one of the op's parameters."""

    mnemonic = "transform.param_operand"
    index: IntegerAttr

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        for token in ("<", "index", "="):
            reader.expect(token)
        index = reader.attribute()
        if not isinstance(index, IntegerAttr):
            raise reader.error("expected integer value")
        reader.expect(">")
        return cls(index)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<index = {nested(self.index)}>"


def _read_options(reader: Reader) -> tuple[DictionaryAttr, list[Value]]:
    params: list[Value] = []

    def value() -> Attribute:
        if reader.peek("["):
            return ArrayAttr(tuple(reader.separated(value, "[]")))
        if reader.peek("%"):
            params.append(reader.operand())
            return ParamOperand(IntegerAttr(len(params) - 1))
        start, found = reader.offset, reader.optional_attribute()
        if found is None:
            raise reader.error("expected a valid attribute or operand as value associated to key")
        if isinstance(found, ParamOperand):
            raise reader.error(
                "the param_operand attribute is a marker reserved for indicating a value will be passed via params "
                "and is only used in the generic print format",
                start,
            )
        return found

    def option() -> tuple[str, Attribute]:
        key = reader.string() if reader.peek('"') else reader.optional_keyword()
        if not key:
            raise reader.error("expected key to either be an identifier or a string")
        if not reader.accept("="):
            raise reader.error("expected '=' after key in key-value pair")
        return key, value()

    if not reader.peek("{"):
        raise reader.error("expected '{' in options dictionary")
    options = reader.separated(option, "{}")
    if len(dict(options)) != len(options):
        raise reader.error("duplicate keys found in options dictionary")
    return DictionaryAttr.of(dict(options)), params


def _print_options(printer: Printer, options: DictionaryAttr, params: Sequence[Value]) -> str:
    def text_of(value: Attribute) -> str:
        if isinstance(value, ArrayAttr):
            return f"[{', '.join(map(text_of, value.items))}]"
        return printer.value(params[value.index.value]) if isinstance(value, ParamOperand) else printer.term(value)

    return f"{{{', '.join(f'{quote(key)} = {text_of(value)}' for key, value in options.entries)}}}"


class ApplyRegisteredPass(
    TransformOp,
    name="transform.apply_registered_pass",
    syntax="""$pass_name (`with` `options` `=` custom<option_list>($options, $dynamic_options)^)? `to` $target attr-dict
        `:` functional-type(operands, results)""",
):
    """Runs a pass on each target, and gives the targets back."""

    target: OpHandle = consumes()
    pass_name: str = attribute(STRING)
    options: DictionaryAttr = attribute(DICTIONARY, default=DictionaryAttr())
    dynamic_options: Sequence[Param] = reads()
    updated: OpHandle = produces()

    option_list = Directive(_read_options, _print_options)

    def apply(self, context: Context) -> None:
        run, targets = self._configured(context), context[self.target]
        for target in targets:
            self.check_outside(target)
            try:
                with context.rewriter.transaction():
                    if not isinstance(target, IsolatedFromAbove):
                        raise target.error(
                            "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'"
                        )
                    run(context.rewriter, target)
                    verify(target)
            except DiagnosticError as cause:
                failure = self.silenceable("pass pipeline failed").note("target op", target.location)
                raise Silenceable.of([*cause.diagnostics, *failure.diagnostics]) from None
        context[self.updated] = targets

    def _configured(self, context: Context) -> Runner:
        options = {key: self._as_text(value, context) for key, value in self.options.entries}
        try:
            return compile_pass(self.pass_name, options, context.registry)
        except DiagnosticError as cause:
            (reason,) = cause.diagnostics
            if context.registry.find("pass", self.pass_name) is None:
                unknown = self.definite(f"unknown pass or pass pipeline: {self.pass_name}")
                raise unknown.advise(reason.help[0]) from None
            reason.location = self.location
            failure = self.definite(f"failed to add pass or pass pipeline to pipeline: {self.pass_name}")
            raise Definite.of([reason, *failure.diagnostics]) from None

    def _as_text(self, value: Attribute, context: Context) -> str:
        if isinstance(value, ParamOperand | ArrayAttr):
            items = value.items if isinstance(value, ArrayAttr) else context[self.dynamic_options[value.index.value]]
            return ",".join(self._as_text(item, context) for item in items)
        if isinstance(value, TypedAttr):
            return value.print_value(str)
        return value.value if isinstance(value, StringAttr) else "" if value is UNIT else str(value)

    def verify(self) -> None:
        unused, count = set(range(len(self.dynamic_options))), len(self.dynamic_options)
        pending = [value for _, value in self.options.entries]
        while pending:
            value = pending.pop()
            if isinstance(value, ArrayAttr):
                pending += value.items
            elif isinstance(value, ParamOperand):
                index = value.index.value
                if not 0 <= index < count:
                    raise self.error(
                        f"dynamic option index {index} is out of bounds for the number of dynamic options: {count}"
                    )
                if index not in unused:
                    raise self.error(f"dynamic option index {index} is already used in options")
                unused.remove(index)
        if unused:
            raise self.error("a param operand does not have a corresponding param_operand attr in the options dict")
