"""Asks the operands of an op for the sizes of its results, so that a `dim` does not keep the op alive."""

from __future__ import annotations

from payload_ir.dialects import memref, scf, tensor
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.canonicalization.driver import apply_patterns

RESOLVE_RESULT_DIMS = PatternSet()


def resolve_result_dims(rewriter: Rewriter, root: Operation, *, error_on_pattern_iteration_limit: bool = True) -> None:
    """Computes each `dim` of a result from the operands of its op."""
    if not apply_patterns(rewriter, root, RESOLVE_RESULT_DIMS).converged and error_on_pattern_iteration_limit:
        raise DiagnosticError("dim operation resolution hit pattern iteration limit", root.location)


RESOLVE_SHAPED = define_pass("resolve-shaped-type-result-dims")(resolve_result_dims)
RESOLVE_RANKED = define_pass("resolve-ranked-shaped-type-result-dims")(resolve_result_dims)


@RESOLVE_RESULT_DIMS.of(tensor.Dim, memref.Dim)
def _size_from_operands(op: tensor.Dim | memref.Dim, rewriter: Rewriter) -> bool:
    """`dim(pad %t low[1] high[2])` becomes `dim(%t) + 3`."""
    if op.source.producer is None or op.dimension is None:
        return rewriter.no_match("it does not ask for a constant dimension of a result")
    builder = rewriter.before(op)
    if (sizes := shapes.result_shapes(builder, op.source.producer)) is None:
        return rewriter.no_match("the op must run before its sizes are known")
    rewriter.replace(op, [as_value(builder, sizes[op.source.position][op.dimension])])
    return True


@RESOLVE_RESULT_DIMS.of(tensor.Dim)
def _size_of_shared_output(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """Unlike what an `scf.for` carries, a shared output can't change its shape."""
    loop = op.source.definer
    if not isinstance(loop, scf.Forall) or op.source not in loop.iter_args:
        return rewriter.no_match("its source is not a shared output of an scf.forall")
    rewriter.update(op, source=loop.init_uses[loop.iter_args.index(op.source)].value)
    return True
