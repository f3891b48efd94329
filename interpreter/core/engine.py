"""Applies transform ops one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from interpreter.core.handle_table import HandleTable
from interpreter.core.invalidation import consume_operands
from interpreter.core.scripts import Script
from interpreter.core.tracking import Tracker
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Refusal, describe_bug
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.runtime import LOADING
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Terminator
from payload_ir.schema.registry import Registry
from payload_ir.schema.symbols import symbol_name
from transform_ops.checks.spelling import misspellings
from transform_ops.ops.sequences import NamedSequence
from transform_ops.schema import Definite, Payload, Silenceable, TransformOp
from transform_ops.schema.context import Knobs
from transform_ops.schema.handles import Entity, HandleType

_Result = TypeVar("_Result")


class StepObserver:
    """Is told of each transform op as it runs. The steps inside an op come between its two calls."""

    def step_started(self, op: TransformOp, engine: Engine) -> None:
        pass

    def step_finished(self, op: TransformOp, engine: Engine, failure: DiagnosticError | None) -> None:
        """May raise Definite."""

    def block_entered(self, block: Block) -> None:
        """The running step, or the engine itself, starts on a block: once for each iteration or call."""


class Engine:
    """The `Context` that transform ops program against. Its tracker must be listening to the rewriter."""

    def __init__(
        self,
        root: Operation,
        script: Script,
        rewriter: Rewriter,
        registry: Registry,
        observers: Sequence[StepObserver] = (),
    ) -> None:
        self.root = root
        self.script = script
        self.rewriter = rewriter
        self.registry = registry
        self.observers = observers
        self.extra_bindings: Sequence[Payload] = ()
        self.knobs: Knobs = {}
        self.is_mlir_17 = False
        self.table = HandleTable(rewriter)
        self.tracker = Tracker(self.table, self._is_needed_later)
        self._running: dict[Block | None, Operation] = {}
        """The op that each active block has reached."""

    def run(
        self, entry_point: str | None = None, extra_bindings: Sequence[Payload] = (), knobs: Knobs | None = None
    ) -> None:
        entry = self.script.entry_point(entry_point)
        self.extra_bindings = extra_bindings
        if knobs:
            with LOADING:
                from transform_ops.ops.tune import check_knobs
            check_knobs(self.script.modules, knobs)
            self.knobs = knobs
        for warning in misspellings(entry.parent or entry, self.registry):
            self.emit(warning)
        expected = len(entry.regions[0].entry.arguments) - 1
        if expected != len(extra_bindings):
            raise Definite(
                f"operation expects {expected} extra value bindings, "
                f"but {len(extra_bindings)} were provided to the interpreter",
                entry.location,
            )
        with self.rewriter.listening(self.tracker):
            if isinstance(entry, NamedSequence):
                self.run_block(entry.body.entry, [[self.root], *extra_bindings])
            else:
                self.is_mlir_17 = True
                self.step(entry)

    def step(self, op: TransformOp) -> None:
        """Applies one op. Its results are bound afterwards, also where it fails silenceably."""
        for observer in self.observers:
            observer.step_started(op, self)
        self._running[op.block] = op
        failure: DiagnosticError | None = None
        try:
            consume_operands(self.table, op)
            self._apply(op)
        except (Silenceable, Definite) as error:
            failure = error
        finally:
            del self._running[op.block]
        for result in op.results:
            if result not in self.table.bindings:
                self.table.bind(result, ())
        for observer in reversed(self.observers):
            observer.step_finished(op, self, failure)
        if failure is not None:
            raise failure

    def _apply(self, op: TransformOp) -> None:
        checkpoint = self.rewriter.checkpoint()
        try:
            with self.registry.activated():
                op.apply(self)
        except (Silenceable, Definite, BrokenPipeError):
            raise
        except Exception as error:
            self.rewriter.roll_back(checkpoint)
            raise _as_failure(error, op) from error
        finally:
            self.rewriter.release_checkpoint()
            lost = self.tracker.take_failure(op)
        if lost and op.reports_lost_handles and "transform.silence_tracking_failures" not in op.attributes:
            raise lost

    def _is_needed_later(self, handle: Value) -> bool:
        current = self._running.get(handle.block)
        if current is None or handle.block is None:
            return False
        peers = (handle.block.ancestor_of(user) for user in handle.users)
        return any(peer and (current.is_before(peer) or (peer is current and bool(peer.regions))) for peer in peers)

    # The Context protocol

    def __getitem__(self, handle: Value) -> list[Any]:
        return self.table.bindings[handle].payload

    def __setitem__(self, result: Value, payload: Iterable[Entity]) -> None:
        entities, type = list(payload), result.type_as(HandleType)
        for entity in entities:
            if not isinstance(entity, type.holds):
                raise Definite(_misfit(entity, type), result.location)
        try:
            type.check(entities, result.location)
        except DiagnosticError as error:
            raise Definite.of(error.diagnostics) from None
        self.table.bind(result, entities)

    def emit(self, diagnostic: Diagnostic) -> None:
        self.rewriter.report(diagnostic)

    def run_block(self, block: Block, arguments: Sequence[Payload], *, suppress: bool = False) -> list[Payload]:
        return self._inside(block, arguments, lambda: [self[each] for each in self._run_ops(block, suppress=suppress)])

    def run_past_failures(self, block: Block, arguments: Sequence[Payload]) -> tuple[list[Payload], list[Silenceable]]:
        failures: list[Silenceable] = []

        def run() -> list[Payload]:
            return [self[handle] for handle in self._run_ops(block, suppress=True, failures=failures)]

        return self._inside(block, arguments, run), failures

    def run_until_failure(self, block: Block, arguments: Sequence[Payload]) -> tuple[list[Payload], Silenceable | None]:
        def run() -> tuple[list[Payload], Silenceable | None]:
            try:
                return [self[handle] for handle in self._run_ops(block, suppress=False)], None
            except Silenceable as failure:
                handles = block.terminator.operands
                return [self[handle] if handle in self.table.bindings else [] for handle in handles], failure

        return self._inside(block, arguments, run)

    def _inside(self, block: Block, arguments: Sequence[Payload], work: Callable[[], _Result]) -> _Result:
        """Binds the block's arguments for the work, and releases all its handles afterwards."""
        for observer in self.observers:
            observer.block_entered(block)
        handles = (*block.arguments, *(result for op in block.ops for result in op.results))
        try:
            for argument, payload in zip(block.arguments, arguments, strict=True):
                self[argument] = payload
            return work()
        finally:
            for handle in handles:
                self.table.release(handle)

    def _run_ops(self, block: Block, *, suppress: bool, failures: list[Silenceable] | None = None) -> Sequence[Value]:
        """Gives the handles that the block yields. `failures` collects those that are suppressed."""
        for op in block.ops:
            if isinstance(op, Terminator) and not isinstance(op, TransformOp):
                return op.operands
            if symbol_name(op) is not None:
                continue
            if not isinstance(op, TransformOp):
                raise Definite(f"'{op.name}' is not a transform op", op.location)
            try:
                self.step(op)
            except Silenceable as failure:
                if not suppress:
                    raise
                if failures is not None:
                    failures.append(failure)
        return ()

    def find_sequence(self, user: Operation, reference: str | SymbolRefAttr) -> NamedSequence:
        definition = self.script.definition_of(user, reference)
        if definition.body.entry in self._running:
            raise Definite("recursion not allowed in named sequences", definition.location)
        return definition

    def handles_to(self, entity: Operation | Value) -> list[Value]:
        return [binding.handle for binding in self.table.holding(entity)]


def _as_failure(error: Exception, op: TransformOp) -> DiagnosticError:
    if isinstance(error, Refusal):
        return op.explain(error)
    if isinstance(error, DiagnosticError):
        return Definite.of(error.diagnostics)
    return op.definite(f"'{op.name}' raised {describe_bug(error)}")


def _misfit(entity: object, type: HandleType) -> str:
    if entity is not None:
        return f"a handle of type '{type}' cannot point at {entity!r}"
    if type.holds is Value:
        return "attempting to assign a null payload value to this transform handle"
    noun = "payload op" if type.holds is Operation else "parameter"
    return f"attempting to assign a null {noun} to this transform value"
