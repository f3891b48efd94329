"""Which functions a call may reach, and which calls may reach a function."""

from __future__ import annotations

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Operation, types_of
from payload_ir.schema import ConstantLike
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.symbols import Symbols


class CallGraph:
    """For all the code inside an op. An indirect call may reach each function of its type that is used as a value."""

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._symbols = Symbols()
        self._calls: dict[Operation, list[CallLike]] = {}

    def callees(self, call: CallLike) -> list[FunctionLike]:
        """Only those that have a body."""
        if call.callee_reference is not None:
            found = [callee] if (callee := call.resolve(self._symbols)) else []
        else:
            signature = types_of(call.passed), types_of(call.results)
            found = [f for f in self._used_as_values if (f.function_type.inputs, f.function_type.results) == signature]
        return [callee for callee in found if not callee.is_declaration]

    def callers(self, function: Operation) -> list[CallLike]:
        return self._callers.get(function, [])

    def is_referenced(self, function: FunctionLike) -> bool:
        return function in self._callers or function in self._used_as_values

    def taken_as_value(self, function: FunctionLike) -> list[Operation]:
        """The constants that name the function."""
        return self._used_as_values.get(function, [])

    def forget_calls(self) -> None:
        """For after calls were added or erased."""
        vars(self).pop("_callers", None)
        self._calls.clear()

    def calls_in(self, function: Operation) -> list[CallLike]:
        if function not in self._calls:
            self._calls[function] = function.walk(CallLike)
        return self._calls[function]

    @cached_property
    def _callers(self) -> dict[Operation, list[CallLike]]:
        callers: dict[Operation, list[CallLike]] = {}
        for call in self._root.walk(CallLike):
            for callee in self.callees(call):
                callers.setdefault(callee, []).append(call)
        return callers

    @cached_property
    def _used_as_values(self) -> dict[FunctionLike, list[Operation]]:
        constants: dict[FunctionLike, list[Operation]] = {}
        for op in self._root.walk(ConstantLike):
            named = self._symbols.resolve(op, name) if isinstance(name := op.constant, SymbolRefAttr) else None
            if isinstance(named, FunctionLike):
                constants.setdefault(named, []).append(op)
        return constants
