"""Transforms of single buffers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from payload_ir.dialects import memref
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import Loop, attribute, flag
from payload_ir.schema.kinds import I64, POSITIVE_I64
from payload_ir.transforms.allocation.multibuffering import multibuffer, users_but_frees
from payload_ir.transforms.allocation.storage import heap_to_stack_patterns, stack_to_global
from payload_ir.transforms.buffers.address_extraction import ADDRESS_EXTRACTION
from payload_ir.transforms.buffers.alias_folding import ALIAS_FOLDING
from payload_ir.transforms.buffers.dead_accesses import erase_dead_accesses
from payload_ir.transforms.expansion.memref import MEMREF_EXPANSION
from payload_ir.transforms.expansion.strided_metadata import STRIDED_METADATA_EXPANSION
from payload_ir.transforms.result_shapes.resolution import RESOLVE_RESULT_DIMS
from transform_ops.schema import Context, EachOp, OpHandle, Produced, Silenceable, consumes, produces, reads
from transform_ops.schema.handles import handle_to
from transform_ops.schema.patterns import PatternsOp
from transform_ops.schema.signatures import FUNCTIONAL


class FoldAliasOps(PatternsOp, name="transform.apply_patterns.memref.fold_memref_alias_ops"):
    """Folds subviews and reshapes into the loads, stores and subviews that use them."""

    def patterns(self) -> PatternSet:
        return ALIAS_FOLDING


class ExpandStridedMetadata(PatternsOp, name="transform.apply_patterns.memref.expand_strided_metadata"):
    """Replaces subviews and reshapes by explicit offsets, sizes and strides."""

    def patterns(self) -> PatternSet:
        return STRIDED_METADATA_EXPANSION


class ExpandOps(PatternsOp, name="transform.apply_patterns.memref.expand_ops"):
    """Replaces each `memref.reshape` to a known rank by a `reinterpret_cast`."""

    def patterns(self) -> PatternSet:
        return MEMREF_EXPANSION


class ExtractAddressComputations(PatternsOp, name="transform.apply_patterns.memref.extract_address_computations"):
    """Moves the indices of loads, stores and transfers into subviews."""

    def patterns(self) -> PatternSet:
        return ADDRESS_EXTRACTION


class ResolveResultDims(PatternsOp, name="transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims"):
    """Computes each `dim` of a result from the operands of its op."""

    def patterns(self) -> PatternSet:
        return RESOLVE_RESULT_DIMS


class AllocToAlloca(
    PatternsOp,
    name="transform.apply_patterns.memref.alloc_to_alloca",
    syntax="(`size_limit` `(` $size_limit^ `)`)? attr-dict",
):
    """Moves to the stack each statically shaped buffer below `size_limit` bytes that is freed in its own block."""

    size_limit: int | None = attribute(I64, default=None)

    def patterns(self) -> PatternSet:
        return heap_to_stack_patterns(self.size_limit)


class EraseDeadAllocAndStores(
    EachOp, name="transform.memref.erase_dead_alloc_and_stores", syntax=f"$target {FUNCTIONAL}"
):
    """Forwards vector writes to the reads that repeat them, and erases writes and buffers that nothing reads."""

    target: OpHandle = reads()

    def apply_to(self, target: Operation, context: Context) -> None:
        erase_dead_accesses(context.rewriter, target)


class AllocaToGlobal(EachOp, name="transform.memref.alloca_to_global", syntax=f"$target {FUNCTIONAL}"):
    """Replaces each stack buffer by a global of its own."""

    target: OpHandle = consumes(handle_to("memref.alloca"))
    reference: OpHandle = produces(hint="getGlobal")
    declaration: OpHandle = produces(hint="global")

    failure = "failed to make a global"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return stack_to_global(context.rewriter, self.expect(target, memref.Alloca))


class MultiBuffer(EachOp, name="transform.memref.multibuffer", syntax=f"$target {FUNCTIONAL}"):
    """Makes `factor` copies of a scratch buffer, which iterations use in turn. Skips a buffer used outside loops."""

    target: OpHandle = consumes(handle_to("memref.alloc"))
    factor: int = attribute(POSITIVE_I64)
    skip_analysis: bool = flag()
    transformed: OpHandle = produces()

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced] | None:
        alloc = self.expect(target, memref.Alloc)
        if any(user.enclosing(Loop) is None for user in users_but_frees(alloc)):
            return None
        return [multibuffer(context.rewriter, alloc, self.factor, assume_scratch=self.skip_analysis)]

    def explain(self, refusal: Refusal) -> Silenceable:
        """Unlike most failures, MLIR reports this one at the payload."""
        (reason,) = refusal.diagnostics
        return Silenceable.of([replace(reason, message=f"op failed to multibuffer: {reason.message}")])
