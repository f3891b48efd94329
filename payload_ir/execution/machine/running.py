"""Running one function on numpy arrays."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from payload_ir.analysis.evaluation import Undefined
from payload_ir.dialects import func
from payload_ir.execution.machine.buffers import Allocation, Buffer, Storage, print_shape
from payload_ir.execution.machine.cells import (
    Array,
    Cells,
    encode,
    make_cells,
    number_of,
    scalar_at,
    shape_of_type,
    splat,
)
from payload_ir.execution.machine.core import Datum, Machine, Watcher
from payload_ir.execution.machine.faults import BoundReached, ExecutionError, Fault, FaultKind, Site, Trap, Unsupported
from payload_ir.execution.machine.limits import Limits, bound_error
from payload_ir.execution.machine.outcome import Contents, Ending, Execution, Leak
from payload_ir.execution.semantics.func import invoke
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.location import Location
from payload_ir.ir.runtime import bulk_work
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    AnyMemRefType,
    ComplexType,
    FloatType,
    RankedType,
    ShapedType,
    VectorType,
    element_type,
    sizes_compatible,
)
from payload_ir.plugins import Plugin, registry_with
from payload_ir.schema.registry import active_registry
from payload_ir.schema.symbols import qualified_name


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
    plugins: Sequence[Plugin] = (),
) -> Execution:
    """Runs a function on numbers and arrays, which it does not change. A fault of the program is in the answer.

    `plugins` are needed for their models of built-in ops; those of their own ops count in any case.
    Raises ExecutionError for unfit arguments, for an op that the machine can't run, and at a bound.
    """
    with (registry_with(plugins) if plugins else active_registry()).activated():
        return run_function(find_function(module, name), arguments, Limits(max_steps, max_memory))


def run_function(
    function: func.Func,
    arguments: Sequence[Any],
    limits: Limits,
    *,
    gap: int = 0,
    tick: Callable[[int], None] | None = None,
    clock: Callable[[], float] = time.time,
    watcher: Watcher | None = None,
) -> Execution:
    """`gap` spreads out the buffers whose types leave their layout open. A buffer given as a Blank is uninitialized."""
    parameters = function.body.entry.arguments
    if len(arguments) != len(parameters):
        message = f"@{function.sym_name} takes {len(parameters)} arguments, but {len(arguments)} were given"
        raise ExecutionError(message, function.location)
    machine = Machine(function, limits, tick, clock, watcher)
    figures, ending = machine.memory.figures, None
    try:
        with np.errstate(all="ignore"), bulk_work():
            given = [_admit(*pair, machine, gap) for pair in zip(arguments, parameters, strict=True)]
            results, machine.op = invoke(machine, function, given)
            ending = _ending(machine, given, results)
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
    finally:
        machine.close()
    return Execution(machine.faults, figures, machine.steps, machine.output, ending, "".join(machine.error_output))


class Blank(NamedTuple):
    """Stands for a buffer of this shape that holds nothing yet."""

    shape: tuple[int, ...]


def _admit(argument: Any, parameter: Value, machine: Machine, gap: int) -> Datum:
    type = parameter.type
    if isinstance(argument, Blank):
        return machine.allocate(Storage.ARGUMENT, type, argument.shape, gap)
    cells = cells_for(np.asarray(argument), parameter)
    if not isinstance(type, AnyMemRefType):
        return cells if isinstance(type, ShapedType) else scalar_at(cells)
    rank = cells.ndim - len(shape_of_type(type.element))
    buffer = machine.allocate(Storage.ARGUMENT, type, cells.shape[:rank], gap)
    buffer.allocation.origin = parameter.location
    machine.memory.write(buffer, cells)
    if cells.size < buffer.allocation.cells.size:
        buffer.allocation.gaps = buffer.allocation.cells["flaw"] != 0
    return buffer


def cells_for(array: Array, parameter: Value) -> Cells:
    """Converts the numbers to the parameter's type, or raises ExecutionError."""
    type, number = parameter.type, number_of(parameter.type)

    def misfit(given: str) -> ExecutionError:
        return ExecutionError(
            f"argument #{parameter.position} is a '{type}', but was given {given}", parameter.location
        )

    lanes = shape_of_type(element_type(type)) if isinstance(type, AnyMemRefType) else ()
    has_rank = isinstance(type, RankedType | VectorType) or not isinstance(type, ShapedType)
    if has_rank and not sizes_compatible(array.shape, shape_of_type(type) + lanes):
        raise misfit(f"the shape {print_shape(array.shape)}" if array.ndim else "a scalar")
    is_whole = array.dtype.kind in "biu" or (array.dtype == object and all(isinstance(x, int) for x in array.flat))
    if isinstance(number, FloatType | ComplexType):
        widest = (np.clongdouble, complex) if isinstance(number, ComplexType) else (np.longdouble, float)
        if not is_whole and not any(np.can_cast(array.dtype, wide) for wide in widest):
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
    assert isinstance(datum, int | np.ndarray)
    return Contents(number, splat(type, datum) if isinstance(datum, int) else datum)


def _ending(machine: Machine, arguments: Sequence[Datum], results: Sequence[Datum]) -> Ending:
    """Looks at what the function leaves behind, as its caller would."""
    end, ending = machine.op, Ending(machine.op.location, poisons=machine.poisons)
    machine.memory.transfers.clear()  # the caller may wait for them
    for position, (datum, value) in enumerate(zip(results, end.operands, strict=True)):
        if isinstance(datum, Buffer) and datum.allocation.whole.freed_at is not None:
            raise Trap(FaultKind.USE_AFTER_FREE, "this returns a buffer that is gone", *datum.allocation.history)
        ending.results.append(_contents(datum, value.type, machine))
        machine.expose(ending.results[-1].cells, f"result #{position}", end.location)
    for position, datum in enumerate(arguments):
        if isinstance(datum, Buffer):
            ending.buffers[position] = _contents(datum, datum.element, machine)
    for definition, buffer in machine.globals.items():
        if not buffer.allocation.is_constant:
            ending.globals[qualified_name(definition)] = _contents(buffer, buffer.element, machine)
    returned = {buffer.allocation.whole for buffer in map(machine.buffer_behind, results) if buffer}
    ending.leaks = _leaks([allocation for allocation in machine.memory.heap if allocation not in returned], end)
    return ending


def _leaks(lost: Sequence[Allocation], end: Operation) -> list[Leak]:
    groups: dict[tuple[Location, Operation | None], list[int]] = {}
    for allocation in lost:
        groups.setdefault((allocation.origin, allocation.holder), []).append(allocation.size)
    leaks = []
    for (origin, holder), sizes in groups.items():
        amount = "a buffer" if len(sizes) == 1 else f"{len(sizes)} buffers"
        message = f"{amount} allocated here, of {sum(sizes)} bytes, {'is' if len(sizes) == 1 else 'are'} never freed"
        site = Site("still live when the run ends here", end.location)
        leaks.append(Leak(Fault(FaultKind.LEAK, message, origin, (site,)), qualified_name(holder) if holder else None))
    return leaks
