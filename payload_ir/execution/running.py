"""Running one function on numpy arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from payload_ir.analysis.evaluation import Undefined
from payload_ir.dialects import func
from payload_ir.execution.buffers import Allocation, Buffer, Storage, spell_shape
from payload_ir.execution.cells import (
    Array,
    Cells,
    as_scalar,
    decode,
    encode,
    make_cells,
    number_of,
    shape_of_type,
    splat,
)
from payload_ir.execution.faults import BoundReached, ExecutionError, Fault, FaultKind, Site, Trap, Unsupported
from payload_ir.execution.limits import Limits, bound_error
from payload_ir.execution.machine import Datum, Machine
from payload_ir.execution.memory import MemoryFigures
from payload_ir.execution.printing import Token
from payload_ir.execution.semantics.func import invoke
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.location import Location
from payload_ir.ir.runtime import bulk_work
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    AnyMemRefType,
    FloatType,
    RankedType,
    ShapedType,
    VectorType,
    element_type,
    sizes_compatible,
)
from payload_ir.schema.symbols import symbol_name


class Contents(NamedTuple):
    """What a result or a buffer held when the run ended."""

    number: NumberType
    cells: Cells

    def as_array(self) -> Array:
        """Masked where an element is uninitialized or poison, if any is."""
        numbers, flawed = decode(self.cells["bits"].copy(), self.number), self.cells["flaw"] != 0
        return np.ma.MaskedArray(numbers, flawed) if flawed.any() else numbers


class Leak(NamedTuple):
    fault: Fault
    holder: str | None
    """The function that should have freed the buffer. None if that was left to the programmer."""


@dataclass
class Execution:
    """What one run of a function did."""

    faults: list[Fault]
    """All but leaks. If the run did not finish, the last one stopped it."""
    memory: MemoryFigures
    steps: int
    _output: list[Token]
    _end: Location | None = None
    _results: list[Contents] = field(default_factory=list)
    _buffers: dict[int, Contents] = field(default_factory=dict)
    _globals: dict[str, Contents] = field(default_factory=dict)
    _leaks: list[Leak] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return self._end is not None

    @property
    def results(self) -> list[Array]:
        """A scalar is an array without axes. Elements that are uninitialized or poison are masked."""
        return [result.as_array() for result in self._results]

    @property
    def buffers(self) -> dict[int, Array]:
        """What each memref argument holds afterwards, by its position."""
        return {position: contents.as_array() for position, contents in self._buffers.items()}

    @property
    def printed(self) -> str:
        return "".join(map(str, self._output))

    @property
    def leaks(self) -> list[Fault]:
        """One for each op whose buffers were neither freed nor returned."""
        return [leak.fault for leak in self._leaks]


def qualified_name(function: Operation) -> str:
    """With the names of the inner modules around it, as in `inner::f`."""
    outer = [symbol_name(op) for op in function.ancestors() if op.parent is not None]
    return "::".join(filter(None, [*reversed(outer), symbol_name(function)]))


def functions_in(root: Operation) -> dict[str, func.Func]:
    """Those with a body. Where unnamed modules hold the same name, the later ones are `f#2` and so on."""
    found: dict[str, func.Func] = {}
    seen: Counter[str] = Counter()
    for function in root.walk(func.Func):
        if not function.is_declaration:
            name = qualified_name(function)
            seen[name] += 1
            found[name if seen[name] == 1 else f"{name}#{seen[name]}"] = function
    return found


def find_function(root: Operation, name: str) -> func.Func:
    functions = functions_in(root)
    if (function := functions.get(name := name.removeprefix("@"))) is None:
        raise ExecutionError(f"there is no function @{name} with a body", root.location).advise(
            did_you_mean(name, functions) or (f"there are: {', '.join(list(functions)[:10])}" if functions else None)
        )
    return function


def execute(
    module: Operation,
    name: str,
    *arguments: Any,
    max_steps: int = Limits.steps,
    max_memory: int = Limits.memory,
) -> Execution:
    """Runs a function on numbers and arrays, which it does not change. A fault of the program is in the answer.

    Raises ExecutionError for unfit arguments, for an op that the machine can't run, and at a bound.
    """
    return run_function(find_function(module, name), arguments, Limits(max_steps, max_memory))


def run_function(
    function: func.Func,
    arguments: Sequence[Any],
    limits: Limits,
    *,
    gap: int = 0,
    tick: Callable[[int], None] | None = None,
) -> Execution:
    """`gap` spreads out the buffers whose types leave their layout open. A buffer given as a Blank is uninitialized."""
    parameters = function.body.entry.arguments
    if len(arguments) != len(parameters):
        message = f"@{function.sym_name} takes {len(parameters)} arguments, but {len(arguments)} were given"
        raise ExecutionError(message, function.location)
    machine = Machine(function, limits, tick)
    execution = Execution(machine.faults, machine.memory.figures, 0, machine.output)
    try:
        with np.errstate(all="ignore"), bulk_work():
            given = [_admit(*pair, machine, gap) for pair in zip(arguments, parameters, strict=True)]
            results, machine.op = invoke(machine, function, given)
            _collect(execution, machine, given, results)
    except Trap as trap:
        machine.faults.append(trap.at(machine.op.location))
    except (Undefined, ZeroDivisionError) as error:
        reason = str(error) if isinstance(error, Undefined) else "division by zero"
        machine.faults.append(Fault(FaultKind.UNDEFINED, reason, machine.op.location))
    except Unsupported as error:
        raise ExecutionError(f"cannot run '{machine.op.name}': {error}", machine.op.location) from None
    except (BoundReached, RecursionError, MemoryError) as error:
        reason = str(error) if isinstance(error, BoundReached) else "the run needs more memory than there is"
        raise bound_error(reason, machine.op.location) from None
    execution.steps = machine.steps
    return execution


class Blank(NamedTuple):
    """Stands for a buffer of this shape that holds nothing yet."""

    shape: tuple[int, ...]


def _admit(argument: Any, parameter: Value, machine: Machine, gap: int) -> Datum:
    type = parameter.type
    if isinstance(argument, Blank):
        return machine.allocate(Storage.ARGUMENT, type, argument.shape, gap)
    cells = _cells_for(np.asarray(argument), parameter)
    if not isinstance(type, AnyMemRefType):
        return cells if isinstance(type, ShapedType) else as_scalar(cells.item())
    rank = cells.ndim - len(shape_of_type(type.element))
    buffer = machine.allocate(Storage.ARGUMENT, type, cells.shape[:rank], gap)
    buffer.allocation.origin = parameter.location
    machine.memory.write(buffer, cells)
    return buffer


def _cells_for(array: Array, parameter: Value) -> Cells:
    type, number = parameter.type, number_of(parameter.type)

    def misfit(given: str) -> ExecutionError:
        return ExecutionError(
            f"argument #{parameter.position} is a '{type}', but was given {given}", parameter.location
        )

    lanes = shape_of_type(element_type(type)) if isinstance(type, AnyMemRefType) else ()
    has_rank = isinstance(type, RankedType | VectorType) or not isinstance(type, ShapedType)
    if has_rank and not sizes_compatible(array.shape, shape_of_type(type) + lanes):
        raise misfit(f"the shape {spell_shape(array.shape)}" if array.ndim else "a scalar")
    is_whole = array.dtype.kind in "biu" or (array.dtype == object and all(isinstance(x, int) for x in array.flat))
    if isinstance(number, FloatType):
        if not is_whole and not np.can_cast(array.dtype, np.longdouble) and not np.can_cast(array.dtype, float):
            raise misfit(f"elements of type {array.dtype}")
    elif array.size and not is_whole:
        raise misfit(f"elements of type {array.dtype}")
    elif array.size and not -(1 << number.width >> 1) <= int(array.min()) <= int(array.max()) < 1 << number.width:
        raise misfit(f"numbers from {array.min()} to {array.max()}")
    return make_cells(number, encode(array, number))


def _contents(datum: Datum, type: Type, machine: Machine) -> Contents:
    number = number_of(type)
    if isinstance(datum, Buffer):
        return Contents(number, machine.memory.read(datum))
    assert not isinstance(datum, Operation)
    return Contents(number, splat(type, datum) if isinstance(datum, int) else datum)


def _collect(execution: Execution, machine: Machine, arguments: Sequence[Datum], results: Sequence[Datum]) -> None:
    """Looks at what the function leaves behind, as its caller would."""
    end, function = machine.op, machine.function
    for position, (datum, value) in enumerate(zip(results, end.operands, strict=True)):
        if isinstance(datum, Buffer) and datum.allocation.freed_at is not None:
            raise Trap(FaultKind.USE_AFTER_FREE, "this returns a buffer that is gone", *datum.allocation.history)
        execution._results.append(_contents(datum, value.type, machine))
        machine.expose(execution._results[-1].cells, f"result #{position}", end.location)
    for datum, parameter in zip(arguments, function.regions[0].entry.arguments, strict=True):
        if isinstance(datum, Buffer):
            execution._buffers[parameter.position] = _contents(datum, parameter.type, machine)
    for definition, buffer in machine.globals.items():
        if not buffer.allocation.is_constant:
            execution._globals[qualified_name(definition)] = _contents(buffer, buffer.element, machine)
    returned = {buffer.allocation for buffer in map(machine.buffer_behind, results) if buffer}
    execution._leaks = _leaks([allocation for allocation in machine.memory.heap if allocation not in returned], end)
    execution._end = end.location


def _leaks(lost: Sequence[Allocation], end: Operation) -> list[Leak]:
    groups: dict[tuple[Location, Operation | None], list[int]] = {}
    for allocation in lost:
        groups.setdefault((allocation.origin, allocation.holder), []).append(allocation.size)
    leaks = []
    for (origin, holder), sizes in groups.items():
        amount = "a buffer" if len(sizes) == 1 else f"{len(sizes)} buffers"
        message = f"{amount} allocated here, of {sum(sizes)} bytes, {'is' if len(sizes) == 1 else 'are'} never freed"
        site = Site("still live when the run ends here", end.location)
        leaks.append(Leak(Fault(FaultKind.LEAK, message, origin, (site,)), holder and qualified_name(holder)))
    return leaks
