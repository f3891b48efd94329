"""The transform ops that hold PDL patterns and match with them."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.graph import Region
from payload_ir.schema import NoTerminator, attribute, region
from payload_ir.schema.kinds import SYMBOL_PATH
from payload_ir.schema.symbols import Symbols, SymbolTable
from transform_ops.ops.pdl.patterns import Pattern
from transform_ops.ops.sequences import PossiblyTopLevel
from transform_ops.schema import Context, OpHandle, Related, Relation, TransformOp, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL


class WithPdlPatterns(
    PossiblyTopLevel,
    SymbolTable,
    NoTerminator,
    name="transform.with_pdl_patterns",
    syntax="($target^ `:` type($target))? attr-dict-with-keyword $body",
):
    """Holds PDL patterns, and runs one transform op that can match with them."""

    target: OpHandle | None = reads()
    body: Region = region()

    default_dialect = "transform"

    def apply(self, context: Context) -> None:
        context.run_block(self.body.entry, self.scope(context))

    def verify(self) -> None:
        others = [op for op in self.body.entry.ops if not isinstance(op, Pattern)]
        if odd := next((op for op in others if not isinstance(op, PossiblyTopLevel)), None):
            raise self.error("expects only pattern and top-level transform ops in its body").note(
                "offending op", odd.location
            )
        if len(others) > 1:
            raise (
                self.error("expects only one non-pattern op in its body")
                .note("first non-pattern op", others[0].location)
                .note("second non-pattern op", others[1].location)
            )
        if outer := self.enclosing(WithPdlPatterns):
            raise self.error("cannot be nested").note("parent operation", outer.location)
        if not others:
            raise self.error("expects at least one non-pattern op")


class PdlMatch(
    TransformOp,
    name="transform.pdl_match",
    syntax=f"$pattern_name `in` $target {FUNCTIONAL}",
):
    """Finds the ops inside the targets that a PDL pattern matches. Inner ops come before outer ones."""

    target: OpHandle = reads()
    pattern_name: SymbolRefAttr = attribute(SYMBOL_PATH)
    matched: OpHandle = produces()

    is_query = True

    def relations(self) -> Iterable[Related]:
        return [(self.matched, Relation.NESTED, self.target)]

    def apply(self, context: Context) -> None:
        pattern = Symbols().resolve(self, self.pattern_name)
        if not isinstance(pattern, Pattern):
            raise self.definite(f"could not find pattern '{self.pattern_name.root}'")
        context[self.matched] = [
            op for root in context[self.target] for op in root.walk_post_order() if pattern.matches(op)
        ]
