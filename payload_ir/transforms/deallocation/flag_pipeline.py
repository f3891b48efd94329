"""The long way through `buffer-deallocation-pipeline`, which serves any code."""

from __future__ import annotations

from payload_ir.ir.graph import Operation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.cleanup.cse import eliminate_common_subexpressions
from payload_ir.transforms.deallocation.lowering import lower_deallocations
from payload_ir.transforms.deallocation.ownership_based import ownership_based_deallocation
from payload_ir.transforms.deallocation.simplification import simplify_deallocations


def deallocate_by_flags(rewriter: Rewriter, root: Operation, private_function_dynamic_ownership: bool = False) -> None:
    """MLIR's pipeline from its third pass on."""
    ownership_based_deallocation(rewriter, root, private_function_dynamic_ownership=private_function_dynamic_ownership)
    canonicalize(rewriter, root)
    simplify_deallocations(rewriter, root)
    lower_deallocations(rewriter, root)
    eliminate_common_subexpressions(rewriter, root)
    canonicalize(rewriter, root)
