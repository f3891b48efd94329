"""The objectives that the reference machine counts."""

from __future__ import annotations

from interpreter.tuning.bench import Bench, Judge, Transformed, rejecting
from interpreter.tuning.trials import Candidate, Objective, Status, Trial
from payload_ir.dialects import bufferization
from payload_ir.execution.machine.running import find_function
from payload_ir.ir.types import AnyTensorType
from payload_ir.rewriting import Rewriter
from payload_ir.schema import CallLike, ConstantLike


class MemoryMeter:
    def __init__(self, bench: Bench) -> None:
        self._bench, self.judge = bench, Judge(bench, compiler=None)

    def measure(self, candidate: Candidate) -> Trial:
        """Raises Rejection."""
        with self._bench.working():
            figures = self.judge.check(self._on_buffers(candidate)).after
        assert figures is not None
        values = {
            Objective.PEAK_MEMORY: figures.peak_bytes,
            Objective.ALLOCATIONS: figures.allocations,
            Objective.COPIED_BYTES: figures.copied_bytes,
        }
        return Trial(candidate, Status.OK, values[self._bench.problem.objective])

    def _on_buffers(self, candidate: Candidate) -> Transformed:
        """Tensors take no memory on the machine, so a candidate that left them would always win."""
        module, _ = transformed = self._bench.transform(candidate)
        passive = bufferization.ToTensor | CallLike | ConstantLike
        results = (result for op in module.walk() if not isinstance(op, passive) for result in op.results)
        if any(isinstance(result.type, AnyTensorType) for result in results):
            from payload_ir.native.preparation import bring_to_buffers

            with rejecting(Status.REFUSED):
                bring_to_buffers(Rewriter(), module, [find_function(module, self._bench.problem.function)], free=False)
        return transformed
