"""The transform dialect, and what it takes to add an op to it."""

import transform_ops.catalog  # noqa: F401 - makes scripts readable
from payload_ir import Refusal
from transform_ops.schema import (
    Context,
    Definite,
    EachOp,
    MatchOp,
    OpHandle,
    Param,
    Payload,
    Produced,
    Silenceable,
    TransformOp,
    ValueHandle,
    consumes,
    produces,
    reads,
)
from transform_ops.schema.patterns import ConversionPatternsOp, PatternsOp, TypeConverterOp

__all__ = [
    "Context",
    "ConversionPatternsOp",
    "Definite",
    "EachOp",
    "MatchOp",
    "OpHandle",
    "Param",
    "PatternsOp",
    "Payload",
    "Produced",
    "Refusal",
    "Silenceable",
    "TransformOp",
    "TypeConverterOp",
    "ValueHandle",
    "consumes",
    "produces",
    "reads",
]
