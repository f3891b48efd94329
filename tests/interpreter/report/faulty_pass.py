"""A plugin whose pass gives the check something to find."""

from payload_ir.rewriting.passes import define_pass


@define_pass("drop-copy")
def drop_copy(rewriter, root):
    rewriter.erase(next(op for op in root.walk() if op.name == "memref.copy"))
