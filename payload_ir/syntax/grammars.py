"""Loads the .lark files of this package."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lark import Lark


@cache
def load_grammar(name: str, start: str | tuple[str, ...] = "start", **lark_options: object) -> Lark:
    """The LALR parser for `<name>.lark`. Its tables are kept in the user's cache directory, if that can be written."""
    from lark import Lark

    tables = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "transform-opt")
    with suppress(OSError):
        tables.mkdir(parents=True, exist_ok=True)
    grammar = Path(__file__).with_name(f"{name}.lark").read_text(encoding="utf-8")
    rules = [start] if isinstance(start, str) else list(start)
    return Lark(grammar, parser="lalr", start=rules, cache=str(tables / f"{name}.tables"), **lark_options)
