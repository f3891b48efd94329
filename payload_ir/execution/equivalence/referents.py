"""A function together with all that it needs to run."""

from __future__ import annotations

from payload_ir.dialects import builtin
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.cloning import clone
from payload_ir.ir.graph import Block, Operation, Region
from payload_ir.schema.symbols import Symbols


def with_referents(function: Operation) -> list[Operation]:
    """The function, and the functions and globals that it names, directly or not."""
    found = [function]
    symbols = Symbols()
    for op in (op for definition in found for op in definition.walk()):
        for attribute in op.attributes.values():
            referent = symbols.resolve(op, attribute) if isinstance(attribute, SymbolRefAttr) else None
            if referent is not None and referent not in found:
                found.append(referent)
    return found


def copied_apart(definitions: list[Operation]) -> list[Operation]:
    """Copies, in a module of their own."""
    block = Block()
    builtin.Module.create(regions=[Region(block)])
    return [block.append(clone(op)) for op in definitions]
