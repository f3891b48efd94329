"""Applying one transform at a time from Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from interpreter.api.applying import TransformError, as_transform_error, check_arguments
from interpreter.api.builder import ScriptBuilder, unpacked
from interpreter.core.engine import Engine
from interpreter.core.handle_table import Binding
from interpreter.core.invalidation import check_valid
from interpreter.core.scripts import Script
from payload_ir import Diagnostic, Module, Operation, Value, verify
from payload_ir.ir.interrupts import with_cleanup
from payload_ir.ir.terms import Type
from payload_ir.plugins import Plugin, registry_with
from payload_ir.rewriting import Listener, Rewriter
from payload_ir.schema import Op
from transform_ops.checks.spelling import misspellings
from transform_ops.schema import TransformOp
from transform_ops.schema.handles import Entity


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


class Session:
    """Transforms one module in place, step by step. A step that fails changes nothing."""

    def __init__(self, module: Module, *, plugins: Sequence[Plugin] = (), listeners: Sequence[Listener] = ()) -> None:
        check_arguments(module, listeners)
        self.module = module
        self.diagnostics: list[Diagnostic] = []
        """The remarks and warnings so far."""
        self._builder = ScriptBuilder(plugins=plugins)
        self._rewriter = Rewriter(self.diagnostics.append)
        self._engine = Engine(module, Script(None), self._rewriter, registry_with(plugins))
        self._building_region = False
        for listener in (*reversed(listeners), self._engine.tracker):
            self._rewriter.attach(listener)
        self._engine[self._builder.root] = [module]
        self.root = Handle(self._builder.root, self._engine)

    @property
    def script(self) -> str:
        """The steps that stand, as a script that repeats them."""
        return str(self._builder)

    def _repr_html_(self) -> str:
        from interpreter.report.notebook import session_html

        return session_html(self.module, self.script, self._engine.table, self._builder._module)

    def apply(
        self, op: str | type[Op], /, *handles: Handle, results: int | Sequence[Type] | None = None, **fields: Any
    ) -> Any:
        """Applies one op, given as to `ScriptBuilder.add`, and gives its results as handles. Raises TransformError."""

        def add_and_run() -> Op:
            if not self._building_region:
                self._rewriter.on_roll_back(self._builder._mark())
            unwrapped = {field: self._unwrap(value) for field, value in fields.items()}
            step = self._builder._append(op, self._unwrap(handles), results, unwrapped)
            if not self._building_region:
                self._run(step)
            return step

        step = as_transform_error(lambda: self._rewriter.atomically(add_and_run))
        return unpacked([Handle(result, self._engine) for result in step.results])

    def _run(self, step: Op) -> None:
        if not isinstance(step, TransformOp):
            raise TransformError(f"'{step.name}' is not a transform op", step.location)
        verify(step)
        self.diagnostics += misspellings(step, self._engine.registry)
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
