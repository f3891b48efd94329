"""What the model of an op may ask about the rest of the program."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.bufferization.alias_sets import AliasSet
from payload_ir.transforms.bufferization.options import Options


class Alias(NamedTuple):
    """If `use` stays in place, then `value` may share its buffer: MLIR's `AliasingValue`."""

    use: Use
    value: Value
    equivalent: bool = True
    """Whether the value would be all of that buffer, and not just a part."""
    definite: bool = True
    """False where the value may also take another operand's buffer."""
    provided: Sequence[tuple[Value, Value]] = ()
    """Pairs of values that must be equivalent for `equivalent` to hold."""


class Summary(NamedTuple):
    """What a caller may assume of a function, as in MLIR's `FuncAnalysisState`.

    The numbers are positions of arguments and results.
    """

    read: frozenset[int]
    written: frozenset[int]
    aliasing_results: dict[int, list[int]]
    """For each argument, the results that may share its buffer."""
    equivalent_argument: dict[int, int]
    """For each result that is certain to be the buffer of an argument, that argument."""
    shared_results: Sequence[tuple[int, int]] = ()
    read_only_results: frozenset[int] = frozenset()


class AnalysisState(Protocol):
    """Facts that hold whichever operands stay in place. `TensorFlow` computes them."""

    options: Options
    symbols: Symbols
    summaries: dict[Operation, Summary]

    def is_bufferizable(self, op: Operation) -> bool:
        """Whether the op has a model, and the options do not exclude it."""

    def involves_tensors(self, op: Operation) -> bool:
        """Whether the op takes or defines a tensor."""

    def writes(self, use: Use) -> bool:
        """Whether the op would write to the operand's buffer."""

    def is_read(self, value: Value) -> bool:
        """Whether some use needs the contents."""

    def is_definition(self, value: Value) -> bool:
        """Whether the value gets its contents where it is defined."""

    def trace(self, value: Value, stop: Callable[[Value], bool]) -> Iterator[Value]:
        """Walks back through the operands that a value may alias, and gives the value at which each path ends."""


class OneShotAnalysisState(Protocol):
    """Which tensors share a buffer, given the operands that stay in place. `OneShotAnalysis` decides that."""

    root: Operation

    def is_in_place(self, use: Use) -> bool:
        """Whether the op works on the operand's own buffer."""

    def alias_set(self, value: Value) -> AliasSet:
        """The tensors that may share the value's buffer, with the reads and writes of it."""

    def may_alias(self, left: Value, right: Value) -> bool:
        """Whether the two may share a buffer."""

    def are_equivalent(self, left: Value, right: Value) -> bool:
        """Whether the two are certain to be the same buffer."""
