"""The pass that removes `vector.mask` from around the ops that take a mask themselves."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.canonicalization.vector.masks import empty_mask_as_select
from payload_ir.transforms.vectorization.patterns.masks import LOWER_MASKED_TRANSFERS

_UNMASKING = PatternSet(LOWER_MASKED_TRANSFERS)
_UNMASKING.of(vector.Mask)(empty_mask_as_select)


@define_pass("lower-vector-mask", anchor="func.func")
def lower_vector_mask(rewriter: Rewriter, root: Operation) -> None:
    """Gives transfers and gathers the mask of the `vector.mask` around them, and drops masks that do nothing."""
    apply_patterns(rewriter, root, _UNMASKING)
