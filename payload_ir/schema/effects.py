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


class Resource(NamedTuple):
    """State that an effect acts on: MLIR's `SideEffects::Resource`. Only `MEMORY` holds buffers."""

    name: str

    def overlaps(self, other: Resource) -> bool:
        """An effect on `MEMORY` that names no buffer may act on anything."""
        return self == other or MEMORY in (self, other)


MEMORY = Resource("memory")
OUTPUT = Resource("output")
"""What the program prints, and whether it aborts."""


class Effect(NamedTuple):
    access: Access
    value: Value | None = None
    """The buffer, or None for all of the resource."""

    @property
    def resource(self) -> Resource:
        return MEMORY

    @staticmethod
    def on(resource: Resource, access: Access) -> Effect:
        """An effect on state that is no buffer, such as `Effect.on(OUTPUT, WRITE)`."""
        effect = _ResourceEffect(access)
        effect.target = resource
        return effect


class _ResourceEffect(Effect):
    """The resource is no field, so that every effect unpacks as `access, value`."""

    target: Resource

    @property
    def resource(self) -> Resource:
        return self.target
