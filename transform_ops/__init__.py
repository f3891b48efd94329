"""The transform dialect, and what it takes to add an op to it."""

import transform_ops.catalog  # noqa: F401 - makes scripts readable
from transform_ops.schema import (
    Context,
    Definite,
    EachOp,
    OpHandle,
    Param,
    Silenceable,
    TransformOp,
    ValueHandle,
    consumes,
    produces,
    reads,
)
from transform_ops.schema.patterns import PatternsOp

__all__ = [
    "Context",
    "Definite",
    "EachOp",
    "OpHandle",
    "Param",
    "PatternsOp",
    "Silenceable",
    "TransformOp",
    "ValueHandle",
    "consumes",
    "produces",
    "reads",
]
