"""Ops that leave a choice open, for the user or a search to make."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from payload_ir.ir.attributes import ArrayAttr, DenseArrayAttr, FloatAttr, IntegerAttr, StringAttr, quote
from payload_ir.ir.diagnostics import DiagnosticError, did_you_mean
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.ir.location import Source
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import IntegerType, i1, index
from payload_ir.rewriting import Rewriter
from payload_ir.schema import attribute, variadic_region
from payload_ir.schema.kinds import ANY_ATTR, STRING, attr_of
from payload_ir.schema.registry import active_registry
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from transform_ops.ops.sequences import YieldsHandles
from transform_ops.schema import Context, Definite, Param, TransformOp, produces, reads
from transform_ops.schema.context import Knobs, KnobValue
from transform_ops.schema.handles import IntegerParam

Plain = bool | int | float | str
"""An option as Python has it. What is neither a number nor a string is its text."""


def print_option(value: KnobValue) -> str:
    """As `--knob` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _plain(option: Attribute) -> Plain:
    if isinstance(option, IntegerAttr) and option.type is i1:
        return bool(option.value)
    return option.value if isinstance(option, IntegerAttr | FloatAttr | StringAttr) else str(option)


class Choice(TransformOp):
    """An op with a named choice. Ops that share a name share the choice."""

    key: str = attribute(STRING, key="name")

    @property
    def listed_options(self) -> Sequence[Attribute] | None:
        """None where any value may be chosen."""
        raise NotImplementedError

    @property
    def selection(self) -> Attribute | None:
        """What the script itself selects."""
        raise NotImplementedError

    def select(self, option: Attribute) -> None:
        """Writes a choice into the script."""
        raise NotImplementedError

    @property
    def flag(self) -> str:
        """How to make the choice in a shell."""
        return f"--knob {shlex.quote(f'{self.key}=VALUE')}"

    @property
    def plain_options(self) -> dict[Plain, Attribute]:
        options = dict.fromkeys(self.listed_options or ())
        plain = {_plain(option): option for option in options}
        return plain if len(plain) == len(options) else {str(option): option for option in options}

    def chosen(self, knobs: Knobs) -> Attribute | None:
        """A choice by hand overrides that of the script."""
        return self.option_for(knobs[self.key]) if self.key in knobs else self.selection

    def option_for(self, value: KnobValue) -> Attribute:
        if (option := self.find_option(value)) is None:
            text = print_option(value) or "nothing"
            raise self.definite(f"{text} is not an option of {quote(self.key)}; {self._describe_options()}")
        return option

    def find_option(self, value: KnobValue) -> Attribute | None:
        text = print_option(value)
        for plain, option in self.plain_options.items():
            if text == print_option(plain) or value is option:
                return option
        read = self._read_option(text)
        return read if self.listed_options is None or read in self.listed_options else None

    def _read_option(self, text: str) -> Attribute | None:
        """A bare number has the type of the options, or else that of the result."""
        types = [option.type for option in self.listed_options or () if isinstance(option, IntegerAttr | FloatAttr)]
        types += [result.type.integer for result in self.results if isinstance(result.type, IntegerParam)]
        for type in *types[:1], None:
            with suppress(DiagnosticError):
                reader = Reader(Source("<knob>", text), active_registry(), True)
                option = reader.attribute(type)
                if reader.at_end:
                    return option
        return None

    def _describe_options(self) -> str:
        return f"its options are {', '.join(map(print_option, self.plain_options)) or 'none'}"

    def _still_open(self, remedy: str) -> Definite:
        message = f"non-deterministic choice {quote(self.key)} is only resolved through providing a {remedy}"
        return self.definite(f"{message}; {self._describe_options()}").advise(
            f"choose with {self.flag}, or search with --tune FUNCTION"
        )


class Knob(
    Choice,
    name="transform.tune.knob",
    syntax="`<` $key `>` (`=` $selected^ `from`)? `options` `=` $options attr-dict `->` type($result)",
):
    """Gives the chosen one of its options as a parameter. It fails while the choice is open."""

    options: Attribute = attribute(ANY_ATTR)
    selected: Attribute | None = attribute(ANY_ATTR, default=None)
    result: Param = produces()

    is_query = True

    @property
    def listed_options(self) -> Sequence[Attribute] | None:
        if isinstance(options := self.options, DenseArrayAttr) and isinstance(options.element, IntegerType):
            return [IntegerAttr(int(value), options.element) for value in options.values]
        return options.items if isinstance(options, ArrayAttr) else None

    @property
    def selection(self) -> Attribute | None:
        return self.selected

    def select(self, option: Attribute) -> None:
        Rewriter().update(self, selected=option)

    def _describe_options(self) -> str:
        return f"its options are {self.options}" if self.listed_options is None else super()._describe_options()

    def apply(self, context: Context) -> None:
        if (option := self.chosen(context.knobs)) is None:
            raise self._still_open("`selected` attr")
        context[self.result] = [option]

    def verify(self) -> None:
        if (
            self.selected is not None
            and isinstance(self.options, ArrayAttr)
            and self.selected not in self.options.items
        ):
            raise self.error("provided `selected` attribute is not an element of `options` array of attributes")


def _read_selection(reader: Reader) -> tuple[Attribute | None, Value | None]:
    if reader.peek("%"):
        return None, reader.operand()
    if (number := reader.optional_integer()) is None:
        raise reader.error(
            "custom op 'transform.tune.alternatives' expected either an integer attribute or a transform.param operand"
        )
    return IntegerAttr(number, index), None


def _print_selection(printer: Printer, number: IntegerAttr | None, param: Value | None) -> str:
    return printer.value(param) if param else "" if number is None else str(number.value)


class TunedAlternatives(
    Choice,
    YieldsHandles,
    name="transform.tune.alternatives",
    syntax="""`<` $key `>` (`selected_region` `=` custom<region_number>($selected_region, $selector)^)?
        attr-dict-with-keyword (`:` type($selector)^)? (`->` type($yielded)^)? $alternatives""",
):
    """Applies the chosen one of its regions, which count from 0. It fails while the choice is open."""

    selected_region: IntegerAttr | None = attribute(attr_of(IntegerAttr), key="selected_region_attr", default=None)
    selector: Param | None = reads()
    yielded: Sequence[Value] = produces()
    alternatives: Sequence[Region] = variadic_region()

    region_number = Directive(_read_selection, _print_selection)

    @classmethod
    def region_argument_types(cls, operands: Sequence[Type]) -> Sequence[Type]:
        return ()

    @property
    def listed_options(self) -> Sequence[Attribute]:
        return [IntegerAttr(number, index) for number in range(len(self.alternatives))]

    @property
    def selection(self) -> Attribute | None:
        return self.selected_region

    def select(self, option: Attribute) -> None:
        Rewriter().update(self, selected_region=option)

    def region_at(self, held: Sequence[Attribute]) -> Region:
        if len(held) != 1 or not isinstance(number := held[0], IntegerAttr):
            got = ", ".join(map(str, held)) or "nothing"
            raise self.definite(f"param should hold exactly one integer attribute, got: {got}")
        if not 0 <= number.value < len(self.alternatives):
            raise self.definite(f"'selected_region' attribute/param {self._out_of_range(number)}")
        return self.alternatives[number.value]

    def _out_of_range(self, number: IntegerAttr) -> str:
        return f"specifies region at index {number.value} while op has only {len(self.alternatives)} regions"

    def apply(self, context: Context) -> None:
        if self.selector is not None:
            region = self.region_at(context[self.selector])
        elif (option := self.chosen(context.knobs)) is not None:
            region = self.region_at([option])
        else:
            raise self._still_open("`selected_region` attr/param")
        self.set_results(context, context.run_block(region.entry, []))

    def verify_regions(self) -> None:
        for region in self.alternatives:
            if region.entry.arguments:
                raise self.error("region should have no arguments")
            end = region.entry.terminator
            if len(end.operands) != len(self.results):
                raise end.error("expected terminator to have as many operands as the parent op has results")
            for position, (yielded, result) in enumerate(zip(end.operands, self.results, strict=True)):
                if yielded.type is not result.type:
                    raise end.error(
                        f"the type of the terminator operand #{position} must match the type of the corresponding "
                        f"parent op result ('{yielded.type}' vs '{result.type}')"
                    )
        if (number := self.selected_region) is not None and not 0 <= number.value < len(self.alternatives):
            raise self.error(f"'selected_region' attribute {self._out_of_range(number)}")


def choices_in(scripts: Iterable[Operation]) -> list[Choice]:
    """Alternatives that follow a parameter have no choice of their own."""
    return [op for script in scripts for op in script.walk(Choice) if not op.operands]


def check_knobs(scripts: Sequence[Operation], knobs: Knobs) -> None:
    """Each choice by hand must name a knob, and one of its options."""
    if not isinstance(knobs, Mapping):
        raise TypeError(f"knobs must be a dict from names to values, not {type(knobs).__name__}")
    choices = choices_in(scripts)
    names = dict.fromkeys(choice.key for choice in choices)
    for name, value in knobs.items():
        if name not in names:
            raise Definite(f"the script has no knob named {quote(name)}", scripts[0].location).advise(
                did_you_mean(name, names) or (f"it has: {', '.join(names)}" if names else None)
            )
        named = [choice for choice in choices if choice.key == name]
        if all(choice.find_option(value) is None for choice in named):
            named[0].option_for(value)  # which says why


def select_knobs(script: Operation, knobs: Knobs) -> None:
    """Writes the choices into the ops that they name."""
    named = [choice for choice in choices_in([script]) if choice.key in knobs]
    check_knobs([script], {choice.key: knobs[choice.key] for choice in named})
    for choice in named:
        if (option := choice.find_option(knobs[choice.key])) is not None:
            choice.select(option)
