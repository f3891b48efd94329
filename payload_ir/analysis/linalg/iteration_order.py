"""Which loops of a structured op carry a dependence, and whether reordering them changes the result."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.linalg.overlap import overlapping_buffers
from payload_ir.analysis.linalg.reductions import depends_on_order
from payload_ir.dialects import linalg
from payload_ir.ir.affine import AffineBinary, AffineExpr, AffineKind, AffineMap
from payload_ir.rewriting.analyses import AnalysisManager


class IterationOrder:
    """Decides whether the loops of a structured op may be interchanged, or run in parallel."""

    def __init__(self, op: linalg.Structured, analyses: AnalysisManager) -> None:
        self._op = op
        self._overlaps = overlapping_buffers(op, range(len(op.operands)), analyses) is not None
        separated = [set[int]()] if self._overlaps else list(map(separated_loops, op.init_maps))
        self.dependent_loops = [loop for loop in range(op.num_loops) if any(loop not in each for each in separated)]
        """The loops in which two iterations may touch one written element, whatever their iterator types say."""

    @property
    def sequence(self) -> list[int]:
        """The dependent loops that have more than one iteration."""
        return [loop for loop in self.dependent_loops if self._op.static_loop_ranges[loop] != 1]

    @property
    def matters(self) -> bool:
        """Whether another nesting of the dependent loops could change more than the rounding of floats."""
        return self._overlaps or depends_on_order(self._op) or self._overwrites_itself()

    def is_kept_by(self, nesting: Sequence[int]) -> bool:
        """Whether each element gets its terms in the same order if the loops are nested so, outermost first."""
        sequence = self.sequence
        return [loop for loop in nesting if loop in sequence] == sequence

    def allows(self, nesting: Sequence[int]) -> bool:
        return self.is_kept_by(nesting) or not self.matters

    def _overwrites_itself(self) -> bool:
        """Whether the nesting decides which write to an element is the last, as in `out[i + j] = x`.

        It does not in `out[i] = x`, where the last iteration of the other loops comes last in any nesting.
        """
        return any(
            not old.is_used and any(len(index.used_dims) > 1 for index in map.results)
            for old, map in zip(self._op.init_arguments, self._op.init_maps, strict=True)
        )


def separated_loops(map: AffineMap) -> set[int]:
    """The loops whose tiles access disjoint slices of an operand with this indexing map."""
    return {
        loop
        for index in map.results
        for loop in index.used_dims
        if len(index.used_dims) == 1 and index.evaluate([0] * map.num_dims) == 0 and shift_of(index, loop, 1)
    }


def shift_of(index: AffineExpr, loop: int, step: int) -> int | None:
    """By how much the index grows when a loop advances by a step, if that is the same everywhere."""
    if not step or loop not in index.used_dims:
        return 0
    if not isinstance(index, AffineBinary):
        return step
    left, right = shift_of(index.lhs, loop, step), shift_of(index.rhs, loop, step)
    if left is None or right is None:
        return None
    if index.kind == AffineKind.ADD:
        return left + right
    if not (number := index.rhs.constant):
        return None
    if index.kind == AffineKind.MUL:
        return left * number
    return None if left % number else 0 if index.kind == AffineKind.MOD else left // number
