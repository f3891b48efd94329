"""One-Shot Bufferize: analyze everything, insert the copies that are needed, then rewrite everything.

%a = tensor.insert %x into %t[%i]          %a = memref.alloc()
%b = tensor.insert %y into %t[%j]    ->    memref.copy %t, %a
return %a, %b                              memref.store %x, %a[%i]
                                           memref.store %y, %t[%j]
                                           return %a, %t
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from payload_ir.analysis.control_flow.op_order import parallel_loop_around
from payload_ir.dialects import builtin, func
from payload_ir.ir.diagnostics import DiagnosticError, Refusal
from payload_ir.ir.graph import Operation, Use
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import SymbolTable
from payload_ir.schema.traits import is_dead
from payload_ir.transforms.bufferization import functions
from payload_ir.transforms.bufferization.analysis import OneShotAnalysis
from payload_ir.transforms.bufferization.annotations import Annotator
from payload_ir.transforms.bufferization.constants import ConstantPool
from payload_ir.transforms.bufferization.copies import copies_before_writes, decided_copies, insert_copies
from payload_ir.transforms.bufferization.driver import bufferize_all
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.freed_buffers import copy_out_of_freed_buffers
from payload_ir.transforms.bufferization.options import Heuristic, LayoutChoice, Options
from payload_ir.transforms.bufferization.tensors import tensor_uses


def one_shot_bufferize(rewriter: Rewriter, root: Operation, options: Options) -> None:
    """Bufferizes all inside `root`. After a Refusal the IR is as it was."""
    flow = TensorFlow(options)
    with rewriter.transaction():
        if not options.test_analysis_only:
            copy_out_of_freed_buffers(rewriter, root, options)
            _drop_unread_races(rewriter, root, options)
        if not options.bufferize_function_boundaries:
            analysis = None if options.copy_before_write else OneShotAnalysis(root, flow)
            if analysis and options.test_analysis_only:
                Annotator(rewriter, root).annotate(analysis)
            else:
                _rewrite(rewriter, root, flow, analysis, ConstantPool(rewriter, options))
        elif not isinstance(root, builtin.Module):
            raise Refusal("'bufferize-function-boundaries' needs a module, which holds the callers", root.location)
        elif options.test_analysis_only:
            _annotate_module(rewriter, root, flow)
        else:
            _bufferize_module(rewriter, root, flow)


def _drop_unread_races(rewriter: Rewriter, root: Operation, options: Options) -> None:
    """Erases dead ops in a parallel loop that overwrite a tensor from outside it.

    In place the iterations would race, so each would otherwise allocate a buffer that nothing reads.
    """
    flow = TensorFlow(options)

    def races(use: Use) -> bool:
        if not flow.writes(use) or flow.reads(use) or (loop := parallel_loop_around(use.op.block)) is None:
            return False
        return not all(map(loop.contains, flow.trace(use.value, lambda value: not loop.contains(value))))

    for op in reversed(root.walk()[1:]) if options.check_parallel_regions else ():
        if any(map(races, tensor_uses(op))) and is_dead(op):
            rewriter.erase(op)


def analyze_module(module: Operation, flow: TensorFlow) -> Iterator[tuple[Operation, OneShotAnalysis | None, bool]]:
    """Each op of a module, callees first, with its analysis if it gets one and whether it is a recursive function."""
    options = flow.options
    for group, is_recursive in functions.callees_first(module):
        skipped = [f for f in group if options.copy_before_write or f.sym_name in options.no_analysis_func_filter]
        opaque = [function for function in group if is_recursive or function.is_declaration or function in skipped]
        _assume_summaries(opaque, flow)
        for function in group:
            analysis = None if function in skipped else OneShotAnalysis(function, flow)
            if analysis and function not in opaque:
                flow.summaries[function] = functions.summarize(function, analysis)
            yield function, analysis, is_recursive
    for op in module.regions[0].entry.ops:
        if not isinstance(op, func.Func | SymbolTable) and any(flow.involves_tensors(o) for o in op.walk()):
            yield op, None, False


def _assume_summaries(group: Sequence[func.Func], flow: TensorFlow) -> None:
    """A read-only tensor that starts in one function may be returned by any other of the group."""
    flow.summaries.update((function, functions.assumed_summary(function)) for function in group)
    if any(functions.holds_read_only_tensor(function, flow) for function in group):
        for function in group:
            flow.summaries[function] = functions.assumed_summary(function, returns_read_only=True)


def _annotate_module(rewriter: Rewriter, module: Operation, flow: TensorFlow) -> None:
    annotator = Annotator(rewriter, module)
    for op, analysis, is_recursive in list(analyze_module(module, flow)):
        if analysis and isinstance(op, func.Func):
            annotator.annotate(analysis)
            if not is_recursive:
                functions.annotate_summary(rewriter, op, flow.summaries[op])


def _bufferize_module(rewriter: Rewriter, module: Operation, flow: TensorFlow) -> None:
    constants = ConstantPool(rewriter, flow.options)
    infers_layouts = flow.options.function_boundary_type_conversion == "infer-layout-map"
    for op, analysis, is_recursive in list(analyze_module(module, flow)):
        returned = functions.tensor_positions(op.function_type.results) if isinstance(op, func.Func) else []
        _rewrite(rewriter, op, flow, analysis, constants)
        if isinstance(op, func.Func):
            functions.drop_argument_hints(rewriter, op)
            if infers_layouts and returned and not is_recursive:
                functions.sharpen_results(rewriter, op, returned)


def _rewrite(
    rewriter: Rewriter, root: Operation, flow: TensorFlow, analysis: OneShotAnalysis | None, constants: ConstantPool
) -> None:
    reason = "'copy-before-write' is set" if flow.options.copy_before_write else "no analysis covers this op"
    copies = decided_copies(analysis) if analysis else copies_before_writes(root, flow, reason)
    insert_copies(rewriter, root, flow, list(copies))
    bufferize_all(rewriter, root, flow, constants)


@define_pass("one-shot-bufferize")
def one_shot_bufferize_pass(
    rewriter: Rewriter,
    root: Operation,
    *,
    allow_return_allocs_from_loops: bool = False,
    allow_unknown_ops: bool = False,
    analysis_fuzzer_seed: int = 0,
    analysis_heuristic: Heuristic = "bottom-up",
    buffer_alignment: int = 64,
    bufferize_function_boundaries: bool = False,
    check_parallel_regions: bool = True,
    copy_before_write: bool = False,
    dialect_filter: Sequence[str] = (),
    dump_alias_sets: bool = False,
    explain_copies: bool = False,
    function_boundary_type_conversion: LayoutChoice = "infer-layout-map",
    must_infer_memory_space: bool = False,
    no_analysis_func_filter: Sequence[str] = (),
    print_conflicts: bool = False,
    test_analysis_only: bool = False,
    unknown_type_conversion: LayoutChoice = "fully-dynamic-layout-map",
    use_encoding_for_memory_space: bool = False,
) -> None:
    """Rewrites tensors to buffers, and copies only where a write would spoil a later read."""
    options = Options(**{name: value for name, value in locals().items() if name in Options._fields})
    if problem := options.contradiction():
        raise DiagnosticError(f"Invalid option: {problem}", root.location)
    one_shot_bufferize(rewriter, root, options)
