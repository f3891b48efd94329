"""How structured control flow bufferizes. Each op is retyped in place, and rewrites its own terminators.

The arguments of a loop's body start alias sets of their own: the loop counts as writing its inits, which makes those
buffers the body's to use.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from payload_ir.analysis.indices.trip_counts import constant_bound
from payload_ir.dialects import scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, OpResult, Use, Value
from payload_ir.ir.types import AnyMemRefType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.interfaces import RegionBranch, exits
from payload_ir.transforms.bufferization.buffer_types import BufferTypes
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.model import MODELS, Alias, DestinationModel, Model, OneShotAnalysisState
from payload_ir.transforms.bufferization.models.cf import HoldsBlocks
from payload_ir.transforms.bufferization.tensors import is_tensor, tensor_uses, tensors

_Op = TypeVar("_Op", bound=Operation)
_Loop = TypeVar("_Loop", scf.For, scf.While)

_ONE_REGION = scf.If, scf.IndexSwitch, scf.ExecuteRegion
_MISMATCHES = {scf.If.name: "then/else branches", scf.IndexSwitch.name: "switch cases"}


@MODELS.of(scf.Yield, scf.Condition)
class Terminator(Model[Operation]):
    def aliases(self, use: Use) -> Sequence[Alias]:
        parent = self.op.parent
        return [Alias(use, parent.results[use.position], definite=False)] if isinstance(parent, _ONE_REGION) else ()

    def must_stay_in_place(self, use: Use) -> bool:
        """A copy here would be a new buffer that leaves its block."""
        return True


class Yielding(HoldsBlocks[_Op]):
    """Each result is what one of the regions yields."""

    def _yields(self, result: Value) -> list[Use]:
        return [Use(op, result.position) for region in self.op.regions for op in exits(region)]

    def sources(self, value: Value) -> Sequence[Alias]:
        if not isinstance(value, OpResult):
            return super().sources(value)
        return [Alias(use, value, definite=False) for use in self._yields(value)]

    def defines(self, result: Value) -> bool:
        """Whether some path gets its contents inside the op."""

        def stop(value: Value) -> bool:
            return value is not result and (not self.op.contains(value) or self.flow.is_definition(value))

        return any(self.op.contains(end) and self.flow.is_definition(end) for end in self.flow.trace(result, stop))

    def buffer_type(self, result: Value, types: BufferTypes) -> AnyMemRefType:
        yielded = [use.value for use in self._yields(result)]
        mismatch = f"inconsistent memory space on {_MISMATCHES.get(self.op.name, 'yields')}"
        return types.common(yielded, self.op, mismatch) if yielded else types.unknown(result)


@MODELS.of(*_ONE_REGION)
class RunsOneRegion(Yielding[RegionBranch]):
    def bufferize(self, buffers: Buffers, builder: Builder) -> None:
        _retype(self.op, buffers)


def _retype(op: RegionBranch, buffers: Buffers) -> None:
    """Makes the op carry buffers. Only an `scf.for` keeps its discardable attributes, as in mlir-opt."""
    for key in () if isinstance(op, scf.For) else op.discardable_attributes:
        buffers.rewriter.set_attribute(op, key, None)
    for region in op.regions:
        buffers.retype_blocks(region)
    buffers.retype(op.results)
    for flow in op.flows():
        buffers.pass_buffers(flow.source, flow.positions, flow.inputs)


class SequentialLoop(Model[_Loop]):
    def writes(self, use: Use) -> bool:
        return True

    def is_writable(self, value: Value) -> bool:
        return True

    def _require_equivalent(
        self, analysis: OneShotAnalysisState, terminator: Operation, passed: Sequence[Value], noun: str
    ) -> None:
        assert terminator.block is not None
        arguments = terminator.block.arguments[isinstance(self.op, scf.For) :]
        for position, value in enumerate(passed):
            if is_tensor(value) and not (
                position < len(arguments) and analysis.are_equivalent(value, arguments[position])
            ):
                message = f"{noun} #{position} is not equivalent to the corresponding iter bbArg"
                raise Refusal(message, terminator.location).advise(
                    "'allow-return-allocs-from-loops' lets each iteration pass on a new buffer"
                )

    def infer_types(self, types: BufferTypes) -> None:
        """A carried buffer keeps the type of its init, unless the body yields another layout."""
        op = self.op
        carried = tensors(op.iter_args)
        inits = dict[Value, Value](zip(op.iter_args, op.inits, strict=True))
        yielded = dict[Value, Value](zip(op.iter_args, op.yielded, strict=True))
        mismatch = "init_arg and yielded value bufferize to inconsistent memory spaces"
        types.widen(carried, lambda argument: types[inits[argument]])
        self._infer_body(types)
        while types.widen(carried, lambda argument: types.common([argument, yielded[argument]], op, mismatch)):
            self._infer_body(types)

    def _infer_body(self, types: BufferTypes) -> None:
        raise NotImplementedError

    def bufferize(self, buffers: Buffers, builder: Builder) -> None:
        _retype(self.op, buffers)

    def _is_overwritten(self, analysis: OneShotAnalysisState, values: Iterable[Value]) -> bool:
        """Whether an op that is to work on buffers, other than the loop itself, writes to one of the values."""
        writers = (write.op for value in values for _, write in analysis.alias_set(value).writes)
        return any(op is not self.op and self.flow.is_bufferizable(op) for op in writers)


@MODELS.of(scf.For)
class For(SequentialLoop[scf.For]):
    def _position(self, init: Use) -> int:
        return init.position - self.op.init_positions.start

    def reads(self, use: Use) -> bool:
        """A loop that may not run reads its inits, which are then its results. Only constants count, as in MLIR."""
        lower, upper = (constant_bound(bound, self.op.unsigned) for bound in (self.op.lower, self.op.upper))
        runs = lower is not None and upper is not None and lower < upper
        return not runs or self.flow.is_read(self.op.iter_args[self._position(use)])

    def aliases(self, use: Use) -> Sequence[Alias]:
        op, position = self.op, self._position(use)
        return [Alias(use, op.results[position], provided=[(op.iter_args[position], op.yielded[position])])]

    def sources(self, value: Value) -> Sequence[Alias]:
        op = self.op
        return self.aliases(Use(op, op.init_positions[value.position])) if isinstance(value, OpResult) else ()

    def check(self, analysis: OneShotAnalysisState) -> None:
        if not self.flow.options.allow_return_allocs_from_loops:
            self._require_equivalent(analysis, self.op.body.entry.terminator, self.op.yielded, "Yield operand")

    def further_copies(self, analysis: OneShotAnalysisState) -> Iterator[tuple[Use, str]]:
        """Copies a yielded tensor that shares its buffer, since the next iteration may write to it."""
        op, body = self.op, self.op.body.entry
        passed_on = set()
        for use in tensor_uses(body.terminator) if self.flow.options.allow_return_allocs_from_loops else ():
            aliases, own = analysis.alias_set(use.value), op.iter_args[use.position]
            others = (value for value in aliases.members if value is not own)
            if any(not op.contains(value) or value in body.arguments for value in others):
                yield use, "the loop passes it on, and it shares a buffer that is not its own"
            elif aliases.read_only and self._is_overwritten(analysis, [own, op.results[use.position]]):
                yield use, "the loop passes it on to a write, and it is read-only"
            elif aliases in passed_on:
                yield use, "it shares a buffer with another value that the loop carries"
            else:
                passed_on.add(aliases)

    def _infer_body(self, types: BufferTypes) -> None:
        types.infer_region(self.op.body)
        types.widen(tensors(self.op.results), lambda result: types[self.op.iter_args[result.position]])


@MODELS.of(scf.While)
class While(SequentialLoop[scf.While]):
    def _round_trip(self, position: int) -> list[tuple[Value, Value]] | None:
        """The pairs that are equivalent if one buffer goes round the loop at a position."""
        op = self.op
        if position >= min(len(op.inits), len(op.results)) or op.inits[position].type is not op.results[position].type:
            return None
        return [
            (op.iter_args[position], op.test.values[position]),
            (op.after.entry.arguments[position], op.yielded[position]),
        ]

    def aliases(self, use: Use) -> Sequence[Alias]:
        pairs = self._round_trip(use.position)
        return [Alias(use, self.op.results[use.position], provided=pairs)] if pairs else ()

    def check(self, analysis: OneShotAnalysisState) -> None:
        if not self.flow.options.allow_return_allocs_from_loops:
            self._require_equivalent(analysis, self.op.test, self.op.test.values, "Condition arg")
            self._require_equivalent(analysis, self.op.after.entry.terminator, self.op.yielded, "Yield operand")

    def further_copies(self, analysis: OneShotAnalysisState) -> Iterator[tuple[Use, str]]:
        op = self.op
        for use in tensor_uses(op.test):
            pairs = self._round_trip(use.position - 1)
            if not pairs or not all(analysis.are_equivalent(*pair) for pair in pairs):
                yield use, "the loop does not pass one buffer round at this position"
        # The condition's copies make the second region's arguments its own, whichever position they go back to.
        uses, taken = tensor_uses(op.after.entry.terminator), []
        for use in uses:
            aliases = analysis.alias_set(use.value)
            is_shared = sum(analysis.may_alias(use.value, other.value) for other in uses if other not in taken) > 1
            is_outer = aliases.read_only or not all(map(op.after.contains, aliases.members))
            if (is_shared or is_outer) and self._is_overwritten(analysis, [op.iter_args[use.position]]):
                taken.append(use)
                yield use, "the next iteration writes to it, and it shares a buffer that is not its own"

    def _infer_body(self, types: BufferTypes) -> None:
        op = self.op
        types.infer_region(op.before)
        types.widen(tensors([*op.after.entry.arguments, *op.results]), lambda v: types[op.test.values[v.position]])
        types.infer_region(op.after)


@MODELS.of(scf.Forall)
class Forall(DestinationModel[scf.Forall]):
    def is_writable(self, value: Value) -> bool:
        return True

    def infer_types(self, types: BufferTypes) -> None:
        op = self.op
        types.widen(op.iter_args, lambda shared: types[op.inits[shared.position - op.rank]])
        super().infer_types(types)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op, rewriter = self.op, buffers.rewriter
        inits, shared = buffers.of_each(op.inits), op.iter_args
        buffers.retype(shared)
        for argument, init in zip(shared, inits, strict=True):
            rewriter.replace_uses(argument, init)
        rewriter.erase_arguments(op.body.entry, [argument.position for argument in shared])
        rewriter.rebuild(op, (), inits=())
        return inits
