"""What a transform op sees of the interpreter."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, overload

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.diagnostics import Diagnostic
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.terms import Attribute
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.registry import Registry
from transform_ops.schema.failures import Silenceable
from transform_ops.schema.handles import Entity, OpHandle, Param, ValueHandle

Payload = Sequence[Entity]

KnobValue = bool | int | float | str | Attribute
"""An option of a knob, or its text. That of `transform.tune.alternatives` is the number of a region."""
Knobs = Mapping[str, KnobValue]


class Context(Protocol):
    rewriter: Rewriter
    """Changes the payload, and keeps handles up to date as it does."""
    registry: Registry
    root: Operation
    """The payload op that the script was given."""
    extra_bindings: Sequence[Payload]
    """What the entry point's further arguments point at."""
    knobs: Knobs
    """The choices that were made outside the script."""
    is_mlir_17: bool
    """Whether the entry point is a top-level `transform.sequence`, so that options have that version's defaults."""

    @overload
    def __getitem__(self, handle: OpHandle) -> list[Operation]: ...
    @overload
    def __getitem__(self, handle: ValueHandle) -> list[Value]: ...
    @overload
    def __getitem__(self, handle: Param) -> list[Attribute]: ...
    @overload
    def __getitem__(self, handle: Value) -> Payload: ...

    def __setitem__(self, result: Value, payload: Iterable[Entity]) -> None:
        """Results that an op leaves unset are empty."""

    def emit(self, diagnostic: Diagnostic) -> None:
        """Reports a remark or a warning."""

    def run_block(self, block: Block, arguments: Sequence[Payload], *, suppress: bool = False) -> list[Payload]:
        """Applies the ops of a block and gives what it yields. `suppress` goes on past silenceable failures."""

    def run_past_failures(self, block: Block, arguments: Sequence[Payload]) -> tuple[list[Payload], list[Silenceable]]:
        """Applies all ops of a block, and gives what it yields and the silenceable failures on the way."""

    def run_until_failure(self, block: Block, arguments: Sequence[Payload]) -> tuple[list[Payload], Silenceable | None]:
        """Gives what a block yields and the failure that stopped it. Handles that it did not reach are empty."""

    def find_sequence(self, user: Operation, reference: str | SymbolRefAttr) -> FunctionLike:
        """The definition of a named sequence, in the script or a library. Its absence is a definite failure."""

    def handles_to(self, entity: Operation | Value) -> list[Value]:
        """The valid handles that point at a payload op or value."""
