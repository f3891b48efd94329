"""Questions that whole families of ops answer, so that analyses need not know each op."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from payload_ir.ir.graph import BlockArgument, Operation, OpResult, Region, Use, Value, types_of
from payload_ir.ir.types import AnyMemRefType, AnyTensorType
from payload_ir.schema.mixed import Mixed
from payload_ir.schema.op import Op
from payload_ir.schema.traits import Terminator


class Branch(Terminator):
    """Passes values to the arguments of its successors."""

    def passed_positions(self, successor: int) -> range:
        """Which operands go to a successor."""
        raise NotImplementedError

    def fields_passing(self, successor: int, values: Sequence[Value]) -> dict[str, Any]:
        """The field changes, for `Rewriter.update`, that make the op pass other values to a successor."""
        raise NotImplementedError

    def passed(self, successor: int) -> tuple[Value, ...]:
        positions = self.passed_positions(successor)
        return self.operands[positions.start : positions.stop]

    def verify_regions(self) -> None:
        for index, block in enumerate(self.successors):
            passed = self.passed(index)
            if len(passed) != len(block.arguments):
                raise self.error(
                    f"branch has {len(passed)} operands for successor #{index}, "
                    f"but target block has {len(block.arguments)}"
                )
            for value, argument in zip(passed, block.arguments, strict=True):
                if value.type is not argument.type:
                    raise self.error(f"type mismatch for bb argument #{argument.position} of successor #{index}")


class Flow(NamedTuple):
    """A step of control into, between or out of the regions of an op, and the values that go along."""

    source: Operation
    """The op itself, or a terminator of one of its regions."""
    positions: range
    """Which operands of `source` go along."""
    target: Region | None
    """None where control leaves the op."""
    inputs: Sequence[Value]
    """The arguments or results that receive them."""

    @property
    def passed(self) -> tuple[Value, ...]:
        return self.source.operands[self.positions.start : self.positions.stop]


def exits(region: Region) -> list[Operation]:
    """The terminators that leave a region."""
    return [block.last for block in region.blocks if block.last is not None and not block.last.successors]


class RegionBranch(Op):
    """Runs its regions, with values flowing in known ways."""

    def flows(self) -> Iterator[Flow]:
        """Every step that is possible, whatever the operands. By default, exactly one region runs, once."""
        for region in self.regions:
            yield Flow(self, range(0), region if region.blocks else None, ())
            for terminator in exits(region):
                yield Flow(terminator, range(len(terminator.operands)), None, self.results)

    @property
    def carries_values(self) -> bool:
        """False where it is quick to see that no flow passes or receives any."""
        return True

    def verify_regions(self) -> None:
        for flow in self.flows() if self.carries_values else ():
            if types_of(flow.passed) != types_of(flow.inputs):
                passed, wanted = (", ".join(map(str, types_of(values))) for values in (flow.passed, flow.inputs))
                target = "its results are" if flow.target is None else "the region takes"
                raise self.error(f"has a control flow edge that passes ({passed}), but {target} ({wanted})").note(
                    "the edge starts here", flow.source.location
                )


class Bounds(NamedTuple):
    lower: Mixed
    upper: Mixed
    step: Mixed


class Loop(Op):
    """May run its regions many times."""

    @property
    def is_parallel(self) -> bool:
        """Whether iterations may run at the same time."""
        return False

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return ()

    @property
    def bounds(self) -> Sequence[Bounds] | None:
        """One for each induction variable, where they are plain values or numbers.

        Trip counts, and the value bounds of the induction variables, follow from these.
        """
        return None

    @property
    def is_unsigned(self) -> bool:
        """Whether its bounds and steps are read as unsigned numbers."""
        return False

    @property
    def init_positions(self) -> range:
        """Which operands give the first values of `iter_args`."""
        return range(0)

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        """The block arguments that carry values from one iteration to the next."""
        return self.regions[0].entry.arguments[len(self.induction_variables) :]


def carried_flows(loop: Loop) -> Iterator[Flow]:
    """Those of a loop of one block, whose inits and yielded values become its iter_args or its results."""
    body, carried = loop.regions[0], loop.iter_args
    last = body.entry.terminator
    for source, positions in ((loop, loop.init_positions), (last, range(len(last.operands)))):
        yield Flow(source, positions, body, carried)
        yield Flow(source, positions, None, loop.results)


class CountingLoop(Loop, RegionBranch):
    """Runs one block for each value of one counter. Its inits become its iter_args, and in the end its results."""

    @property
    def induction_variable(self) -> BlockArgument:
        return self.regions[0].entry.arguments[0]

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.regions[0].blocks[0].arguments[:1]

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return self.regions[0].blocks[0].arguments[1:]

    @property
    def yielded(self) -> tuple[Value, ...]:
        return self.regions[0].entry.terminator.operands

    @property
    def carries_values(self) -> bool:
        return bool(self.results or self.yielded)

    def flows(self) -> Iterator[Flow]:
        return carried_flows(self)

    def verify(self) -> None:
        if not self.induction_variables:
            raise self.error("expected body to have an argument for the induction variable")
        positions = self.init_positions
        inits = self.operands[positions.start : positions.stop]
        if not (inits or self.results or self.iter_args):
            return
        for values, counted, label in (
            (inits, "loop-carried values", "operand"),
            (self.iter_args, "basic block args", "region arg"),
        ):
            if len(values) != len(self.results):
                raise self.error(f"mismatch in number of {counted} and defined values")
            for value, result in zip(values, self.results, strict=True):
                if value.type is not result.type:
                    raise self.error(f"types mismatch between {result.position}th iter {label} and defined value")


class ConcurrentLoop(Loop, RegionBranch):
    """Nothing flows between its iterations. Its terminator combines their values into the results."""

    @property
    def is_parallel(self) -> bool:
        return True

    def flows(self) -> Iterator[Flow]:
        body = self.regions[0]
        for source in (self, body.entry.terminator):
            yield Flow(source, range(0), body, ())
            yield Flow(source, range(0), None, ())


class View(Op):
    """Its first result is the memory of one operand, seen in another way: MLIR's `ViewLikeOpInterface`."""

    stays_inside: ClassVar[bool] = False
    """Whether it reaches only elements of the operand. If not, it depends on how the whole allocation is laid out."""
    shifts_address: ClassVar[bool] = False
    """Whether it changes the aligned pointer. Most views keep that, and change only the offset."""

    @property
    def viewed(self) -> Value:
        return self.operands[0]


class FindPayloadReplacement(Op):
    """Only repackages a value: MLIR's `FindPayloadReplacementOpInterface`.

    When an op is replaced by the results of this one, its handles go to the op behind it.
    """

    @property
    def next_operands(self) -> Sequence[Value]:
        """Where the search for the replacement goes on. With no values, it ends here."""
        return self.operands[:1]


class Cast(FindPayloadReplacement):
    """Its result is its operand with another type."""

    @property
    def next_operands(self) -> Sequence[Value]:
        return self.operands


class DestinationStyle(Op):
    """Writes into its inits: in place if they are buffers, or giving one result for each if they are tensors."""

    @property
    def init_positions(self) -> range:
        raise NotImplementedError

    @property
    def init_uses(self) -> list[Use]:
        return [Use(self, position) for position in self.init_positions]

    @property
    def input_uses(self) -> list[Use]:
        inits = self.init_positions
        return [Use(self, position) for position in range(len(self.operands)) if position not in inits]

    def init_of(self, result: Value) -> Use:
        return Use(self, self.init_positions[result.position])

    def result_for(self, init: Use) -> OpResult:
        return self.results[self.init_positions.index(init.position)]

    @property
    def on_tensors(self) -> bool:
        return self._has(AnyTensorType) and not self._has(AnyMemRefType)

    @property
    def on_buffers(self) -> bool:
        return self._has(AnyMemRefType) and not self._has(AnyTensorType)

    def _has(self, kind: type) -> bool:
        return any(isinstance(operand.type, kind) for operand in self.operands)

    def verify(self) -> None:
        tensors = [use.value.type for use in self.init_uses if isinstance(use.value.type, AnyTensorType)]
        results = [result.type for result in self.results if isinstance(result.type, AnyTensorType)]
        if len(tensors) != len(results):
            raise self.error(
                f"expected the number of tensor results ({len(results)}) "
                f"to be equal to the number of output tensors ({len(tensors)})"
            )
        for init, result in zip(tensors, results, strict=True):
            if init is not result:
                raise self.error(f"expected type of the init ('{init}') to match type of its result ('{result}')")
