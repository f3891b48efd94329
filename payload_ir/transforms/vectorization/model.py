"""What the vectorizer needs to know of an op.

A scalar op in the body of a structured op needs no model: the `Elementwise` trait says that it also works on vectors.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import ModelTable
from payload_ir.transforms.vectorization.options import Options

_Op = TypeVar("_Op", bound=Operation)


class Vectorization(Generic[_Op]):
    """An op on tensors or buffers, seen as reads into vectors, arithmetic on those, and writes of the results."""

    applies_greedily: ClassVar[bool] = True
    """Whether `vectorize_children_and_apply_patterns` takes the op too, and not only `vectorize`."""

    def __init__(self, op: _Op) -> None:
        self.op = op

    def build(self, builder: Builder, options: Options) -> Sequence[Value]:
        """Builds the vector form, and gives the values that replace the op's results.

        Refuses, before it builds anything, if the op has no vector form under these options.
        """
        raise NotImplementedError

    def refusal(self, reason: str) -> Refusal:
        return Refusal(reason, self.op.location)


VECTORIZATIONS = ModelTable[Callable[[Any], Vectorization[Any]]]("payload_ir.transforms.vectorization.models")


def can_vectorize(op: Operation) -> bool:
    """Whether ops of its kind have a vector form. This one may still be refused."""
    return VECTORIZATIONS.get(op) is not None


def vectorization_of(op: Operation) -> Vectorization[Operation]:
    if (model := VECTORIZATIONS.get(op)) is None:
        raise Refusal(f"'{op.name}' has no vector form", op.location)
    return model(op)
