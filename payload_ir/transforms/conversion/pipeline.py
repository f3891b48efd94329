"""The whole way from buffers to the llvm dialect, and the passes that do not belong to one dialect."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from payload_ir.dialects import arith, builtin, func, linalg, llvm, math, memref, vector
from payload_ir.ir.diagnostics import DiagnosticError, Refusal
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import AnyTensorType, element_type
from payload_ir.rewriting.conversion import Conversion, ConversionTarget
from payload_ir.rewriting.conversion.casts import reconcile
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns_to_ops
from payload_ir.transforms.conversion.affine_to_standard import lower_affine
from payload_ir.transforms.conversion.bufferization_to_memref import convert_bufferization_to_memref
from payload_ir.transforms.conversion.complex_to_standard import convert_complex_to_standard
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMOptions, LLVMTypeConverter, convert_to_llvm
from payload_ir.transforms.conversion.llvm_common.lean import LeanBuilder, erase_unused_arrays
from payload_ir.transforms.conversion.llvm_common.table import check_root
from payload_ir.transforms.conversion.math_to_libm import MATH_TO_LIBM
from payload_ir.transforms.conversion.scf_to_cf import convert_scf_to_cf
from payload_ir.transforms.conversion.stack import gather_allocas
from payload_ir.transforms.conversion.vector_to_llvm import simple_vector_ops
from payload_ir.transforms.conversion.vector_to_scf.driver import convert_vector_to_scf
from payload_ir.transforms.deallocation.reallocation import expand_reallocs
from payload_ir.transforms.expansion.arith import expand_arith_ops
from payload_ir.transforms.expansion.buffer_ops import BUFFER_EXPANSIONS
from payload_ir.transforms.expansion.math import MATH_EXPANSIONS
from payload_ir.transforms.expansion.strided_metadata import expand_strided_metadata
from payload_ir.transforms.structured.loops import convert_linalg_to_loops
from payload_ir.transforms.vector.unmasking import lower_vector_mask

_SCRIPT_DIALECTS = ("transform", "pdl")
"""A script that shares the module is not compiled, and stays as it is."""

_MOST_UNROLLED_ROWS = 256

_WITHOUT_INTRINSIC = (
    math.Cbrt, math.Erf, math.Erfc, math.Asinh, math.Acosh, math.Atanh, math.ExpM1, math.Log1p,
    math.ClampF, math.FPowI, math.IPowI,
)  # fmt: skip
"""Or without one that is exact."""

_WITHOUT_LOWERING = linalg.Softmax, memref.DmaStart, memref.DmaWait


def lower_to_llvm(rewriter: Rewriter, module: Operation, *, reassociate_fp_reductions: bool = False) -> None:
    """Lowers a bufferized module until only llvm ops are left, or refuses and changes nothing."""
    check_root(module, TO_LLVM)
    _check_bufferized(module)
    with rewriter.transaction():
        _lower_to_loops(rewriter, module)
        convert_scf_to_cf.function(rewriter, module)
        gather_allocas(rewriter, module)
        target = ConversionTarget().illegal(Operation).legal("llvm", "builtin", *_SCRIPT_DIALECTS)
        types = LLVMTypeConverter(LLVMOptions(reassociate_fp_reductions=reassociate_fp_reductions))
        Conversion(target).add(TO_LLVM, types, LeanBuilder).apply(rewriter, module)
        erase_unused_arrays(rewriter, module)
        _remove_casts(rewriter, module)


LOWER_TO_LLVM = define_pass("test-lower-to-llvm")(lower_to_llvm)


def _lower_to_loops(rewriter: Rewriter, module: Operation) -> None:
    """Leaves scf, and ops that `TO_LLVM` takes. A step runs only if it has work."""

    def holds(*names: str) -> bool:
        return any(name.startswith(names) for name in {op.name for op in module.walk()})

    if holds("bufferization."):
        convert_bufferization_to_memref.function(rewriter, module)
    expand_reallocs(rewriter, module)
    if holds("linalg."):
        convert_linalg_to_loops.function(rewriter, module)
    if holds("complex."):
        convert_complex_to_standard.function(rewriter, module)
    if holds("vector.mask", "vector.transfer_", "vector.print"):
        _lower_transfers(rewriter, module)
    vector_ops = [op for op in module.walk_post_order() if op.dialect == "vector"]
    apply_patterns_to_ops(rewriter, vector_ops, simple_vector_ops("outerproduct"))
    if holds("memref.subview", "memref.expand_shape", "memref.collapse_shape"):
        expand_strided_metadata.function(rewriter, module)
    lower_affine.function(rewriter, module)
    if any(_converts_tiny_floats(op) for op in module.walk(arith.FloatResize)):
        expand_arith_ops.function(rewriter, module, include_f8e8m0=True, include_f4e2m1=True)
    target = ConversionTarget().legal(Operation).illegal(*_WITHOUT_INTRINSIC, *_WITHOUT_LOWERING)
    Conversion(target).add(MATH_EXPANSIONS).add(MATH_TO_LIBM).add(BUFFER_EXPANSIONS).apply(rewriter, module)


def _converts_tiny_floats(op: arith.FloatResize) -> bool:
    types = [element_type(value.type) for value in (op.input, op.result)]
    return isinstance(op, arith.ScalingExtF | arith.ScalingTruncF) or not all(map(llvm.is_compatible, types))


def _lower_transfers(rewriter: Rewriter, module: Operation) -> None:
    """Unrolled rows stay in registers, where loops go through the stack; but long vectors would make much code."""
    for function in module.walk(func.Func):
        lower_vector_mask.function(rewriter, function)
        rows = max((prod(op.vector_type.shape[:-1]) for op in function.walk(vector.Transfer)), default=0)
        convert_vector_to_scf.function(rewriter, function, full_unroll=rows <= _MOST_UNROLLED_ROWS)


def _check_bufferized(module: Operation) -> None:
    for op in module.walk():
        if any(isinstance(value.type, AnyTensorType) for value in (*op.operands, *op.results)):
            raise Refusal(f"cannot lower '{op.name}', which works on tensors", op.location).advise(
                "bufferize first: one-shot-bufferize with bufferize-function-boundaries"
            )


def _remove_casts(rewriter: Rewriter, module: Operation) -> None:
    reconcile(rewriter, casts := module.walk(builtin.UnrealizedConversionCast))
    if left := next((cast for cast in casts if not cast.erased), None):
        types = (", ".join(str(value.type) for value in values) for values in (left.operands, left.results))
        raise Refusal(f"cannot lower '{left.name}' from ({next(types)}) to ({next(types)})", left.location)


@define_pass("convert-to-llvm")
def convert_all_to_llvm(
    rewriter: Rewriter,
    root: Operation,
    *,
    filter_dialects: Sequence[str] = (),
    dynamic: bool = False,
    allow_pattern_rollback: bool = True,
) -> None:
    """Rewrites the ops of every dialect that has patterns to the llvm dialect, or of those listed.

    `allow_pattern_rollback` tunes mlir-opt's driver, and has no bearing on the result.
    """
    if dynamic:
        raise DiagnosticError("the option 'dynamic' of 'convert-to-llvm' is not supported: no attribute names a target")
    for dialect in filter_dialects:
        if problem := TO_LLVM.lacks(dialect):
            raise DiagnosticError(problem, root.location)
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects(*filter_dialects) if filter_dialects else TO_LLVM)


@define_pass("reconcile-unrealized-casts")
def reconcile_unrealized_casts(rewriter: Rewriter, root: Operation) -> None:
    """Erases the unrealized casts that undo each other, and the unused ones."""
    reconcile(rewriter, root.walk(builtin.UnrealizedConversionCast))
