"""Vectorizing one op, or every op that can be inside another: MLIR's `linalg::vectorize`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from payload_ir.dialects import memref
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.patterns import Pattern, PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.model import can_vectorize, vectorization_of
from payload_ir.transforms.vectorization.options import Options


def vectorize(rewriter: Rewriter, op: Operation, options: Options) -> None:
    """Replaces an op by reads of its operands into vectors, arithmetic on those, and writes of the results.

    linalg.add ins(%a, %b) outs(%c)    ->    %x = vector.transfer_read %a
                                             %y = vector.transfer_read %b
                                             vector.transfer_write (arith.addf %x, %y), %c
    """
    rewriter.replace(op, vectorization_of(op).build(rewriter.before(op), options))


def vectorization_patterns(options: Options) -> PatternSet:
    """Vectorizes each op that needs no vector sizes, and leaves the others."""
    patterns = PatternSet(_ModelPatterns(options))
    patterns.of(memref.Copy)(vectorize_copy)
    return patterns


@dataclass(frozen=True)
class _ModelPatterns:
    """A pattern for each op that has a model."""

    options: Options

    def all(self, op: Operation) -> Sequence[Pattern]:
        return [self.vectorize_op] if can_vectorize(op) and vectorization_of(op).applies_greedily else []

    def vectorize_op(self, op: Operation, rewriter: Rewriter) -> bool:
        try:
            vectorize(rewriter, op, self.options)
        except Refusal as refusal:
            return rewriter.no_match(refusal.diagnostics[0].message)
        return True


def vectorize_copy(op: memref.Copy, rewriter: Rewriter) -> bool:
    """memref.copy %a, %b    ->    vector.transfer_write (vector.transfer_read %a), %b"""
    source, target = op.operands
    if not all(isinstance(buffer.type, MemRefType) and buffer.type.is_static for buffer in op.operands):
        return rewriter.no_match("the shape of a buffer is not static")
    type, builder = source.type_as(MemRefType), rewriter.before(op)
    if not isinstance(type.element, NumberType) or 0 in type.shape:
        return rewriter.no_match(f"no vector has the shape and element type of {type}")
    rewriter.replace(op, windows.write(builder, windows.read(builder, source, windows.static_dims(source)), target))
    return True
