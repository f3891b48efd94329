"""The pass that takes vector ops to the llvm dialect: first to simple vector ops, and those to instructions."""

from __future__ import annotations

from functools import cache
from typing import Literal

from payload_ir.dialects import vector
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.canonicalization.vector.masks import empty_mask_as_select
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMOptions, convert_to_llvm
from payload_ir.transforms.vector.broadcasts import LOWER_BROADCASTS
from payload_ir.transforms.vector.contractions import ContractionStrategy, lower_contractions
from payload_ir.transforms.vector.mask_creation import LOWER_MASK_CREATION
from payload_ir.transforms.vector.mask_materialization import materialize_masks
from payload_ir.transforms.vector.multi_reductions import lower_multi_reduction
from payload_ir.transforms.vector.outer_products import LOWER_OUTER_PRODUCTS
from payload_ir.transforms.vector.scans import LOWER_SCANS
from payload_ir.transforms.vector.shape_casts import LOWER_SHAPE_CASTS
from payload_ir.transforms.vector.steps import LOWER_STEPS
from payload_ir.transforms.vector.strided_slices import LOWER_STRIDED_SLICES
from payload_ir.transforms.vector.transfer_lowering import transfer_lowering_patterns
from payload_ir.transforms.vector.transposes import TransposeStrategy, lower_transposes
from payload_ir.transforms.vector.unmasking import LOWER_MASKED_TRANSFERS

_TRANSPOSE_STRATEGIES: dict[str, TransposeStrategy] = {
    "eltwise": "eltwise",
    "shuffle1d": "shuffle_1d",
    "shuffle16x16": "shuffle_16x16",
}


@cache
def simple_vector_ops(
    contractions: ContractionStrategy, transposes: TransposeStrategy = "eltwise", *, use_32_bit_indices: bool = True
) -> PatternSet:
    """Patterns that leave only the vector ops which `TO_LLVM` takes, and what `convert-vector-to-scf` is for."""
    patterns = PatternSet(
        lower_contractions(contractions, exhaustive=True),
        lower_transposes(transposes),
        materialize_masks(use_32_bit_indices=use_32_bit_indices),
        transfer_lowering_patterns(max_rank=1),
        *(LOWER_BROADCASTS, LOWER_MASK_CREATION, LOWER_MASKED_TRANSFERS, LOWER_OUTER_PRODUCTS),
        *(LOWER_SCANS, LOWER_SHAPE_CASTS, LOWER_STEPS, LOWER_STRIDED_SLICES),
    )
    patterns.of(vector.Mask)(empty_mask_as_select)
    patterns.of(vector.MultiReduction)(_reduce_without_turning_rows)
    return patterns


def _reduce_without_turning_rows(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    last = len(vector.dims_of(op.source.type)) - 1
    return lower_multi_reduction(op, rewriter, inner_reduction=last in op.reduction_dims)


@define_pass("convert-vector-to-llvm")
def convert_vector_to_llvm(
    rewriter: Rewriter,
    root: Operation,
    *,
    reassociate_fp_reductions: bool = False,
    force_32bit_vector_indices: bool = True,
    use_vector_alignment: bool = False,
    vector_contract_lowering: Literal["dot", "outerproduct", "parallelarith"] = "dot",
    vector_transpose_lowering: Literal["eltwise", "shuffle1d", "shuffle16x16"] = "eltwise",
    enable_amx: bool = False,
    enable_arm_bf16: bool = False,
    enable_arm_i8mm: bool = False,
    enable_arm_neon: bool = False,
    enable_arm_sve: bool = False,
    enable_x86vector: bool = False,
) -> None:
    """Rewrites vector ops into the llvm dialect.

    vector.fma %a, %b, %c    ->    llvm.intr.fmuladd(%a, %b, %c)

    `enable_amx`, `enable_x86vector` and the like convert the ops of those dialects too. There are none here.
    """
    if enable_arm_bf16 or enable_arm_i8mm:
        raise DiagnosticError(
            "the options 'enable-arm-bf16' and 'enable-arm-i8mm' of 'convert-vector-to-llvm' are not supported"
        )
    transposes = _TRANSPOSE_STRATEGIES[vector_transpose_lowering]
    patterns = simple_vector_ops(vector_contract_lowering, transposes, use_32_bit_indices=force_32bit_vector_indices)
    options = LLVMOptions(
        reassociate_fp_reductions=reassociate_fp_reductions, use_vector_alignment=use_vector_alignment
    )
    with rewriter.transaction():
        apply_patterns(rewriter, root, patterns)
        convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("vector"), options)
