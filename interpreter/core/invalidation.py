"""Which handles a consuming op invalidates, and the error for using one of them."""

from __future__ import annotations

from collections.abc import Iterator

from interpreter.core.handle_table import Binding, HandleTable, Invalidation
from payload_ir.ir.graph import BlockArgument, Operation, Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Attribute
from transform_ops.schema import Definite, TransformOp
from transform_ops.schema.handles import ParamType


def consume_operands(table: HandleTable, op: TransformOp) -> None:
    """Checks that the operands are valid and invalidates for those that are consumed, before the op runs."""
    bindings = [table.bindings[handle] for handle in op.operands]
    consumed = op.consumed_positions()
    for binding in bindings if op.allows_repeated_handles else ():
        check_valid(binding, op.location)
    for position, binding in enumerate(bindings):
        if not op.allows_repeated_handles:
            check_valid(binding, op.location)
        if position in consumed:
            _consume(table, binding, Invalidation(op, position))
    for position in () if op.allows_repeated_handles else consumed:
        _check_no_repeats(bindings[position], op, position)


def _consume(table: HandleTable, binding: Binding, cause: Invalidation) -> None:
    if isinstance(binding.handle.type, ParamType):
        raise Definite(
            f"unexpectedly consumed a value that is not a handle as operand #{cause.operand}", cause.consumer.location
        ).note(f"value defined here with type '{binding.handle.type}'", binding.handle.location)
    payload = binding.payload
    if not payload:
        table.invalidate(binding, cause)
    for entity in payload:
        if isinstance(entity, Operation):
            invalidate_nested(table, entity, cause)
        elif isinstance(entity, Value):
            for alias in table.holding(entity):
                table.invalidate(alias, cause._replace(consumed=entity, lost=entity))
            for op in entity.block.ops if isinstance(entity, BlockArgument) else filter(None, [entity.producer]):
                invalidate_nested(table, op, cause._replace(through=entity))


def invalidate_nested(table: HandleTable, root: Operation, cause: Invalidation) -> None:
    """Looks up what is inside `root`, so the cost does not depend on how many other handles there are."""
    for entity in filter(table.is_held, _entities_in(root)):
        for binding in table.holding(entity):
            table.invalidate(binding, cause._replace(consumed=root, lost=entity))


def _entities_in(root: Operation) -> Iterator[Operation | Value]:
    for op in root.walk():
        yield op
        yield from op.results
        for region in op.regions:
            for block in region.blocks:
                yield from block.arguments


def _check_no_repeats(binding: Binding, op: TransformOp, position: int) -> None:
    seen: set[Operation | Value] = set()
    for entity in binding.payload:
        if isinstance(entity, Attribute):
            return
        if entity in seen:
            raise (
                op.silenceable(
                    f"a handle passed as operand #{position} and consumed by this operation "
                    "points to a payload entity more than once"
                )
                .note(f"repeated target {'op' if isinstance(entity, Operation) else 'value'}", entity.location)
                .advise("remove the repeats first, with transform.merge_handles deduplicate")
            )
        seen.add(entity)


def check_valid(binding: Binding, use: Location) -> None:
    if binding.invalidation is not None:
        raise _stale_use(binding.handle, binding.invalidation, use).advise(
            _advice(binding.handle, binding.invalidation)
        )


def _stale_use(handle: Value, reason: Invalidation, use: Location) -> Definite:
    consumer, operand, consumed, lost, through = reason
    blame = f"invalidated by this transform op that consumes its operand #{operand}"
    if consumed is None or lost is None:
        message = "op uses a handle associated with empty payload and invalidated by a previously executed transform op"
        return Definite(message, use).note(blame, consumer.location)
    error = Definite("op uses a handle invalidated by a previously executed transform op", use)
    error.note("handle to invalidated ops" if isinstance(lost, Operation) else "invalidated handle", handle.location)
    if isinstance(consumed, Value):
        error.note(f"{blame} and invalidates handles to the same values as associated with it", consumer.location)
        return error.note("payload value", lost.location)
    reach = "all handles to payload IR entities associated with this operand and entities nested in them"
    error.note(f"{blame} and invalidates {reach}", consumer.location)
    if isinstance(lost, Operation):
        error.note("ancestor payload op", consumed.location).note("nested payload op", lost.location)
        return error.note("consumed handle points to this payload value", through.location) if through else error
    error.note("ancestor op associated with the consumed handle", consumed.location)
    if isinstance(lost, BlockArgument):
        block, region = lost.block.numbers
        role, owner = f"block argument #{lost.position} of block #{block} in region #{region}", lost.block.parent
    else:
        role, owner = f"result #{lost.position}", lost.producer
    return error.note(f"op defining the value as {role}", owner.location if owner else None).note(
        "payload value", lost.location
    )


def _advice(handle: Value, reason: Invalidation) -> str:
    consumer = reason.consumer
    where = f"'{consumer.name}'" + (f" on line {place.line}" if (place := consumer.location.position) else "")
    if not consumer.results:
        return f"use the handle before {where}, or match again after it, from a handle to an enclosing op"
    if reason.lost is reason.consumed:
        return f"use a result of {where} instead: it stands for what the consumed payload has become"
    return f"match again inside a result of {where}: it may have rewritten anything nested in what it consumed"
