"""The reasons for which an operand cannot stay in place."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.ir.graph import Operation, Use, Value


class Overwrite(NamedTuple):
    """A read-after-write (RaW) conflict: the write would come between a definition and a read of it."""

    write: Use
    read: Use
    definition: Value


class Clash(NamedTuple):
    """Both writes would go on at once: by one op, or in a loop and in its body.

    A callee or a body may read what it has written, and none of that shows as a read of the operand.
    """

    write: Use
    other: Use


class Race(NamedTuple):
    """Every iteration of a parallel loop would write to a buffer from outside it."""

    write: Use
    origin: Value
    loop: Operation


class ReadOnly(NamedTuple):
    """The write would go to a buffer that must not change, such as that of a constant."""

    write: Use
    value: Value


Conflict = Overwrite | Clash | Race | ReadOnly
