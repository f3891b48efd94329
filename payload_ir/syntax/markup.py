"""MLIR text as coloured HTML, for notebooks."""

from __future__ import annotations

import re
from html import escape

from payload_ir.syntax.scanner import STRING

_MOST_CHARACTERS = 200_000
_TOKEN = re.compile(
    rf"(?P<string>{STRING})|(?P<value>%[\w$.#-]+)|(?P<symbol>[@^][\w$.-]+)"
    r"|(?P<type>\b(?:tensor|memref|vector)(?=<)|![\w.]+|\b(?:index|[su]?i\d+|b?f\d+)\b(?!\.))"
    r"|(?P<op>\b[a-z_]\w*(?:\.\w+)+)|\w+|[<>&]"
)
# Mid tones, which can be read on a light page and on a dark one.
_STYLES = {
    "string": "color: #b07a10",
    "value": "color: #3f7fe8",
    "symbol": "color: #9460e0",
    "type": "color: #14909f",
    "op": "font-weight: bold",
}


def highlighted(text: str) -> str:
    def mark_up(token: re.Match[str]) -> str:
        shown = escape(token[0], quote=False)
        return f'<span style="{_STYLES[token.lastgroup]}">{shown}</span>' if token.lastgroup else shown

    rest = len(text) - _MOST_CHARACTERS
    body = _TOKEN.sub(mark_up, text[:_MOST_CHARACTERS]) + (f"\n… {rest:,} more characters" if rest > 0 else "")
    return f'<pre style="max-height: 40em; overflow: auto; white-space: pre">{body}</pre>'
