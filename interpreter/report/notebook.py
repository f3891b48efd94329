"""How a session shows itself in a notebook."""

from __future__ import annotations

from collections import Counter
from html import escape

from interpreter.core.handle_table import Binding, HandleTable
from payload_ir import Module, Operation
from payload_ir.ir.terms import Attribute
from payload_ir.syntax.markup import highlighted
from payload_ir.syntax.naming import Names

_MOST_ENTRIES = 10


def session_html(module: Module, script: str, table: HandleTable, script_root: Operation) -> str:
    """Handles go by their names in the script."""
    names, value_names = Names(script_root, generic=False).values, Names(module, generic=False).values

    def describe(binding: Binding) -> str:
        if (reason := binding.invalidation) is not None:
            consumed = names[reason.consumer.operands[reason.operand]]
            return f"stale: {reason.consumer.name} consumed {consumed}, at {reason.consumer.location}"
        counts = Counter(
            entity.name
            if isinstance(entity, Operation)
            else str(entity)
            if isinstance(entity, Attribute)
            else value_names[entity]
            for entity in binding.payload
        )
        entries = [text if count == 1 else f"{count} of {text}" for text, count in counts.items()]
        return ", ".join(entries[:_MOST_ENTRIES] + ["…"] * (len(entries) > _MOST_ENTRIES)) or "empty"

    rows = [_row("td", names[handle], describe(binding)) for handle, binding in table.bindings.items()]
    return (
        _section("Script", highlighted(script))
        + _section("Handles", f"<table>{_row('th', 'handle', 'points to')}{''.join(rows)}</table>")
        + _section("Payload", highlighted(str(module)))
    )


def _row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"


def _section(title: str, content: str) -> str:
    return f"<details open><summary><b>{title}</b></summary>{content}</details>"
