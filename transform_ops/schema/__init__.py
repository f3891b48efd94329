"""How a transform op is declared."""

from transform_ops.schema.context import Context, Payload
from transform_ops.schema.failures import Definite, Silenceable
from transform_ops.schema.handles import OpHandle, Param, ValueHandle
from transform_ops.schema.op import EachOp, MatchOp, Produced, Related, Relation, TransformOp, consumes, produces, reads

__all__ = [
    "Context",
    "Definite",
    "EachOp",
    "MatchOp",
    "OpHandle",
    "Param",
    "Payload",
    "Produced",
    "Related",
    "Relation",
    "Silenceable",
    "TransformOp",
    "ValueHandle",
    "consumes",
    "produces",
    "reads",
]
