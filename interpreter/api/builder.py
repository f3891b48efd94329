"""Scripts built from Python."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from interpreter.api.fields import checked_fields
from interpreter.api.methods import TransformMethods, unpacked
from interpreter.core.scripts import DEFAULT_ENTRY_POINT
from payload_ir import Block, DiagnosticError, Module, Region, Value, verify
from payload_ir.ir.attributes import UNIT, DictionaryAttr
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.graph import types_of
from payload_ir.ir.location import FileLocation, Location, Source
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FunctionType
from payload_ir.plugins import Plugin, registry_with
from payload_ir.schema import ImplicitTerminator, Op
from payload_ir.schema.slots import Arity, RegionSlot
from transform_ops.checks.structure import consuming_uses
from transform_ops.ops.handles import Cast, SplitHandle
from transform_ops.ops.sequences import CONSUMED, READONLY, NamedSequence, Yield
from transform_ops.portability import give_required_types, mistyped_handles, obstacles, required_types
from transform_ops.schema import TransformOp
from transform_ops.schema.handles import ANY_OP, ANY_PARAM, HandleType

_Step = TypeVar("_Step", bound=Op)

_OURS = ("interpreter.api.", "payload_ir.")
_GROUPS = ("", "apply_patterns.", "apply_conversion_patterns.", "type_conversion.")
_PREFIXES = (*(f"transform.{group}" for group in _GROUPS), "")
"""What a name may leave out."""


class ScriptBuilder(TransformMethods[Value]):
    """Collects transform ops into `@__transform_main`. `str()` gives text that mlir-opt runs.

    Where it can't, since a step is an op of our own, a comment at the top says which.
    """

    def __init__(self, *, plugins: Sequence[Plugin] = ()) -> None:
        self._registry = registry_with(plugins)
        self._block = Block([ANY_OP])
        self._main = NamedSequence(
            sym_name=DEFAULT_ENTRY_POINT, function_type=FunctionType((ANY_OP,), ()), body=Region(self._block)
        )
        self._module = Module(body=Region(Block([], [self._main])), attributes={"transform.with_named_sequence": UNIT})
        self._block.append(Yield())
        self.root: Value = self._block.arguments[0]
        """The handle to the payload's root."""

    def add(
        self, op: str | type[Op], /, *handles: Value, results: int | Sequence[Type] | None = None, **fields: Any
    ) -> Any:
        """Appends an op, and gives None, its one result, or a tuple of its results.

        `op` is a class, or a name, which may leave out "transform.". `handles` fill the operands in order, and
        `fields` are the op's other fields. A region is a list of pattern names, or a function that takes the
        block's arguments, adds ops and returns what to yield. `results` gives the number or the types of the
        results, where the op does not imply them.
        """
        return unpacked(self._append(op, handles, results, fields).results)

    def _add_step(
        self, op: str | type[Op], handles: Sequence[Value], results: int | Sequence[Type] | None, fields: dict[str, Any]
    ) -> tuple[Op, Sequence[Value]]:
        step = self._append(op, handles, results, fields)
        return step, step.results

    def _append(
        self, op: str | type[Op], handles: Sequence[Value], results: int | Sequence[Type] | None, fields: dict[str, Any]
    ) -> Op:
        kind, location = op if isinstance(op, type) else self._find(str(op)), _caller()
        if kind is SplitHandle and results is None:
            raise DiagnosticError(f"'{kind.name}' needs the number of its parts", location).advise("give results=N")
        fields = checked_fields(kind, handles, fields, location)
        operands = kind.definition.operands.flatten(fields)[0]
        for slot in kind.definition.regions.slots:
            fields[slot.field] = self._regions(kind, slot, fields.get(slot.field, ()), operands)
        required = _narrow_types(kind)
        for field in required.keys() & fields.keys():
            if fields[field].type is not required[field]:
                fields[field] = self._link(Cast.create([fields[field]], [required[field]], location=location)).output
        created = kind(**fields, location=location)
        types = _result_types(created, results)
        if results is None and required:
            types = tuple(required.get(slot.field, value.type) for slot, value in created.typed_values()[-len(types) :])
        if types != types_of(created.results):
            for region in created.regions:
                region.op = None
            created = kind(**fields, location=location, result_types=types)
        return self._link(created)

    def _link(self, step: _Step) -> _Step:
        self._block.link(step, self._block.last if isinstance(self._block.last, Yield) else None)
        return step

    def _mark(self) -> Callable[[], None]:
        """Gives a function that takes back the steps that are added from now on."""
        block = self._block
        last_kept = block.terminator.previous

        def take_back() -> None:
            self._block = block
            while (step := block.first if last_kept is None else last_kept.next) and not isinstance(step, Yield):
                step.set_erased(True)
                block.unlink(step)
            block.terminator.previous = last_kept

        return take_back

    def _find(self, name: str) -> type[Op]:
        for prefix in _PREFIXES:
            found: type[Op] | None = self._registry.find("op", prefix + name)
            if found is not None:
                return found
        advice = (did_you_mean(prefix + name, self._registry.names("op")) for prefix in _PREFIXES)
        raise DiagnosticError(f"no transform op is named '{name}'", _caller()).advise(next(filter(None, advice), None))

    def _regions(self, kind: type[Op], slot: RegionSlot, given: Any, handles: Sequence[Value]) -> Region | list[Region]:
        if slot.arity is Arity.VARIADIC:
            return [self._region(kind, each, handles) for each in given]
        return self._region(kind, given, handles)

    def _region(self, kind: type[Op], contents: Callable[..., Any] | Iterable[str], handles: Sequence[Value]) -> Region:
        yields = kind.terminator_class if issubclass(kind, ImplicitTerminator) else None
        types = kind.region_argument_types(types_of(handles)) if yields and issubclass(kind, TransformOp) else ()
        outer, block = self._block, Block(types)
        self._block, yielded = block, None
        try:
            if callable(contents):
                yielded = contents(*block.arguments)
            else:
                for name in contents:
                    self.add(name)
        finally:
            self._block = outer
        if yields:
            given = {"handles": list(_flattened(yielded))}
            block.append(yields.create(checked_fields(Yield, (), given, _caller())["handles"]))
        return Region(block)

    @property
    def module(self) -> Module:
        """The script so far. Raises DiagnosticError if it is not valid."""
        mark = DictionaryAttr.of({CONSUMED if consuming_uses(self.root) else READONLY: UNIT})
        self._main.attributes = self._main.with_fields(arg_attrs=[mark])[1]
        verify(self._module)
        if not any(mistyped_handles(self._module)):
            return self._module
        give_required_types(portable := self._module.clone())
        return portable

    def __str__(self) -> str:
        module = self.module
        notes = (f"{step.location}: {step.name}: {reason}" for step, reason in obstacles(module, self._registry))
        return "".join([*(f"// {' '.join(note.splitlines())}\n" for note in notes), str(module)])


def _flattened(yielded: Any) -> Iterator[object]:
    """A region may end in a method that gives its results in groups."""
    if isinstance(yielded, list | tuple):
        for item in yielded:
            yield from _flattened(item)
    elif yielded is not None:
        yield yielded


def _narrow_types(kind: type[Op]) -> dict[str, Type]:
    """The types of the fields that we, like mlir-opt, take no `!transform.any_op` for."""
    narrow = {slot.field for slot in kind.definition.typed if not slot.constraint.accepts(ANY_OP)}
    return {field: type for field, type in required_types(kind.name).items() if field in narrow}


def _result_types(op: Op, results: int | Sequence[Type] | None) -> tuple[Type, ...]:
    inferred = types_of(op.results)
    if isinstance(results, int):
        return (*inferred, *[ANY_OP] * results)[:results]
    if results is None and isinstance(op, ImplicitTerminator) and op.regions:
        yielded = types_of(op.regions[0].entry.terminator.operands)
        return tuple(type if isinstance(type, HandleType) else ANY_PARAM for type in yielded)
    return inferred if results is None else tuple(results)


def _caller() -> Location:
    """The line of the user's program, so that diagnostics point there."""
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith(_OURS):
        frame = frame.f_back
    return FileLocation(Source(frame.f_code.co_filename), frame.f_lineno, 1)
