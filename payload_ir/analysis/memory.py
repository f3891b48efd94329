"""Which ops of a function may access which buffers."""

from __future__ import annotations

from functools import cached_property

from payload_ir.analysis.aliasing import Aliasing, Origin, buffers_among
from payload_ir.dialects import cf, func, vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import Op
from payload_ir.schema.functions import CallLike
from payload_ir.schema.symbols import symbol_name


class Memory:
    """Which ops may access a buffer. A call may access any; another op of unknown effects, those that it is given."""

    def __init__(self, function: Operation) -> None:
        self._function = function
        self.aliasing = Aliasing(function)

    def may_touch(self, op: Operation, buffer: Value) -> bool:
        effects = op.effects() if isinstance(op, Op) and not isinstance(op, vector.Print | cf.Assert) else None
        if effects is not None:
            return any(effect.value is None or self.may_alias(effect.value, buffer) for effect in effects)
        return isinstance(op, CallLike) or any(
            self.may_alias(operand, buffer) for operand in buffers_among(op.operands)
        )

    def may_alias(self, left: Value, right: Value) -> bool:
        """Different arguments count as apart, unless a call in the module may pass one buffer for both."""
        if not self.aliasing.may_alias(left, right):
            return False
        if not self.aliasing.origins(left) == self.aliasing.origins(right) == Origin.ARGUMENT:
            return True
        these, those = self._arguments_behind(left), self._arguments_behind(right)
        return any(
            one == other
            or any(caller.may_alias(call.operands[one], call.operands[other]) for call, caller in self._calls)
            for one in these
            for other in those
        )

    def _arguments_behind(self, buffer: Value) -> list[int]:
        sources = self.aliasing.upstream(self.aliasing.base(buffer))
        return [argument.position for argument in self._function.regions[0].entry.arguments if argument in sources]

    @cached_property
    def _calls(self) -> list[tuple[func.Call, Aliasing]]:
        scope = self._function.parent or self._function
        calls = [call for call in scope.walk(func.Call) if call.callee == symbol_name(self._function)]
        return [(call, Aliasing(call.enclosing(func.Func) or scope)) for call in calls]
