"""MLIR 22's `buffer-deallocation-pipeline`."""

from __future__ import annotations

from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.deallocation.reallocation import expand_reallocs
from payload_ir.transforms.deallocation.scoped import deallocate_by_scope, scoped_buffers


@define_pass("buffer-deallocation-pipeline")
def deallocation_pipeline(
    rewriter: Rewriter, root: Operation, *, private_function_dynamic_ownership: bool = False
) -> None:
    """Runs ownership-based deallocation, and simplifies and lowers its result."""
    with rewriter.transaction():
        expand_reallocs(rewriter, root, emit_deallocs=False)
        is_canonical = canonicalize(rewriter, root).converged
        if is_canonical and not private_function_dynamic_ownership and (buffers := scoped_buffers(root)) is not None:
            deallocate_by_scope(rewriter, root, buffers)
        else:
            from payload_ir.transforms.deallocation.flag_pipeline import deallocate_by_flags

            deallocate_by_flags(rewriter, root, private_function_dynamic_ownership)
