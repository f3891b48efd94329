"""Finds the buffers that are only filled and freed."""

from __future__ import annotations

from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.schema import FREE, WRITE, Op, View


def views_of(buffer: Value) -> list[Value]:
    """The buffer, and the results of each chain of views that starts at it."""

    def taken_from(value: Value) -> list[Value]:
        return [result for op in value.users if isinstance(op, View) and op.viewed is value for result in op.results]

    return list(reachable_from([buffer], taken_from))


def users_if_unread(buffer: Value) -> list[Operation] | None:
    """The ops that use a buffer or its views, if they do nothing but view, fill and free it."""
    views = dict.fromkeys(views_of(buffer))
    users = list(dict.fromkeys(user for view in views for user in view.users))
    for user in users:
        if isinstance(user, View) and user.viewed in views:
            continue
        effects = user.effects() if isinstance(user, Op) and not user.results and not user.regions else None
        if not effects or not all(effect.access in (WRITE, FREE) and effect.value in views for effect in effects):
            return None
    return users
