"""Transforms that can be called by name, from the command line or from a script."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Concatenate, Literal, ParamSpec, Union, get_args, get_origin, get_type_hints

from payload_ir.ir.diagnostics import DiagnosticError, did_you_mean
from payload_ir.ir.graph import Operation, children_of
from payload_ir.rewriting.events import PassFinished, PassStarted
from payload_ir.rewriting.rewriter import Rewriter

_Options = ParamSpec("_Options")

_WRAPPED = r""""[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\}"""
BOOLEANS = {"": True, "1": True, "true": True, "0": False, "false": False}


class Pass:
    """A function of a rewriter and an op. Its keyword-only parameters are its options, with `-` for `_`."""

    def __init__(self, name: str, function: Callable[..., object], anchor: str | None) -> None:
        self.name = name
        self.function = function
        self.anchor = anchor
        self.registry_key = "pass", name

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def option_types(self) -> dict[str, Any]:
        try:
            hints = get_type_hints(self.function)
        except NameError as problem:
            raise DiagnosticError(f"cannot tell the option types of pass '{self.name}': {problem}") from problem
        parameters = inspect.signature(self.function).parameters.values()
        return {p.name.replace("_", "-"): hints.get(p.name, str) for p in parameters if p.kind is p.KEYWORD_ONLY}

    def configured(self, options: Mapping[str, str | Sequence[str]]) -> Callable[[Rewriter, Operation], None]:
        """Checks options that are given as text, and returns the pass, ready to run.

        Where an option has several texts, a list takes them all, and any other option the last.
        """
        types = self.option_types if options else {}
        values = {}
        for key, given in options.items():
            texts = [given] if isinstance(given, str) else given
            if key not in types:
                raise DiagnosticError(f"<Pass-Options-Parser>: no such option {key} in pass '{self.name}'").advise(
                    did_you_mean(key, types) or f"its options are: {', '.join(types) or 'none'}"
                )
            try:
                values[key.replace("-", "_")] = _convert(texts, types[key])
            except ValueError as problem:
                raise DiagnosticError(
                    f"invalid value '{','.join(texts)}' for option '{key}' of '{self.name}': {problem}"
                ) from None
        for parameter in inspect.signature(self.function).parameters.values():
            if (
                parameter.kind is parameter.KEYWORD_ONLY
                and parameter.default is parameter.empty
                and parameter.name not in values
            ):
                raise DiagnosticError(f"pass '{self.name}' needs the option '{parameter.name.replace('_', '-')}'")

        def run(rewriter: Rewriter, root: Operation) -> None:
            for op in _anchored(root, self.anchor):
                rewriter.announce(PassStarted(self.name, op))
                self.function(rewriter, op, **values)
                rewriter.announce(PassFinished(self.name, op))

        return run


def _anchored(root: Operation, anchor: str | None) -> list[Operation]:
    if anchor in (None, root.name):
        return [root]
    return [op for op in children_of(root) if op.name == anchor]


def unwrapped(text: str) -> str:
    """Without the quotes or braces that are around all of it."""
    return text[1:-1] if re.fullmatch(_WRAPPED, text) else text


def read_integer(text: str) -> int:
    """Decimal, or with a prefix such as `0x`. Raises ValueError."""
    return int(text, 0 if re.match(r"-?0[xob]", text, re.IGNORECASE) else 10)


def _convert(texts: Sequence[str], type: Any) -> object:
    origin, arguments = get_origin(type), get_args(type)
    if origin in (Union, UnionType):
        return _convert(texts, next(member for member in arguments if member is not NoneType))
    if origin in (Sequence, tuple, list):
        parts = (part for text in texts for part in re.findall(rf"(?:{_WRAPPED}|[^,])+", text))
        items = [_convert([unwrapped(part.strip())], arguments[0]) for part in parts]
        return items if origin is list else tuple(items)
    text = texts[-1]
    choices = BOOLEANS if type is bool else {str(c): c for c in arguments} if origin is Literal else None
    if choices is None:
        return read_integer(text) if type is int else type(text)
    if (key := text.lower() if type is bool else text) not in choices:
        raise ValueError(f"expected one of {', '.join(filter(None, choices))}")
    return choices[key]


def define_pass(
    name: str, *, anchor: str | None = None
) -> Callable[[Callable[Concatenate[Rewriter, Operation, _Options], object]], Pass]:
    """With an `anchor` such as "func.func", the pass runs on that op, or on each one directly inside its target."""
    return lambda function: Pass(name, function, anchor)
