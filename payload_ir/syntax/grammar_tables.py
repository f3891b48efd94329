"""Has lark analyse a grammar, and gives its tables as the plain data of a `Grammar`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lark import Lark
from lark.parsers.lalr_analysis import Shift


def lalr_tables(grammar: str, starts: Sequence[str]) -> tuple[Any, ...]:
    lark = Lark(grammar, parser="lalr", lexer="basic", start=list(starts))
    table = lark.parser.parser.parser.parse_table
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    actions = [
        {str(symbol): target if action is Shift else ~numbers[target] for symbol, (action, target) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    longest_first = sorted(lark.terminals, key=lambda each: (-each.priority, -each.pattern.max_width))
    return (
        {start: (table.start_states[start], table.end_states[start]) for start in starts},
        actions,
        [_rule(rule) for rule in lark.rules],
        [(str(each.name), str(each.pattern.value), each.pattern.type == "re") for each in longest_first],
    )


def _rule(rule: Any) -> tuple[Any, ...]:
    """In lark's notation `_` splices a rule, `?` collapses it, and `!` keeps its literals."""
    symbol, options = str(rule.origin.name), rule.options
    kept: list[tuple[int | None, bool]] = []
    parts = enumerate(rule.expansion)
    for is_absent in options.empty_indices or [False] * len(rule.expansion):
        position, part = (None, None) if is_absent else next(parts)
        if part is None or not (part.is_term and part.filter_out) or options.keep_all_tokens:
            kept.append((position, part is not None and not part.is_term and part.name.startswith("_")))
    name = None if symbol.startswith("_") else str(rule.alias or symbol)
    return symbol, name, len(rule.expansion), kept, options.expand1 and not rule.alias
