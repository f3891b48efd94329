"""Running the test dialect. Only its copy has a meaning."""

from __future__ import annotations

from payload_ir.dialects import test
from payload_ir.execution.machine.core import SEMANTICS, Frame


@SEMANTICS.of(test.Copy)
def _copy(op: test.Copy, frame: Frame) -> None:
    frame.memory.copy(frame.buffer(op.source), frame.buffer(op.target))
