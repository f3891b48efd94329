"""The matcher of the sparse_tensor dialect."""

from __future__ import annotations

from transform_ops.ops.other_tools import Step
from transform_ops.schema import MatchOp, OpHandle, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL


class MatchSparseInOut(
    Step, MatchOp, name="transform.sparse_tensor.match.sparse_inout", syntax=f"$target {FUNCTIONAL}"
):
    target: OpHandle = reads()
    matched: OpHandle = produces()
