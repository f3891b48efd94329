"""Which ops refer to which symbols, and whether code that is out of sight may refer to them too."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from payload_ir.ir.attributes import OpaqueAttr, SymbolRefAttr
from payload_ir.ir.graph import Operation, UnregisteredOp
from payload_ir.ir.terms import Attribute
from payload_ir.schema.kinds import STRING
from payload_ir.schema.symbols import Symbols, symbol_name

_SYMBOL_IN_TEXT = re.compile(r'@(?:"([^"]*)"|([\w$.]+))')


def symbols_used_by(op: Operation, symbols: Symbols) -> Iterator[Operation]:
    """Those that the op itself names, once for each time that it does."""
    return filter(None, (symbols.resolve(op, reference) for reference in symbol_references(op)))


def symbol_users(root: Operation) -> defaultdict[Operation, list[Operation]]:
    """For each symbol, the ops inside `root` that name it, once for each time that they do."""
    symbols, users = Symbols(), defaultdict[Operation, list[Operation]](list)
    for op in root.walk()[1:]:
        for symbol in symbols_used_by(op, symbols):
            users[symbol].append(op)
    return users


def is_internal(op: Operation, root: Operation) -> bool:
    """Whether it is a symbol inside `root` to which nothing outside `root` can refer."""
    if op is root or op.parent is None:
        return False
    visibility = _visibility(op)
    return visibility == "private" or (visibility == "nested" and _is_hidden(op.parent, root))


def _visibility(op: Operation) -> str:
    """An op that is not known to be a symbol counts as public, since nothing need refer to it."""
    stated = op.attributes.get("sym_visibility")
    is_symbol = symbol_name(op) is not None and not isinstance(op, UnregisteredOp)
    return STRING.decode(stated) if is_symbol and stated is not None and STRING.accepts(stated) else "public"


def _is_hidden(table: Operation, root: Operation) -> bool:
    """Whether nothing outside `root` can refer into a table."""
    for op in (table, *table.ancestors()):
        if op.parent is None or symbol_name(op) is None or _visibility(op) == "private":
            return True
        if op is root:
            break
    return False


def symbol_references(op: Operation) -> Iterator[SymbolRefAttr]:
    """Each symbol that an op's attributes name, however deep, and each table on the way to one."""
    pending: list[object] = [*op.attributes.values(), op.properties if isinstance(op, UnregisteredOp) else None]
    while pending:
        match item := pending.pop():
            case SymbolRefAttr(root, nested):
                yield from (SymbolRefAttr(root, nested[:length]) for length in range(len(nested) + 1))
            case OpaqueAttr():
                yield from (SymbolRefAttr(quoted or bare) for quoted, bare in _SYMBOL_IN_TEXT.findall(item.text))
            case Attribute():
                pending += (getattr(item, field) for field in item._fields)
            case tuple():
                pending += item
