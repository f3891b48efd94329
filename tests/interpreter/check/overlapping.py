"""A pass that spoils a memory plan."""

from payload_ir.dialects import memref
from payload_ir.rewriting.passes import define_pass
from payload_ir.transforms.building.arith import index_constant


@define_pass("overlap")
def overlap(rewriter, root):
    """Puts every view at the start of its arena."""
    for view in root.walk(memref.View):
        rewriter.update(view, byte_shift=index_constant(rewriter.before(view), 0))
