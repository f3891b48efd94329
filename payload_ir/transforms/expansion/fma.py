"""Contracts a product and a sum into one op, where their flags allow it."""

from __future__ import annotations

from payload_ir.dialects import arith, math
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns

FMA_UPLIFTING = PatternSet()


@define_pass("math-uplift-to-fma")
def uplift_to_fma(rewriter: Rewriter, root: Operation) -> None:
    """Turns `a * b + c` into `math.fma` where both ops have the `contract` flag."""
    apply_patterns(rewriter, root, FMA_UPLIFTING)


@FMA_UPLIFTING.of(arith.AddF)
def _contract(op: arith.AddF, rewriter: Rewriter) -> bool:
    for term, addend in (op.operands, op.operands[::-1]):
        if isinstance(product := term.producer, arith.MulF):
            flags = op.fastmath.flags & product.fastmath.flags
            if "contract" in flags:
                fma = math.Fma(lhs=product.lhs, rhs=product.rhs, addend=addend, fastmath=arith.FastMath(flags))
                rewriter.replace(op, fma)
                return True
    return rewriter.no_match("it adds no product with which it shares the `contract` flag")
