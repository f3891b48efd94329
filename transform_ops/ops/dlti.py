"""The op that asks the payload about its target."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import dlti
from payload_ir.ir.attributes import StringAttr, TypeAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute
from payload_ir.schema import attribute
from payload_ir.schema.kinds import ANY_ATTR, array_of
from transform_ops.schema import Context, EachOp, OpHandle, Param, Produced, Silenceable, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL


class Query(EachOp, name="transform.dlti.query", syntax=f"$keys `at` $target {FUNCTIONAL}"):
    """Gives, for each op, what the nearest `#dlti` table on or around it holds under a path of strings and types.

    #dlti.map<"CPU" = #dlti.map<"L1" = 32768>>, ["CPU", "L1"]    ->    32768
    """

    target: OpHandle = reads()
    keys: Sequence[Attribute] = attribute(array_of(ANY_ATTR))
    found: Param = produces()

    is_query = True

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not all(isinstance(key, StringAttr | TypeAttr) for key in self.keys):
            raise self.definite(f"'{self.name}' keys of wrong type: only StringAttr and TypeAttr are allowed")
        try:
            return [dlti.query(target, self.keys)]
        except DiagnosticError as cause:
            failure = self.silenceable(f"'{self.name}' op failed to apply")
            raise Silenceable.of([*cause.diagnostics, *failure.diagnostics]) from None
