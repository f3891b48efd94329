"""Which values to compare, where a transform has changed the type of a function."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import inf

from payload_ir.analysis.buffers.arenas import arena_arguments
from payload_ir.dialects import func, llvm
from payload_ir.execution.equivalence.differences import Unlike, paired_contents
from payload_ir.execution.equivalence.runners import Runner
from payload_ir.execution.machine.cells import shape_of_type
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.execution.machine.outcome import Contents, Ending
from payload_ir.execution.machine.running import Blank
from payload_ir.ir.data_layout import descriptor_words
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    AnyMemRefType,
    AnyTensorType,
    FunctionType,
    MemRefType,
    TensorType,
    element_type,
)

Pair = tuple[str, Contents, Contents]
"""What it is called, what it was, and what it is."""


class Correspondence:
    """A tensor may become a buffer. A result may become a further argument, or stay in an argument that held it.

    Arenas may be added as arguments. Any other change raises ExecutionError.
    """

    def __init__(self, original: func.Func, changed: Runner, tolerance: float | None) -> None:
        self._old, self._new, self._location = original.function_type, changed.type, changed.function.location
        self._tolerance = tolerance
        arenas = arena_arguments(changed.function) if isinstance(changed.function, func.Func) else []
        self._arenas = [at for at in arenas if at >= len(self._old.inputs)]
        inputs = [type for at, type in enumerate(self._new.inputs) if at not in self._arenas]
        has_more = len(inputs) > len(self._old.inputs)
        self._moved = [at for at, type in enumerate(self._old.results) if has_more and _is_array(type)]
        expected = [*self._old.inputs, *(self._old.results[at] for at in self._moved)]
        if len(expected) != len(inputs) or not all(map(_stands_for, expected, inputs)):
            raise self._mismatch()

    def out_parameters(self, old: Ending) -> list[Blank]:
        """Blank buffers for the arguments that the changed function has gained: results and arenas."""
        blanks = [Blank(old.results[at].cells.shape) for at in self._moved]
        for at in self._arenas:
            blanks.insert(at - len(self._old.inputs), Blank(shape_of_type(self._new.inputs[at])))
        return blanks

    def pairs(self, old: Ending, new: Ending) -> Iterator[Pair]:
        """A tensor argument that became a buffer is the function's to overwrite, and so is left out."""
        yield from self._results(old, new)
        yield from ((f"argument #{at}", contents, new.buffers[at]) for at, contents in old.buffers.items())
        yield from ((f"@{name}", it, new.globals[name]) for name, it in old.globals.items() if name in new.globals)

    def _results(self, old: Ending, new: Ending) -> Iterator[Pair]:
        returned = list(zip(self._new.results, new.results, strict=True))
        further = [at for at in range(len(self._old.inputs), len(self._new.inputs)) if at not in self._arenas]
        dropped = len(old.results) - len(self._moved) - len(returned)
        for at, (type, expected) in enumerate(zip(self._old.results, old.results, strict=True)):
            following = returned[0][1] if returned and _stands_for(type, returned[0][0]) else None
            if at in self._moved:
                yield f"result #{at}", expected, new.buffers[further[self._moved.index(at)]]
            elif dropped > 0 and _is_array(type) and (home := self._home(expected, following, new)):
                dropped -= 1
                yield f"result #{at}, now left in an argument,", expected, home
            elif following:
                yield f"result #{at}", expected, returned.pop(0)[1]
            else:
                raise self._mismatch()

    def _home(self, expected: Contents, following: Contents | None, new: Ending) -> Contents | None:
        """The argument that is most like a result, unless the next value returned is the better match."""
        homes = [it for it in new.buffers.values() if it.cells.shape == expected.cells.shape]
        best = min([following, *homes] if following else homes, key=partial(self._wrong_count, expected), default=None)
        return None if best is following else best

    def _wrong_count(self, expected: Contents, actual: Contents) -> float:
        try:
            return int(paired_contents("", expected, actual, self._location).wrong(self._tolerance).sum())
        except Unlike:
            return inf

    def _mismatch(self) -> ExecutionError:
        return ExecutionError(f"its type became {self._new}, which the check can't map", self._location)


def type_before_lowering(original: FunctionType, lowered: llvm.Func) -> FunctionType:
    """The type that a lowered function had after bufferization, where each tensor is a memref.

    If it returns nothing, the results either became further arguments, or are left in the original ones.
    """
    inputs, results = (
        tuple(MemRefType(it.shape, it.element) if isinstance(it, TensorType) else it for it in types)
        for types in (original.inputs, original.results)
    )
    if lowered.function_type.results:
        return FunctionType(inputs, results)
    # Lowering passes each array either as the words of its descriptor, or as one bare pointer.
    widths = (
        descriptor_words(it.rank if isinstance(it, MemRefType) else None) if _is_array(it) else 1 for it in inputs
    )
    has_more = len(lowered.function_type.inputs) not in (sum(widths), len(inputs))
    return FunctionType(inputs + results if has_more else inputs, ())


def _is_array(type: Type) -> bool:
    return isinstance(type, AnyTensorType | AnyMemRefType)


def _stands_for(old: Type, new: Type) -> bool:
    if _is_array(old) and _is_array(new):
        keeps_effects = isinstance(old, AnyTensorType) or isinstance(new, AnyMemRefType)
        return keeps_effects and element_type(old) is element_type(new)
    return old is new
