"""Runs a compiled function on a guarded heap, and tells what it did as the machine would."""

from __future__ import annotations

import mmap
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from payload_ir.dialects import llvm, memref, ml_program
from payload_ir.execution.equivalence.referents import with_referents
from payload_ir.execution.equivalence.runners import NotCompiled
from payload_ir.execution.equivalence.settings import Function, Settings
from payload_ir.execution.machine.buffers import choose_layout
from payload_ir.execution.machine.cells import Array, decode, encode, make_cells, number_of
from payload_ir.execution.machine.faults import ExecutionError, Fault, FaultKind, Unsupported
from payload_ir.execution.machine.limits import bound_error
from payload_ir.execution.machine.memory import MemoryFigures
from payload_ir.execution.machine.outcome import Contents, Ending, Execution, Leak
from payload_ir.execution.machine.running import Blank
from payload_ir.ir.data_layout import buffer_bytes
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.runtime import bulk_work
from payload_ir.ir.terms import Type
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, FunctionType, MemRefType
from payload_ir.native.backend import object_code, require_llvm
from payload_ir.native.calling.descriptors import Descriptor, element_of
from payload_ir.native.calling.formats import ArgumentError
from payload_ir.native.checking.guarded_heap import GuardedHeap
from payload_ir.native.isolation import Crash, InvalidAccess, Limited, TimeLimitReached, run_in_child
from payload_ir.native.kernel import Kernel
from payload_ir.native.lowering import lower_function
from payload_ir.native.preparation import extract
from payload_ir.native.runtime.failures import AssertionFailed
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import qualified_name

_OTHER_FILL = 0x3C


class _Observation(NamedTuple):
    """What a child process hands back."""

    results: list[Array]
    buffers: dict[int, Array]
    fault: tuple[FaultKind, str] | None
    leaked: list[int]
    memory: MemoryFigures


class CheckedKernel:
    """Compiles once, and makes each call in a new process. Raises NotCompiled for what it can't compile or judge."""

    def __init__(
        self, function: Function, type: FunctionType, settings: Settings, is_original: bool, waiting: Callable[[], None]
    ) -> None:
        require_llvm()
        self._function, self._type, self._settings, self._is_original = function, type, settings, is_original
        self._in_child = partial(
            run_in_child, time_limit=settings.time_limit, location=function.location, waiting=waiting
        )
        ops = [op for definition in with_referents(function) for op in definition.walk()]
        if any(map(_is_mutable_global, ops)):
            raise NotCompiled("the mutable globals of compiled code are not compared", function.location)
        self._alignment = max((op.alignment for op in ops if isinstance(op, memref.AssumeAlignment)), default=1)
        self._sees_leaks = not any(isinstance(value.type, AnyTensorType) for op in ops for value in op.operands)
        """The buffers of tensors are the compiler's to free."""
        self._is_exhausted = mmap.mmap(-1, 1)  # shared with the children
        self._heap = GuardedHeap(settings.limits.memory, self._give_up)
        waiting()
        try:
            self._kernel = self._compile()
        except DiagnosticError as error:
            raise NotCompiled(f"it can't be compiled: {error.diagnostics[0].message}", function.location) from None

    def _compile(self) -> Kernel:
        def generate(*texts: str) -> bytes:
            return self._in_child(lambda _: object_code(*texts)).result()

        with bulk_work():
            module = extract([self._function])
            _drop_alignments(module)
            lowered = lower_function(module, self._function.sym_name, threads=1, free_buffers=False)
            return Kernel(lowered, self._heap, generate=generate)

    def _give_up(self) -> None:
        self._is_exhausted[0] = 1
        os._exit(1)

    def __call__(self, arguments: Sequence[Any], gap: int) -> Execution:
        """Trials with a gap guard the starts of buffers, and the others their ends."""
        self._heap.guards_the_end = not gap
        observe = partial(self._observe, arguments, gap)
        try:
            seen = observe()
            # What changes with the contents of new memory was never initialized.
            again = observe(fill=_OTHER_FILL) if self._is_original and seen.memory.allocations else seen
        except AssertionFailed as failure:
            message = failure.diagnostics[0].message.removeprefix(f"{FaultKind.ASSERTION}: ")
            return _stopped(Fault(FaultKind.ASSERTION, message, failure.diagnostics[0].location))
        except Crash as crash:
            return _stopped(Fault(*self._cause(crash, observe), self._function.location))
        if seen.fault:
            return _stopped(Fault(*seen.fault, self._function.location))
        return Execution([], seen.memory, 0, [], self._ending(seen, again))

    def _cause(self, crash: Crash, observe: Callable[..., _Observation]) -> tuple[FaultKind, str]:
        if not isinstance(crash, InvalidAccess):
            return FaultKind.UNDEFINED, crash.diagnostics[0].message
        try:
            observe(guards_freed=False)
        except DiagnosticError:
            return FaultKind.OUT_OF_BOUNDS, "the compiled code touches memory outside its buffers"
        return FaultKind.USE_AFTER_FREE, "the compiled code touches a buffer that it has freed"

    def _observe(
        self, arguments: Sequence[Any], gap: int, fill: int | None = None, guards_freed: bool = True
    ) -> _Observation:
        def work(limited: Limited) -> _Observation:
            self._heap.fill, self._heap.guards_freed = fill or self._heap.fill, guards_freed
            return self._call(arguments, gap, limited)

        self._is_exhausted[0] = 0
        outcome, location = self._in_child(work), self._function.location
        if self._is_exhausted[0]:
            raise bound_error(f"the run needs more than {self._settings.limits.memory:,} bytes of memory", location)
        if outcome.printed:
            raise NotCompiled("what compiled code prints is not compared", location)
        if isinstance(outcome.error, TimeLimitReached):
            raise ExecutionError.of(outcome.error.diagnostics)
        if outcome.error and not isinstance(outcome.error, Crash | AssertionFailed):
            raise NotCompiled(f"it can't be called compiled: {outcome.error.diagnostics[0].message}", location)
        return outcome.result()

    def _call(self, arguments: Sequence[Any], gap: int, limited: Limited) -> _Observation:
        heap, types = self._heap, self._type.inputs
        gap = 0 if isinstance(self._function, llvm.Func) else gap
        try:
            placed = [self._placed(argument, type, gap) for argument, type in zip(arguments, types, strict=True)]
        except Unsupported as reason:
            raise ArgumentError(str(reason), self._function.location) from None
        with limited():
            returned = self._kernel(*placed)
        if type(returned) is tuple and len(self._type.results) == 1:  # once lowered, a complex number is two results
            returned = complex(*returned)
        memory = MemoryFigures(heap.allocations, heap.frees)
        results = [] if returned is None else list(map(np.array, returned if type(returned) is tuple else [returned]))
        del returned  # which frees the buffers
        buffers = {at: placed[at].copy() for at, type in enumerate(types) if isinstance(type, AnyMemRefType)}
        return _Observation(results, buffers, heap.first_fault(), heap.live_sizes, memory)

    def _placed(self, argument: Array | Blank, type: Type, gap: int) -> Array:
        """In the parameter's dtype, and for a buffer or a tensor between guards."""
        number = number_of(type)
        values = None if isinstance(argument, Blank) else decode(encode(argument, number), number)
        if not isinstance(type, AnyMemRefType | AnyTensorType):
            assert values is not None
            return values
        if (element := element_of(type.element)) is None:
            raise Unsupported(f"numpy has no arrays of '{type.element}'")
        sizes = argument.shape[: len(argument.shape) - len(element.lanes)]
        layout = choose_layout(type, sizes, gap)
        size = buffer_bytes(MemRefType(sizes, type.element, layout)) or 0
        address = self._heap.lend(size, max(element.alignment, self._alignment))
        array = Descriptor(0, address, layout.offset, sizes, layout.strides).view(type.element)
        if values is not None:
            array[...] = values
        return array

    def _ending(self, seen: _Observation, again: _Observation) -> Ending:
        ending = Ending(self._function.location)
        ending.results = list(map(_contents, self._type.results, seen.results, again.results))
        ending.buffers = {
            at: _contents(self._type.inputs[at], array, again.buffers[at]) for at, array in seen.buffers.items()
        }
        if (sizes := seen.leaked) and self._sees_leaks:
            amount, verb = ("a buffer", "is") if len(sizes) == 1 else (f"{len(sizes)} buffers", "are")
            fault = Fault(FaultKind.LEAK, f"{amount} of {sum(sizes)} bytes {verb} never freed", ending.location)
            ending.leaks = [Leak(fault, qualified_name(self._function))]
        return ending


def _is_mutable_global(op: Operation) -> bool:
    if isinstance(op, ml_program.Global):
        return op.is_mutable
    return isinstance(op, memref.Global | llvm.Global) and not op.constant


def _contents(type: Type, array: Array, again: Array) -> Contents:
    number = number_of(type)
    bits = encode(array, number)
    return Contents(
        number, make_cells(number, bits, bits != encode(again, number) if again.shape == bits.shape else None)
    )


def _stopped(fault: Fault) -> Execution:
    return Execution([fault], MemoryFigures(), 0, [], None)


def _drop_alignments(module: Operation) -> None:
    """An aligned buffer is cut from a larger one, whose spare bytes would hide an overrun."""
    aligned = [op for op in module.walk() if "alignment" in op.attributes]
    if all(isinstance(op, memref.AllocLike | memref.Global) for op in aligned):  # so no access counts on it
        for op in (op for op in aligned if isinstance(op, memref.Alloc)):
            Rewriter().update(op, alignment=None)
