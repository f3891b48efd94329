"""The report: one file that holds the trace and all that draws it."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files
from string import Template

from interpreter.report.trace import Trace

_SCRIPTS = ("dom", "outline", "model", "steps", "summary", "code", "chart", "plan", "inspector", "main")


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def render_page(trace: Trace, panels: Sequence[str] = ()) -> str:
    """The user's text is only in the JSON, which without a `<` cannot end its element or open a comment.

    The `panels` are HTML that is already escaped.
    """
    return Template(_asset("page.html")).substitute(
        panels="".join(panels),
        style=_asset("page.css"),
        script="\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
        trace=trace.to_json().replace("<", "\\u003c"),
    )
