"""Which symbols an op names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from payload_ir.ir.attributes import OpaqueAttr, SymbolRefAttr
from payload_ir.ir.graph import Operation, UnregisteredOp
from payload_ir.ir.terms import Attribute

_SYMBOL_IN_TEXT = re.compile(r'@(?:"([^"]*)"|([\w$.]+))')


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
