"""The parts of a nest that unroll-and-jam interleaves."""

from __future__ import annotations

from payload_ir.dialects import affine, scf
from payload_ir.ir.graph import Operation

For = scf.For | affine.For

Part = For | list[Operation]
"""An inner loop, which the copies share, or a run of other ops, which is repeated for one copy after another."""


class Layout:
    """The loops that are shared are those of the outermost one's kind that no other op encloses."""

    def __init__(self, outermost: For) -> None:
        self.outermost = outermost
        self.parts: dict[For, list[Part]] = {}
        """Of the body of the outermost loop and of each shared one, without the terminator."""
        self._numbers: dict[Operation, int] = {}
        pending = [outermost]
        while pending:
            loop = pending.pop()
            parts = self.parts[loop] = []
            for op in loop.body.entry.ops[:-1]:
                if isinstance(op, For) and type(op) is type(outermost):
                    parts.append(op)
                elif parts and isinstance(parts[-1], list):
                    parts[-1].append(op)
                else:
                    parts.append([op])
            for number, part in enumerate([*parts, [loop.body.entry.terminator]]):
                self._numbers |= dict.fromkeys(part if isinstance(part, list) else [part], number)
            pending += (part for part in parts if not isinstance(part, list))

    def number_in(self, loop: For, op: Operation) -> int:
        """Which part of the loop's body holds the op. The terminator comes after all."""
        holder = loop.body.entry.ancestor_of(op)
        assert holder is not None
        return self._numbers[holder]

    def shared_around(self, first: Operation, second: Operation) -> list[For]:
        """The shared loops around both, outermost first."""
        around = (loop for loop in first.ancestors() if isinstance(loop, For) and loop in self.parts)
        return [loop for loop in around if loop is not self.outermost and loop.contains(second)][::-1]
