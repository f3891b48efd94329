"""What an op does to memory. Analyses ask here and nowhere else."""

from __future__ import annotations

from enum import Flag, auto
from typing import NamedTuple

from payload_ir.ir.graph import Value


class Access(Flag):
    READ = auto()
    WRITE = auto()
    ALLOCATE = auto()
    """On the heap: someone has to free it."""
    ALLOCATE_ON_STACK = auto()
    FREE = auto()


NO_ACCESS = Access(0)
READ, WRITE, ALLOCATE, ALLOCATE_ON_STACK, FREE = Access


class Effect(NamedTuple):
    access: Access
    value: Value | None = None
    """The buffer, or None for memory in general, which includes output."""
