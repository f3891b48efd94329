"""Dead code elimination, of ops and of symbols."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from payload_ir.analysis.symbol_uses import is_internal, symbols_used_by
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, children_of
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import Symbol, Symbols, SymbolTable
from payload_ir.schema.traits import is_dead


def eliminate_dead_code(rewriter: Rewriter, root: Operation) -> bool:
    """Erases the ops inside `root` whose results are unused and that have no effect. Says whether it found any.

    %a = addi %x, %y    ->    return %x
    return %x
    """
    changed = False
    pending = root.walk()[1:]
    while pending:
        op = pending.pop()
        if not op.erased and is_dead(op):
            producers = (operand.producer for member in op.walk() for operand in member.operands)
            pending += (
                producer for producer in producers if producer and producer is not root and root.contains(producer)
            )
            rewriter.erase(op)
            changed = True
    return changed


def eliminate_dead_symbols(rewriter: Rewriter, root: Operation) -> None:
    """Erases the symbols that cannot be reached from outside or from code that can.

    func private @unused()    ->    func @main()
    func @main()
    """
    if not isinstance(root, SymbolTable):
        raise Refusal(f"'{root.name}' op does not define a symbol table", root.location)
    live = _live_members(root)
    for table in root.walk(SymbolTable):
        if not table.erased:
            unreached = [op for op in children_of(table) if op not in live]
            rewriter.erase_together([op for op in unreached if not any(result.is_used for result in op.results)])


SYMBOL_DCE = define_pass("symbol-dce")(eliminate_dead_symbols)


@define_pass("symbol-privatize")
def privatize_symbols(rewriter: Rewriter, root: Operation, *, exclude: Sequence[str] = ()) -> None:
    """Makes the symbols directly inside its target private, so that the unused ones can be erased.

    func @f()    ->    func private @f()
    """
    for op in children_of(root):
        if isinstance(op, Symbol) and op.sym_name not in exclude:
            rewriter.update(op, sym_visibility="private")


def _live_members(root: Operation) -> Collection[Operation]:
    symbols = Symbols()

    def kept_alive_by(op: Operation) -> Iterator[Operation]:
        if isinstance(op, SymbolTable):
            yield from (member for member in children_of(op) if not is_internal(member, root))
        else:
            yield from children_of(op)
        if op is not root:
            yield from symbols_used_by(op, symbols)

    return reachable_from([root], kept_alive_by)
