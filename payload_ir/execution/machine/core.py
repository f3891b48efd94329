"""The reference machine: runs blocks op by op, through the models in `SEMANTICS`."""

from __future__ import annotations

import time
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol

import numpy as np

from payload_ir.analysis.evaluation import evaluator_of
from payload_ir.dialects import cf
from payload_ir.execution.machine.buffers import Buffer, Storage, choose_layout, print_shape
from payload_ir.execution.machine.cells import Array, Cells, first_flaw, number_of, scalar_at, signed_index, splat
from payload_ir.execution.machine.constants import scalar_constant
from payload_ir.execution.machine.faults import BoundReached, Fault, FaultKind, Site, Trap, Unsupported
from payload_ir.execution.machine.kernels import Kernel, Lanes
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.memory import Memory
from payload_ir.execution.machine.pointers import RandomGenerator, Text
from payload_ir.execution.machine.printing import Token
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Type
from payload_ir.ir.types import RankedType, Shape, ShapedType, TensorType, element_type, sizes_compatible
from payload_ir.schema import ConstantLike, Terminator
from payload_ir.schema.interfaces import Branch
from payload_ir.schema.mixed import Mixed
from payload_ir.schema.models import ModelTable
from payload_ir.schema.symbols import Symbols

Datum = int | Cells | Buffer | Operation | Text | RandomGenerator
"""A scalar, a tensor or vector, a memref, a function or a pointer. Cells are never changed once they are a value."""

Results = Datum | list[Datum] | None

SEMANTICS = ModelTable[Callable[[Any, "Frame"], Results]]("payload_ir.execution.semantics")
"""`(op, frame) -> Results`. An op with an exact evaluator needs no model, and neither does a terminator."""

BRANCHES = ModelTable[Callable[[Any, "Frame"], cf.Jump]]("payload_ir.execution.semantics")

ELEMENTS_PER_STEP = 512
"""An array operation on this many elements takes about as long as a scalar op."""

_TICK = 50_000


LanesOf = Callable[[Value], Lanes]


class Watcher(Protocol):
    """Is shown the operands of the ops that it asks for, just before they run."""

    def watches(self, op: Operation) -> bool: ...
    def see(self, op: Operation, lanes_of: LanesOf) -> None: ...


class Flaw(NamedTuple):
    kind: FaultKind
    origin: Site


class _Plan(NamedTuple):
    """A block, with all that can be looked up once."""

    steps: list[tuple[Operation, Callable[[Frame], None]]]
    end: Operation | None
    cost: int


class Machine:
    """The state of one run. `tick` is told the count of steps now and then, and `clock` gives the time in seconds."""

    def __init__(
        self,
        start: Operation,
        limits: Limits,
        tick: Callable[[int], None] | None = None,
        clock: Callable[[], float] = time.time,
        watcher: Watcher | None = None,
    ) -> None:
        self.clock, self.watcher = clock, watcher
        self.op = start
        """The op that is running."""
        self.function = start
        self.memory = Memory(limits.memory, lambda: self.op, self._overwritten)
        self.globals: dict[Operation, Buffer] = {}
        self.output: list[Token] = []
        self.error_output: list[str] = []
        self.faults: list[Fault] = []
        """Those that the run survives."""
        self.steps = self.call_depth = 0
        self._limits, self._tick, self._next_pause = limits, tick, 0
        self._flaws: list[Flaw] = []
        self._flaw_numbers: dict[tuple[Operation, FaultKind], int] = {}
        self.symbols = Symbols()
        self._referents: dict[Operation, Operation | None] = {}
        self._snapshots: dict[int, Buffer] = {}
        self._plans: dict[Block, _Plan] = {}
        self._kernels: dict[Operation, Kernel | None] = {}

    def close(self) -> None:
        """Lets the memory go now. The machine is part of cycles, and the cycle collector may be paused."""
        self.globals.clear()
        self._snapshots.clear()
        del self.memory

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._next_pause:
            if self.steps > self._limits.steps:
                raise BoundReached(f"the run takes more than {self._limits.steps:,} steps")
            self._next_pause = min(self.steps + _TICK, self._limits.steps)
            if self._tick:
                self._tick(self.steps)

    def uninitialized(self) -> int:
        """The flaw of what the running op leaves unset."""
        return self._flaw(FaultKind.UNINITIALIZED, "it comes from here, and nothing has written it since")

    def poison(self, reason: str) -> int:
        return self._flaw(FaultKind.POISON, f"it comes from here: {reason}")

    def _overwritten(self) -> int:
        return self._flaw(FaultKind.OVERLAP, "this writes another planned buffer, in the same bytes of the arena")

    def _flaw(self, kind: FaultKind, role: str) -> int:
        if (self.op, kind) not in self._flaw_numbers:
            self._flaws.append(Flaw(kind, Site(role, self.op.location)))
            self._flaw_numbers[self.op, kind] = len(self._flaws)
        return self._flaw_numbers[self.op, kind]

    @property
    def poisons(self) -> list[int]:
        return [flaw for (_, kind), flaw in self._flaw_numbers.items() if kind is FaultKind.POISON]

    def show(self, op: Operation, lanes_of: LanesOf) -> None:
        if self.watcher and self.watcher.watches(op):
            self.watcher.see(op, lanes_of)

    def misuse(self, flaw: int, use: str) -> Trap:
        """The fault of a flawed number that reaches `use`."""
        kind, origin = self._flaws[flaw - 1]
        subject = "a value of the one that was overwritten" if kind is FaultKind.OVERLAP else "it"
        return Trap(kind, f"{subject} reaches {use}", origin)

    def expose(self, cells: Cells, use: str, location: Location) -> None:
        """Notes a fault if flawed numbers leave the program."""
        if (flaw := first_flaw(cells)) and (fault := self.misuse(flaw, use).at(location)) not in self.faults:
            self.faults.append(fault)

    def allocate(self, storage: Storage, type: Type, shape: Shape, gap: int = 0) -> Buffer:
        number_of(type)
        layout = choose_layout(type, shape, gap)
        buffer = self.memory.allocate(storage, element_type(type), shape, layout, self.uninitialized())
        buffer.allocation.holder = self.function
        self.spend(buffer.allocation.cells.size // ELEMENTS_PER_STEP)
        return buffer

    def resolve(self, user: Operation, symbol: str) -> Operation | None:
        if user not in self._referents:
            self._referents[user] = self.symbols.resolve(user, symbol)
        return self._referents[user]

    def remember_snapshot(self, tensor: Cells, buffer: Buffer) -> None:
        """A function that returns the tensor hands over the buffer, and so does not leak it."""
        self._snapshots[id(tensor)] = buffer
        weakref.finalize(tensor, self._snapshots.pop, id(tensor), None)

    def buffer_behind(self, datum: Datum) -> Buffer | None:
        return datum if isinstance(datum, Buffer) else self._snapshots.get(id(datum))

    def kernel(self, op: Operation) -> Kernel | None:
        if op not in self._kernels:
            evaluator = evaluator_of(op)
            self._kernels[op] = Kernel(op, evaluator, self.poison, self.spend) if evaluator else None
        return self._kernels[op]

    def compute(self, op: Operation, *operands: Lanes) -> Lanes:
        """For an op that is known to have an evaluator and one result."""
        return self.known_kernel(op).on_lanes(*operands)[0]

    def known_kernel(self, op: Operation) -> Kernel:
        kernel = self.kernel(op)
        assert kernel is not None
        return kernel

    def plan(self, block: Block) -> _Plan:
        if (plan := self._plans.get(block)) is None:
            ops = block.ops
            end = ops.pop() if ops and isinstance(ops[-1], Terminator) and not SEMANTICS.get(ops[-1]) else None
            last_uses = _last_uses_of_tensors(block)
            steps: list[tuple[Operation, Callable[[Frame], None]]] = []
            for op in ops:
                if self.watcher and self.watcher.watches(op):
                    steps.append((op, _show))
                step = self._step_for(op)
                steps.append((op, _then_forget(step, last_uses[op]) if op in last_uses else step))
            plan = self._plans[block] = _Plan(steps, end, len(ops) + 1)
        return plan

    def _step_for(self, op: Operation) -> Callable[[Frame], None]:
        if isinstance(op, ConstantLike) and (bits := scalar_constant(op)) is not None:
            result = op.results[0]
            return lambda frame: frame.values.__setitem__(result, bits)
        if model := SEMANTICS.get(op):
            return lambda frame: frame.define(op, model(op, frame))
        if (kernel := self.kernel(op)) is None:
            return _refuse
        if any(isinstance(value.type, ShapedType) for value in op.results):
            return lambda frame: frame.define(op, frame.elementwise(op, op.operands))
        return _scalar_step(op, kernel)


def _last_uses_of_tensors(block: Block) -> dict[Operation, list[Value]]:
    """The tensors that ops of the block define, by the op after which nothing needs them."""
    dying: dict[Operation, list[Value]] = {}
    for op in block.ops:
        for tensor in (result for result in op.results if isinstance(result.type, TensorType)):
            users = [block.ancestor_of(user) for user in tensor.users]
            if all(users):
                last = reduce(lambda a, b: b if a.is_before(b) else a, filter(None, users), op)
                dying.setdefault(last, []).append(tensor)
    return dying


def _then_forget(step: Callable[[Frame], None], values: Sequence[Value]) -> Callable[[Frame], None]:
    def run(frame: Frame) -> None:
        step(frame)
        for value in values:
            del frame.values[value]

    return run


def _show(frame: Frame) -> None:
    frame.machine.show(frame.machine.op, lambda value: Lanes.of(frame.cells(value)))


def _refuse(frame: Frame) -> None:
    raise Unsupported("the machine does not know what it does")


def _scalar_step(op: Operation, kernel: Kernel) -> Callable[[Frame], None]:
    operands, results, compute = op.operands, op.results, kernel.on_scalars

    def general(frame: Frame) -> None:
        frame.values.update(zip(results, compute(*map(frame.values.__getitem__, operands)), strict=True))

    def binary(frame: Frame) -> None:
        values = frame.values
        (values[results[0]],) = compute(values[operands[0]], values[operands[1]])

    return binary if (len(operands), len(results)) == (2, 1) else general


class Frame:
    """The values of one call. Each accessor takes a value of the kind that the verifier has ensured."""

    __slots__ = ("end", "machine", "memory", "values")

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.memory = machine.memory
        self.values: dict[Value, Any] = {}
        self.end = machine.op
        """The terminator that last left a region."""

    def run(self, region: Region, arguments: Iterable[Datum] = ()) -> list[Datum]:
        """Gives the operands of the terminator that leaves the region."""
        machine, values, block = self.machine, self.values, region.blocks[0]
        owner = machine.op
        while True:
            values.update(zip(block.arguments, arguments, strict=True))
            steps, end, cost = machine.plan(block)
            machine.spend(cost)
            for machine.op, step in steps:
                step(self)
            if end is None or not end.successors:
                machine.op, self.end = owner, end or owner
                return [values[operand] for operand in end.operands] if end else []
            machine.op = end
            if not isinstance(end, Branch) or (branch := BRANCHES.get(end)) is None:
                raise Unsupported("the machine does not know where it leads")
            if machine.watcher:
                _show(self)
            block, passed = branch(end, self)
            arguments = [values[operand] for operand in passed]

    def define(self, op: Operation, results: Results) -> None:
        if results is None:
            return
        for result, datum in zip(op.results, results if isinstance(results, list) else [results], strict=True):
            self.values[result] = self._settled(datum, result.type) if isinstance(datum, np.ndarray) else datum

    def _settled(self, cells: Cells, type: Type) -> Datum:
        if not isinstance(type, ShapedType):
            return scalar_at(cells)
        if isinstance(type, TensorType) and cells.shape != type.shape:
            check_shape(cells.shape, type)
        if cells.size >= ELEMENTS_PER_STEP:
            self.machine.spend(cells.size // ELEMENTS_PER_STEP)
            self.memory.track(cells)
        return cells

    def elementwise(self, op: Operation, operands: Sequence[Value]) -> list[Datum]:
        arrays = [self.cells(operand) for operand in operands]
        if len(shapes := dict.fromkeys(array.shape for array in arrays if array.ndim)) > 1:
            raise Trap(FaultKind.SHAPE_MISMATCH, f"the operands are {' and '.join(map(print_shape, shapes))}")
        results = self.machine.known_kernel(op).on_lanes(*map(Lanes.of, arrays))
        return [lanes.as_cells(result.type) for lanes, result in zip(results, op.results, strict=True)]

    def __getitem__(self, value: Value) -> Datum:
        datum: Datum = self.values[value]
        return datum

    def all(self, values: Iterable[Value]) -> list[Datum]:
        return [self.values[value] for value in values]

    def scalar(self, value: Value) -> int:
        """Negative if it is flawed."""
        scalar: int = self.values[value]
        return scalar

    def bits(self, value: Value, use: str = "a branch") -> int:
        """Of a scalar that must not be flawed."""
        scalar: int = self.values[value]
        if scalar < 0:
            raise self.machine.misuse(-scalar, use)
        return scalar

    def index(self, item: Mixed, use: str = "an index or a size") -> int:
        return item if isinstance(item, int) else signed_index(self.bits(item, use))

    def indices(self, items: Iterable[Mixed], use: str = "an index or a size") -> Shape:
        return tuple([self.index(item, use) for item in items])

    def buffer(self, value: Value) -> Buffer:
        buffer: Buffer = self.values[value]
        return buffer

    def cells(self, value: Value) -> Cells:
        """Of a tensor or a vector. A scalar has no axes."""
        datum = self.values[value]
        if isinstance(datum, np.ndarray):
            return datum
        if isinstance(datum, int):
            return splat(value.type, datum)
        raise Unsupported(f"it takes no '{value.type}' here")

    def proper(self, value: Value, use: str) -> Array:
        """The bits of cells that must not be flawed."""
        cells = self.cells(value)
        if flaw := first_flaw(cells):
            raise self.machine.misuse(flaw, use)
        return cells["bits"]

    def contents(self, value: Value) -> Cells:
        """Like `cells`, but it also reads a whole buffer."""
        datum = self.values[value]
        cells = self.memory.read(datum) if isinstance(datum, Buffer) else self.cells(value)
        self.machine.spend(cells.size // ELEMENTS_PER_STEP)
        return cells

    def shape(self, value: Value) -> Shape:
        datum = self.values[value]
        return datum.shape if isinstance(datum, Buffer | np.ndarray) else ()

    def filled(self, type: Type, scalar: int, shape: Sequence[int]) -> Cells:
        """Read-only cells, within the bound on memory."""
        self.memory.reserve(shape, number_of(type))
        return splat(type, scalar, shape)


def check_shape(shape: Shape, type: Type) -> None:
    if isinstance(type, RankedType) and not sizes_compatible(shape, type.shape):
        raise Trap(FaultKind.SHAPE_MISMATCH, f"a value of the shape {print_shape(shape)} is no '{type}'")
