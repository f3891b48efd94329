"""Applying one transform at a time from Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from interpreter.api.applying import TransformError, as_transform_error, check_arguments
from interpreter.api.builder import ScriptBuilder
from interpreter.api.methods import TransformMethods, unpacked
from interpreter.check.history import History
from interpreter.core.engine import Engine
from interpreter.core.handle_table import Binding
from interpreter.core.invalidation import check_valid
from interpreter.core.scripts import Script
from payload_ir import Diagnostic, Module, Operation, Value, verify
from payload_ir.ir.interrupts import with_cleanup
from payload_ir.ir.runtime import LOADING
from payload_ir.ir.terms import Type
from payload_ir.plugins import Plugin, registry_with
from payload_ir.rewriting import Listener, Rewriter
from payload_ir.schema import Op
from transform_ops.checks.spelling import misspellings
from transform_ops.schema import TransformOp, produces
from transform_ops.schema.context import Knobs
from transform_ops.schema.handles import ANY_OP, ANY_VALUE, Entity

if TYPE_CHECKING:
    from interpreter.check.report import CheckReport
    from payload_ir.native.benchmarking import Benchmark


class Handle:
    """Points at payload ops, payload values or parameters, and follows them as they are replaced."""

    def __init__(self, value: Value, engine: Engine) -> None:
        self._value = value
        self._engine = engine

    @property
    def _binding(self) -> Binding | None:
        return self._engine.table.bindings.get(self._value)

    @property
    def is_valid(self) -> bool:
        """False once it is invalidated, or the step that made it is rolled back."""
        return self._binding is not None and self._binding.invalidation is None

    @property
    def invalidated_by(self) -> Operation | None:
        """The transform op that consumed this handle, or one that overlaps it. Its location is your line of Python."""
        return self._binding.invalidation.consumer if self._binding and self._binding.invalidation else None

    @property
    def payload(self) -> list[Entity]:
        """Raises TransformError, with the reason, if the handle is not valid."""
        if (binding := self._binding) is None:
            raise self._unbound()
        as_transform_error(lambda: check_valid(binding, self._value.location))
        return binding.payload

    @property
    def ops(self) -> list[Operation]:
        """The payload of an op handle."""
        return [entity for entity in self.payload if isinstance(entity, Operation)]

    def _unbound(self) -> TransformError:
        return TransformError("the handle's step was rolled back, or its region has ended", self._value.location)

    def __repr__(self) -> str:
        return f"<Handle to {self.payload!r}>" if self.is_valid else "<Handle, invalid>"


class Checkpoint:
    def __init__(self, session: Session, mark: int) -> None:
        self._session: Session | None = session
        self._mark = mark

    def _expire(self) -> None:
        self._session = None


class _FromPython(TransformOp, name="transform.handle_from_python", syntax="attr-dict `:` type($found)"):
    """Stands in the script for `Session.handle`."""

    found: Value = produces()

    why_no_text = "this handle was made from Python objects, so the step has no text that runs"


class Session(TransformMethods[Handle]):
    """Transforms one module in place, step by step. A step that fails changes nothing."""

    def __init__(
        self,
        module: Module,
        *,
        plugins: Sequence[Plugin] = (),
        listeners: Sequence[Listener] = (),
        knobs: Knobs | None = None,
    ) -> None:
        check_arguments(module, listeners)
        self.module = module
        self.diagnostics: list[Diagnostic] = []
        """The remarks and warnings so far."""
        self._builder = ScriptBuilder(plugins=plugins)
        self._rewriter = Rewriter(self.diagnostics.append)
        self._registry = registry_with(plugins)
        self._original, self._history = module.clone(), History(self._rewriter)
        self._engine = Engine(module, Script(None), self._rewriter, self._registry, [self._history])
        self._building_region = False
        self._knobs = dict(knobs or {})
        for listener in (*reversed(listeners), self._engine.tracker):
            self._rewriter.attach(listener)
        self._engine[self._builder.root] = [module]
        self.root = Handle(self._builder.root, self._engine)

    @property
    def script(self) -> str:
        """The steps that stand, as a script that repeats them. A comment at its top names each that mlir-opt can't."""
        return str(self._builder)

    def _repr_html_(self) -> str:
        from interpreter.report.notebook import session_html

        return session_html(self.module, self.script, self._engine.table, self._builder._module)

    def apply(
        self, op: str | type[Op], /, *handles: Handle, results: int | Sequence[Type] | None = None, **fields: Any
    ) -> Any:
        """Applies one op, given as to `ScriptBuilder.add`, and gives its results as handles. Raises TransformError."""
        return unpacked(self._add_step(op, handles, results, fields)[1])

    def _add_step(
        self,
        op: str | type[Op],
        handles: Sequence[Handle],
        results: int | Sequence[Type] | None,
        fields: dict[str, Any],
    ) -> tuple[Op, Sequence[Handle]]:
        def add_and_run() -> Op:
            if not self._building_region:
                self._rewriter.on_roll_back(self._builder._mark())
                self._rewriter.on_roll_back(self._history.bookmark())
            unwrapped = {field: self._unwrap(value) for field, value in fields.items()}
            step = self._builder._append(op, self._unwrap(handles), results, unwrapped)
            if not self._building_region:
                self._run(step)
            return step

        step = as_transform_error(lambda: self._rewriter.atomically(add_and_run))
        return step, [Handle(result, self._engine) for result in step.results]

    def handle(self, payload: Operation | Value | Iterable[Operation] | Iterable[Value]) -> Handle:
        """A handle to ops, or to values, of the module. It is tracked and invalidated like any other."""
        entities: list[Any] = [payload] if isinstance(payload, Operation | Value) else list(payload)
        kind, type = (Value, ANY_VALUE) if entities and isinstance(entities[0], Value) else (Operation, ANY_OP)
        for entity in entities:
            if not isinstance(entity, kind):
                raise TypeError(f"a handle points either at ops or at values, so it cannot point at {entity!r}")
            if not self.module.contains(entity):
                raise TransformError(f"{entity!r} is not part of the session's module")
        if self._building_region:
            raise TransformError("make the handle before the step whose region uses it")

        def add_and_bind() -> Value:
            self._rewriter.on_roll_back(self._builder._mark())
            (found,) = self._builder._append(_FromPython, (), [type], {}).results
            self._engine[found] = entities
            return found

        return Handle(as_transform_error(lambda: self._rewriter.atomically(add_and_bind)), self._engine)

    def check(
        self,
        *,
        trials: int | None = None,
        seed: int = 0,
        tolerance: float | None = None,
        strict: bool = False,
        max_steps: int | None = None,
        max_memory: int | None = None,
    ) -> CheckReport:
        """Runs each function as it was and as it is, and blames a step for any difference.

        The settings are those of `check_script`.
        """
        with LOADING:
            from interpreter.check.checker import Checker
            from payload_ir.execution import Settings
            from payload_ir.execution.machine.limits import Limits

        settings = Settings(trials, seed, tolerance, Limits.of(max_steps, max_memory))
        with self._registry.activated():
            past = self._original, self._history
            return as_transform_error(Checker(self.module, self._rewriter, settings, strict=strict, past=past).run)

    def benchmark(self, name: str | None = None, *arguments: Any, threads: int | None = None) -> Benchmark:
        """Compiles and times a function as it was and as it is. Without `arguments`, they are generated.

        The name may be left out where the module has one function. This needs the extra `native`.
        """
        with LOADING:
            from payload_ir.execution.machine.running import functions_in
            from payload_ir.native.benchmarking import benchmark

        def measure() -> Benchmark:
            names = list(functions_in(self._original)) if name is None else [name]
            if len(names) != 1:
                raise TransformError(f"name the function to time: there are {', '.join(names) or 'none'}")
            return benchmark(self._original, self.module, names[0], arguments or None, threads=threads)

        with self._registry.activated():
            return as_transform_error(measure)

    def _run(self, step: Op) -> None:
        if not isinstance(step, TransformOp):
            raise TransformError(f"'{step.name}' is not a transform op", step.location)
        verify(step)
        if self._knobs:
            with LOADING:
                from transform_ops.ops.tune import select_knobs
            select_knobs(step, self._knobs)  # so that the script repeats the choice
        self.diagnostics += misspellings(step, self._engine.registry)
        for cast in (operand.producer for operand in step.operands if operand not in self._engine.table.bindings):
            assert isinstance(cast, TransformOp)  # the builder added it, for an operand that needs its own type
            self._engine.step(cast)
        self._engine.step(step)

    def _unwrap(self, given: Any) -> Any:
        if isinstance(given, Handle):
            if given._engine is not self._engine:
                raise TransformError("the handle belongs to another session")
            if given._binding is None and not self._building_region:
                raise given._unbound()
            return given._value
        if type(given) in (list, tuple):
            return [self._unwrap(item) for item in given]
        return self._deferred(given) if callable(given) else given

    def _deferred(self, body: Callable[..., Any]) -> Callable[..., Any]:
        """Inside a region, `apply` only adds ops. They run when the op around them does."""

        def build(*arguments: Value) -> Any:
            outer, self._building_region = self._building_region, True
            try:
                return self._unwrap(body(*(Handle(argument, self._engine) for argument in arguments)))
            finally:
                self._building_region = outer

        return build

    def checkpoint(self) -> Checkpoint:
        """A state of the payload and the handles to come back to, any number of times."""
        checkpoint = Checkpoint(self, self._rewriter.checkpoint() + 1)
        self._rewriter.on_roll_back(checkpoint._expire)  # the entry just below the mark
        return checkpoint

    def rollback(self, checkpoint: Checkpoint) -> None:
        if checkpoint._session is not self:
            raise ValueError("the checkpoint belongs to another session, or to steps that were rolled back")
        with_cleanup(lambda: None, lambda: self._rewriter.roll_back(checkpoint._mark))
