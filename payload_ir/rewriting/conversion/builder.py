"""What a conversion pattern works with: MLIR's `ConversionPatternRewriter` and the op's adaptor, in one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

from payload_ir.ir.graph import Block, Operation, Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.conversion.state import ConversionState
from payload_ir.rewriting.conversion.types import TypeConverter
from payload_ir.rewriting.patterns import PatternTable
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.op import Op
from payload_ir.schema.symbols import SymbolTable
from payload_ir.schema.traits import may_hold_branches


class NotConvertible(Exception):
    """Ends a pattern, as not matching, from wherever it meets something that it can't convert."""


class ConversionBuilder(Builder):
    """Inserts before the op that is being converted. Whatever a pattern did is undone if it does not match."""

    def __init__(self, rewriter: Rewriter, op: Operation, types: TypeConverter, state: ConversionState) -> None:
        assert op.block is not None
        super().__init__(rewriter, op.block, op, op)
        self.op = op
        self.types = types
        self.state = state
        self.target = state.target
        self._casts = state.casts

    def move_to(self, block: Block, anchor: Operation | None = None) -> None:
        """From now on it inserts into this block: before `anchor`, or else at the end."""
        self.block, self.anchor = block, anchor

    def no_match(self, reason: str) -> Literal[False]:
        return self.rewriter.no_match(reason)

    def check_can_branch(self) -> None:
        """Ends the pattern, as not matching, unless the op's block may be split."""
        parent = self.op.parent
        if isinstance(parent, Op) and not may_hold_branches(parent):
            raise NotConvertible(f"it needs branches, which the '{parent.name}' around it cannot hold")

    @property
    def symbol_table(self) -> Operation:
        if (table := self.op.enclosing(SymbolTable)) is None:
            raise NotConvertible("it needs a module around it, to declare a symbol in")
        return table

    def find_symbol(self, name: str) -> Operation | None:
        return self.rewriter.analyses[CachedSymbols].resolve(self.op, name)

    def add_symbol(self, symbol: Operation) -> Operation:
        """Inserts it at the top of the module."""
        symbol.location = self.location
        return self.rewriter.at_start(self.symbol_table.regions[0].entry).insert(symbol)

    def expanded_type(self, type: Type) -> tuple[Type, ...]:
        """The types that stand for this one. If it can't be converted, the pattern ends as not matching."""
        if (types := self.types.expand(type)) is None:
            raise NotConvertible(f"the type '{type}' has no conversion")
        return types

    def converted_type(self, type: Type) -> Type:
        """Like `expanded_type`, for a pattern that needs exactly one."""
        if len(types := self.expanded_type(type)) != 1:
            raise NotConvertible(f"the type '{type}' converts to {len(types)} types, not one")
        return types[0]

    def expanded(self, value: Value) -> Sequence[Value]:
        """The values of converted type that stand for this one."""
        return self._casts.to_target(value, self.expanded_type(value.type), self.types)

    def converted(self, value: Value) -> Value:
        """The one value of converted type that stands for this one."""
        return self._casts.to_target(value, (self.converted_type(value.type),), self.types)[0]

    @property
    def operands(self) -> list[Value]:
        """The op's operands, converted."""
        return [self.converted(operand) for operand in self.op.operands]

    @property
    def result_types(self) -> list[Type]:
        """The types of the op's results, converted."""
        return [self.converted_type(result.type) for result in self.op.results]

    def replace(self, replacement: Operation | Sequence[Value | Sequence[Value]]) -> Literal[True]:
        """Erases the op in favour of another, or of one or several values for each result. Their types may differ."""
        by = replacement if isinstance(replacement, Operation) else None
        if by and by.block is None:
            self.insert(by)
        replacement = replacement.results if isinstance(replacement, Operation) else replacement
        if self.types.has_rules and self.op.results and not self.op.regions:
            final = [new for new in replacement if isinstance(new, Value) and self._is_final(new)]
            if len(final) == len(replacement) == len(self.op.results):
                self._casts.replace_later(self.op, final, by, self.types)
                return True
        if by and types_of(by.results) == types_of(self.op.results):
            self.rewriter.replace(self.op, by)
            return True
        here = self.rewriter.before(self.op)  # the pattern may have split the block
        restored = [
            self._casts.to_source(here, [new] if isinstance(new, Value) else new, old.type, self.types)
            for old, new in zip(self.op.results, replacement, strict=True)
        ]
        self.rewriter.replace(self.op, restored)
        return True

    def _is_final(self, value: Value) -> bool:
        """Whether no pattern will replace it in turn."""
        return value.producer is not None and bool(self.target.is_legal(value.producer))

    def convert_signature(
        self,
        block: Block,
        expand: Callable[[Type], Sequence[Type]] | None = None,
        pack: Callable[[Type, Sequence[Value]], Value] | None = None,
    ) -> None:
        """Gives a block arguments of converted types, or of those that `expand` gives for each.

        ^bb(%c: complex<f32>):    ->    ^bb(%re: f32, %im: f32):
                                          %c = cast %re, %im to complex<f32>

        `pack` builds a value of converted type from those that `expand` asked for. The ops that branch to the block are
        left to their own patterns.
        """
        place = self.block, self.anchor
        self.move_to(block, block.first)
        for old in reversed(block.arguments):  # as mlir-opt orders the casts
            types = tuple((expand or self.expanded_type)(old.type))
            if types != (old.type,):
                new = [self.rewriter.add_argument(block, type, old.position) for type in types]
                if old.is_used:
                    values = [pack(old.type, new)] if pack else new
                    self.rewriter.replace_uses(old, self._casts.to_source(self, values, old.type, self.types))
                self.rewriter.erase_arguments(block, [old.position])
        self.move_to(*place)


ConversionPattern = Callable[[Any, ConversionBuilder], bool]
"""Ends in `return builder.replace(...)` or `return builder.no_match(reason)`, or updates its op and says True."""


class ConversionPatterns(PatternTable[ConversionPattern]):
    """A set of conversion patterns. With a `package`, those of each dialect are loaded from it on first use."""

    builder: type[ConversionBuilder] = ConversionBuilder
    """What its patterns take."""
