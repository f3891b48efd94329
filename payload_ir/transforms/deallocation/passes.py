"""The deallocation passes of MLIR 22, under their names."""

from __future__ import annotations

from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.cleanup.cse import eliminate_common_subexpressions
from payload_ir.transforms.deallocation.lowering import lower_deallocations
from payload_ir.transforms.deallocation.ownership_based import ownership_based_deallocation
from payload_ir.transforms.deallocation.reallocation import expand_reallocs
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
        canonicalize(rewriter, root)
        ownership_based_deallocation(
            rewriter, root, private_function_dynamic_ownership=private_function_dynamic_ownership
        )
        canonicalize(rewriter, root)
        simplify_deallocations(rewriter, root)
        lower_deallocations(rewriter, root)
        eliminate_common_subexpressions(rewriter, root)
        canonicalize(rewriter, root)
