"""The deallocation passes of MLIR 22, under their names."""

from __future__ import annotations

from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns_to_ops, canonicalize
from payload_ir.transforms.canonicalization.tables import CANONICALIZATION
from payload_ir.transforms.cleanup.cse import eliminate_common_subexpressions
from payload_ir.transforms.deallocation.lowering import lower_deallocations
from payload_ir.transforms.deallocation.ownership_based import ownership_based_deallocation
from payload_ir.transforms.deallocation.reallocation import expand_reallocs
from payload_ir.transforms.deallocation.scoped import free_at_block_ends, scoped_buffers
from payload_ir.transforms.deallocation.simplification import simplify_deallocations

EXPAND_REALLOC = define_pass("expand-realloc")(expand_reallocs)
OWNERSHIP_BASED = define_pass("ownership-based-buffer-deallocation")(ownership_based_deallocation)
SIMPLIFICATION = define_pass("buffer-deallocation-simplification")(simplify_deallocations)
LOWERING = define_pass("bufferization-lower-deallocations")(lower_deallocations)


@define_pass("buffer-deallocation-pipeline")
def deallocation_pipeline(
    rewriter: Rewriter, root: Operation, *, private_function_dynamic_ownership: bool = False
) -> None:
    """Runs ownership-based deallocation, and simplifies and lowers its result."""
    with rewriter.transaction():
        expand_reallocs(rewriter, root, emit_deallocs=False)
        is_canonical = canonicalize(rewriter, root).converged
        buffers = scoped_buffers(root) if is_canonical and not private_function_dynamic_ownership else None
        if buffers is None:
            deallocate_by_flags(rewriter, root, private_function_dynamic_ownership)
        else:
            _deallocate_by_scope(rewriter, root, buffers)


def deallocate_by_flags(rewriter: Rewriter, root: Operation, private_function_dynamic_ownership: bool = False) -> None:
    """The rest of MLIR's pipeline, pass for pass."""
    ownership_based_deallocation(rewriter, root, private_function_dynamic_ownership=private_function_dynamic_ownership)
    canonicalize(rewriter, root)
    simplify_deallocations(rewriter, root)
    lower_deallocations(rewriter, root)
    eliminate_common_subexpressions(rewriter, root)
    canonicalize(rewriter, root)


def _deallocate_by_scope(rewriter: Rewriter, root: Operation, buffers: list[Value]) -> None:
    """Gives what `deallocate_by_flags` would. All that it does not touch is canonical already."""
    touched = [*filter(None, (buffer.producer for buffer in buffers)), *free_at_block_ends(rewriter, buffers)]
    changed = eliminate_common_subexpressions(rewriter, root)
    if changed or apply_patterns_to_ops(rewriter, touched, CANONICALIZATION).changed:
        canonicalize(rewriter, root)
