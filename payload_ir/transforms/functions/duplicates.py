"""Merges functions that differ only in their names."""

from __future__ import annotations

from collections.abc import Hashable

from payload_ir.analysis.symbol_uses import symbol_users
from payload_ir.dialects import func
from payload_ir.dialects.builtin import Module
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.cleanup.cse import contents


@define_pass("duplicate-function-elimination")
def eliminate_duplicate_functions(rewriter: Rewriter, root: Operation) -> None:
    """Keeps the first of the functions in a module that differ only in their names, and has it used for all.

    func @f(%a) { return %a }          func @f(%a) { return %a }
    func @g(%a) { return %a }    ->    call @f(%x)
    call @g(%x)
    """
    if not isinstance(root, Module):
        refusal = root.error("trying to schedule pass 'DuplicateFunctionEliminationPass' on an unsupported operation")
        raise refusal.advise("'duplicate-function-elimination' runs on a module")
    users = symbol_users(root.root)
    for duplicate, kept in _duplicates(root).items():
        old, new = SymbolRefAttr(duplicate.sym_name), SymbolRefAttr(kept.sym_name)
        keys = {user: [key for key, value in user.attributes.items() if value is old] for user in users[duplicate]}
        if sum(map(len, keys.values())) < len(users[duplicate]):
            continue  # it is named from another module, or inside an attribute whose meaning is not known
        for user, naming in keys.items():
            if not user.erased:
                rewriter.modify(user, attributes=user.attributes | dict.fromkeys(naming, new))
        rewriter.erase(duplicate)


def _duplicates(root: Module) -> dict[func.Func, func.Func]:
    """Maps each duplicate to the first equal function of its own module: elsewhere, names mean other symbols."""
    firsts: dict[Hashable, func.Func] = {}
    found = {}
    for function in root.walk(func.Func):
        if not function.is_declaration:
            attributes = frozenset(item for item in function.attributes.items() if item[0] != "sym_name")
            first = firsts.setdefault((function.parent, attributes, contents(function)), function)
            if first is not function:
                found[function] = first
    return found
