# Written by docs/generate.py.

from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.terms import Type
from payload_ir.schema import Op
from payload_ir.schema.registry import Registry

_H = TypeVar("_H")
_Results: TypeAlias = int | Sequence[Type] | None
_Region: TypeAlias = Callable[..., object] | Sequence[str]

def unpacked(items: Sequence[object]) -> Any: ...

class _Affine(Generic[_H]):
    def simplify_bounded_affine_ops(self, target: _H, *bounded_values: _H, lower_bounds: Sequence[int], upper_bounds: Sequence[int], results: _Results = ...) -> None:
        """Decides each `affine.min` and `affine.max`, on the promise that some indices lie in `[lower, upper)`."""
    def simplify_min_max_affine_ops(self, target: _H, *, results: _Results = ...) -> None:
        """Drops from each `affine.min` and `affine.max` the results that are never chosen. Fails if none can be dropped."""

class _ApplyConversionPatternsFunc(Generic[_H]):
    def func_to_llvm(self, *, results: _Results = ...) -> None:
        """The patterns of `convert-func-to-llvm`."""

class _ApplyConversionPatternsMemref(Generic[_H]):
    def memref_to_llvm_type_converter(self, *, use_aligned_alloc: bool = ..., index_bitwidth: int = ..., use_generic_functions: bool = ..., use_bare_ptr_call_conv: bool = ..., data_layout: str | None = ..., results: _Results = ...) -> None:
        """Converts builtin types to LLVM's, and memrefs to descriptors."""

class _ApplyConversionPatternsScf(Generic[_H]):
    def scf_to_control_flow(self, *, results: _Results = ...) -> None:
        """The patterns of `convert-scf-to-cf`."""
    def structural_conversions(self, *, results: _Results = ...) -> None:
        """Keeps loops and conditionals, and converts the types of the values that they carry."""

class _ApplyConversionPatternsVector(Generic[_H]):
    def vector_to_llvm(self, *, reassociate_fp_reductions: bool = ..., force_32bit_vector_indices: bool = ..., use_vector_alignment: bool = ..., results: _Results = ...) -> None:
        """The patterns for the vector ops that LLVM has instructions for."""

class _ApplyConversionPatterns(Generic[_H]):
    def __call__(self, target: _H, *, legal_ops: Sequence[str] | None = ..., illegal_ops: Sequence[str] | None = ..., legal_dialects: Sequence[str] | None = ..., illegal_dialects: Sequence[str] | None = ..., partial_conversion: bool = ..., preserve_handles: bool = ..., body: _Region = ..., converters: Sequence[_Region] = ..., type_converter: Sequence[_Region] = ..., results: _Results = ...) -> None:
        """Converts each target and all inside it with the listed patterns, until only legal ops are left."""
    def dialect_to_llvm(self, *, dialect_name: str, results: _Results = ...) -> None:
        """The patterns that take the ops of one dialect to the llvm dialect."""
    func: _ApplyConversionPatternsFunc[_H]
    memref: _ApplyConversionPatternsMemref[_H]
    scf: _ApplyConversionPatternsScf[_H]
    vector: _ApplyConversionPatternsVector[_H]

class _ApplyPatternsLinalg(Generic[_H]):
    def decompose_pack_unpack(self, *, results: _Results = ...) -> None:
        """Turns a pack or an unpack of a single tile into a pad, a transpose and slices."""
    def decompose_pad(self, *, results: _Results = ...) -> None:
        """Turns each `tensor.pad` into a fill and an insertion."""
    def erase_unnecessary_inputs(self, *, results: _Results = ...) -> None:
        """Removes each input of a generic op that is not read, or that repeats another operand."""
    def fold_add_into_dest(self, *, results: _Results = ...) -> None:
        """Makes a contraction start from the tensor that a `linalg.add` adds to its result, in place of zeros."""
    def fold_pack_unpack_into_empty(self, *, fold_single_use_only: bool = ..., results: _Results = ...) -> None:
        """Replaces a pack or an unpack of an empty tensor by its destination."""
    def fold_unit_extent_dims_via_reshapes(self, *, results: _Results = ...) -> None:
        """Removes loops and dimensions of size 1 from generic ops and pads, by collapsing and expanding shapes."""
    def fold_unit_extent_dims_via_slices(self, *, results: _Results = ...) -> None:
        """Removes loops and dimensions of size 1 from generic ops and pads, by rank-reducing slices."""
    def pad_vectorization(self, *, results: _Results = ...) -> None:
        """Lets transfers that check their bounds do the work of a `tensor.pad`."""
    def tiling_canonicalization(self, *, results: _Results = ...) -> None:
        """Canonicalizes linalg ops, and the loops, slices and index arithmetic that tiling puts around them."""

class _ApplyPatternsMemref(Generic[_H]):
    def alloc_to_alloca(self, *, size_limit: int | None = ..., results: _Results = ...) -> None:
        """Moves to the stack each statically shaped buffer below `size_limit` bytes that is freed in its own block."""
    def expand_ops(self, *, results: _Results = ...) -> None:
        """Replaces each `memref.reshape` to a known rank by a `reinterpret_cast`."""
    def expand_strided_metadata(self, *, results: _Results = ...) -> None:
        """Replaces subviews and reshapes by explicit offsets, sizes and strides."""
    def extract_address_computations(self, *, results: _Results = ...) -> None:
        """Moves the indices of loads, stores and transfers into subviews."""
    def fold_memref_alias_ops(self, *, results: _Results = ...) -> None:
        """Folds subviews and reshapes into the loads, stores and subviews that use them."""
    def resolve_ranked_shaped_type_result_dims(self, *, results: _Results = ...) -> None:
        """Computes each `dim` of a result from the operands of its op."""

class _ApplyPatternsScf(Generic[_H]):
    def for_loop_canonicalization(self, *, results: _Results = ...) -> None:
        """Simplifies `affine.min` and `affine.max` with loop bounds, and reads the sizes of carried tensors from inits."""

class _ApplyPatternsTensor(Generic[_H]):
    def bubble_up_extract_slice(self, *, results: _Results = ...) -> None:
        """Turns a slice of a reshape into a reshape of a slice."""
    def decompose_concat(self, *, results: _Results = ...) -> None:
        """Turns each `tensor.concat` into insertions into an empty tensor."""
    def drop_redundant_insert_slice_rank_expansion(self, *, results: _Results = ...) -> None:
        """Removes an insertion that only adds dimensions of size 1 which a slice next to it drops."""
    def fold_into_pack_and_unpack(self, *, results: _Results = ...) -> None:
        """Lets packs and unpacks do the work of the pads, slices and transposes next to them."""
    def fold_tensor_empty(self, *, fold_single_use_only: bool = ..., results: _Results = ...) -> None:
        """Turns a slice, reshape or concatenation of empty tensors into an empty tensor."""
    def fold_tensor_subset_ops(self, *, results: _Results = ...) -> None:
        """Folds slices into the vector transfers and the insertions next to them."""
    def fold_tensor_subset_ops_into_vector_transfers(self, *, results: _Results = ...) -> None:
        """Makes transfers on slices of tensors index the whole tensors."""
    def merge_consecutive_insert_extract_slice(self, *, results: _Results = ...) -> None:
        """Turns a slice of a slice into one slice, and likewise two insertions."""
    def reassociative_reshape_folding(self, *, results: _Results = ...) -> None:
        """Lets slices and insertions add or drop dimensions of size 1, in place of a reshape."""
    def rewrite_as_constant(self, *, aggressive: bool = ..., results: _Results = ...) -> None:
        """Computes a `tensor.generate` of one number, and a pad of a constant, ahead of time."""

class _ApplyPatternsVector(Generic[_H]):
    def cast_away_vector_leading_one_dim(self, *, results: _Results = ...) -> None:
        """Drops the leading unit dimensions of transfers, contractions, insertions, slices and elementwise ops."""
    def drop_inner_most_unit_dims_from_xfer_ops(self, *, results: _Results = ...) -> None:
        """Makes transfers go through a subview without the innermost unit dimensions of their buffer."""
    def drop_unit_dims_with_shape_cast(self, *, results: _Results = ...) -> None:
        """Drops all unit dimensions of elementwise ops, transposes and the values that loops carry."""
    def elementwise_to_vector(self, *, results: _Results = ...) -> None:
        """Turns the product of a repeated column and a repeated row into an outer product."""
    def fold_arith_extension(self, *, results: _Results = ...) -> None:
        """Lets a contraction widen its own factors."""
    def interleave_to_shuffle(self, *, results: _Results = ...) -> None:
        """Turns interleaves of one row into shuffles."""
    def lower_bitcast(self, *, results: _Results = ...) -> None:
        """Unrolls bitcasts to one for each row."""
    def lower_broadcast(self, *, results: _Results = ...) -> None:
        """Lowers broadcasts of vectors to inserts, and to broadcasts of scalars."""
    def lower_contraction(self, *, lowering_strategy: Literal["dot", "llvmintr", "outerproduct", "parallelarith"] = ..., results: _Results = ...) -> None:
        """Lowers contractions to outer products, dot products or elementwise ops."""
    def lower_create_mask(self, *, results: _Results = ...) -> None:
        """The same patterns as `lower_masks`."""
    def lower_gather(self, *, results: _Results = ...) -> None:
        """Unrolls gathers to one for each row."""
    def lower_interleave(self, *, results: _Results = ...) -> None:
        """Unrolls interleaves and deinterleaves to one for each row."""
    def lower_masked_transfers(self, *, results: _Results = ...) -> None:
        """Gives transfers and gathers the mask of the `vector.mask` around them, as an operand."""
    def lower_masks(self, *, results: _Results = ...) -> None:
        """Lowers `create_mask` to masks of one row, and `constant_mask` to constants."""
    def lower_multi_reduction(self, *, lowering_strategy: Literal["innerparallel", "innerreduction"] = ..., results: _Results = ...) -> None:
        """Lowers reductions of several dimensions to elementwise ops, or to reductions of rows."""
    def lower_outerproduct(self, *, results: _Results = ...) -> None:
        """Lowers outer products to one multiply-add for each row."""
    def lower_scan(self, *, results: _Results = ...) -> None:
        """Lowers scans to elementwise ops on slices."""
    def lower_shape_cast(self, *, results: _Results = ...) -> None:
        """Lowers shape casts to moves of rows, slices or elements."""
    def lower_transfer(self, *, max_transfer_rank: int = ..., results: _Results = ...) -> None:
        """Turns transfers that are in bounds and contiguous into loads and stores, up to a rank."""
    def lower_transpose(self, *, lowering_strategy: Literal["eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"] = ..., avx2_lowering_strategy: bool = ..., results: _Results = ...) -> None:
        """Lowers transposes to moves of elements, or to shuffles."""
    def materialize_masks(self, *, results: _Results = ...) -> None:
        """Turns masks of one row into comparisons, and masks the lanes of a transfer that may be out of bounds."""
    def rank_reducing_subview_patterns(self, *, results: _Results = ...) -> None:
        """Makes transfers at the origin go through a subview without the unit dimensions of their buffer."""
    def reduction_to_contract(self, *, results: _Results = ...) -> None:
        """Turns sums of products into contractions, which absorb the broadcasts and transposes around them."""
    def rewrite_narrow_types(self, *, results: _Results = ...) -> None:
        """Turns casts and transposes of narrow integers into shifts and masks of wider ones."""
    def sink_mem_ops(self, *, results: _Results = ...) -> None:
        """Loads just the part of a vector that is extracted, and stores a broadcast to one lane as its source."""
    def sink_ops(self, *, results: _Results = ...) -> None:
        """Moves broadcasts and transposes after elementwise ops, and extractions before them."""
    def split_transfer_full_partial(self, *, split_transfer_strategy: Literal["none", "vector-transfer", "linalg-copy", "force-in-bounds"] = ..., results: _Results = ...) -> None:
        """Gives transfers that may be out of bounds a fast path that is not, and a slow one through the stack."""
    def transfer_permutation_patterns(self, *, results: _Results = ...) -> None:
        """Turns the permutation maps of transfers into transposes and broadcasts."""
    def transfer_to_scf(self, *, max_transfer_rank: int = ..., full_unroll: bool = ..., results: _Results = ...) -> None:
        """Splits transfers on buffers down to a rank, with loops or unrolled, and prints of vectors into scalars."""
    def unroll_from_elements(self, *, results: _Results = ...) -> None:
        """Unrolls `from_elements` to one for each row."""
    def unroll_to_elements(self, *, results: _Results = ...) -> None:
        """Unrolls `to_elements` to one for each row."""

class _ApplyPatterns(Generic[_H]):
    def __call__(self, target: _H, *, apply_cse: bool = ..., max_iterations: int = ..., max_num_rewrites: int = ..., body: _Region = ..., results: _Results = ...) -> None:
        """Folds and rewrites all inside each target, with the listed patterns, until nothing changes."""
    def canonicalization(self, *, results: _Results = ...) -> None:
        """The patterns of the `canonicalize` pass, for every dialect."""
    linalg: _ApplyPatternsLinalg[_H]
    memref: _ApplyPatternsMemref[_H]
    scf: _ApplyPatternsScf[_H]
    tensor: _ApplyPatternsTensor[_H]
    vector: _ApplyPatternsVector[_H]

class _Bufferization(Generic[_H]):
    def buffer_deallocation(self, target: _H, *, strategy: Literal["auto", "clone", "ownership"] = ..., results: _Results = ...) -> _H:
        """Frees every heap buffer of each target function exactly once, after its last use."""
    def buffer_loop_hoisting(self, target: _H, *, bounded: bool = ..., results: _Results = ...) -> None:
        """Moves allocations out of the loops inside each target."""
    def eliminate_empty_tensors(self, target: _H, *, results: _Results = ...) -> None:
        """Replaces each `tensor.empty` whose buffer would be copied into a destination by that destination."""
    def empty_tensor_to_alloc_tensor(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each `tensor.empty` into a `bufferization.alloc_tensor`."""
    def one_shot_bufferize(self, target: _H, *, function_boundary_type_conversion: str | None = ..., allow_return_allocs_from_loops: bool = ..., allow_unknown_ops: bool = ..., bufferize_function_boundaries: bool = ..., dump_alias_sets: bool = ..., test_analysis_only: bool = ..., print_conflicts: bool = ..., check_parallel_regions: bool = ..., memcpy_op: str = ..., layout: str | None = ..., results: _Results = ...) -> _H:
        """Turns the tensors in each function or module into buffers, in place unless the old contents are read later."""
    def plan_memory(self, target: _H, *, arena: Literal["heap", "stack", "global", "argument"] = ..., limit: int | None = ..., results: _Results = ...) -> None:
        """Makes the temporaries of each target function views of one arena, in which they share bytes."""

class _Debug(Generic[_H]):
    def emit_param_as_remark(self, param: _H, anchor: _H | None = ..., *, message: str | None = ..., results: _Results = ...) -> None:
        """Emits a remark with the values of a parameter, at this op or at each anchor."""
    def emit_remark_at(self, at: _H, *, message: str, results: _Results = ...) -> None:
        """Emits a remark at each payload op or value."""

class _Dlti(Generic[_H]):
    def query(self, target: _H, *, keys: Any, results: _Results = ...) -> _H:
        """Gives, for each op, what the nearest `#dlti` table on or around it holds under a path of strings and types."""

class _Func(Generic[_H]):
    def cast_and_call(self, insertion_point: _H, inputs: _H | None = ..., outputs: _H | None = ..., function: _H | None = ..., *, insert_after: bool = ..., function_name: str | SymbolRefAttr | None = ..., conversions: _Region = ..., results: _Results = ...) -> _H:
        """Calls a function with the inputs, and has the users of the outputs use its results. Gives the call."""
    def deduplicate_func_args(self, module: _H, *, function_name: str | SymbolRefAttr, results: _Results = ...) -> tuple[_H, _H]:
        """Merges the arguments of a private function for which its only call passes the same value."""
    def replace_func_signature(self, module: _H, *, function_name: str | SymbolRefAttr, args_interchange: Sequence[int], results_interchange: Sequence[int], adjust_func_calls: bool = ..., results: _Results = ...) -> tuple[_H, _H]:
        """Reorders the arguments and results of a function, and with `adjust_func_calls` those of its calls."""

class _Loop(Generic[_H]):
    def coalesce(self, target: _H, *, results: _Results = ...) -> _H:
        """Merges the perfectly nested loops of each target into one loop."""
    def forall_to_for(self, target: _H, *, results: _Results = ...) -> tuple[_H, ...]:
        """Replaces one `scf.forall` on buffers by a nest of `scf.for`, with a result for each."""
    def forall_to_parallel(self, target: _H, *, results: _Results = ...) -> tuple[_H, ...]:
        """Replaces one `scf.forall` on buffers by an `scf.parallel`."""
    def fuse_sibling(self, target: _H, source: _H, *, results: _Results = ...) -> _H:
        """Merges one loop into another with the same bounds, if the order of their iterations does not matter."""
    def hoist_loop_invariant_subsets(self, target: _H, *, results: _Results = ...) -> None:
        """Moves out of each loop the extraction and insertion of a slice that is the same in every iteration."""
    def outline(self, target: _H, *, func_name: str, results: _Results = ...) -> tuple[_H, _H]:
        """Moves each loop into a new function, and calls that."""
    def parallel_for_to_nested_fors(self, target: _H, *, results: _Results = ...) -> tuple[_H, ...]:
        """Replaces one `scf.parallel` without reductions by a nest of `scf.for`. Gives the outermost, or each of them."""
    def peel(self, target: _H, *, peel_front: bool = ..., fail_if_already_divisible: bool = ..., results: _Results = ...) -> tuple[_H, _H]:
        """Splits off the last, partial iteration of each loop, or with `peel_front` the first."""
    def pipeline(self, target: _H, *, iteration_interval: int = ..., read_latency: int = ..., results: _Results = ...) -> _H:
        """Overlaps the iterations of each loop, so that values are read some iterations before they are used."""
    def promote_if_one_iteration(self, target: _H, *, results: _Results = ...) -> None:
        """Replaces each loop that runs exactly once by its body."""
    def unroll(self, target: _H, *, factor: int, results: _Results = ...) -> None:
        """Unrolls each `scf.for` or `affine.for`, so that one iteration does the work of `factor` iterations."""
    def unroll_and_jam(self, target: _H, *, factor: int, results: _Results = ...) -> None:
        """Unrolls each `scf.for` or `affine.for` by `factor`, and runs the copies of each inner loop as one loop."""

class _MatchParam(Generic[_H]):
    def cmpi(self, param: _H, reference: _H, *, predicate: str, results: _Results = ...) -> None:
        """Compares each integer of a parameter with its reference, and succeeds if the predicate holds for all."""

class _MatchStructured(Generic[_H]):
    def __call__(self, target: _H, *, failures: str | None = ..., body: _Region = ..., failure_propagation_mode: str | None = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Succeeds on a structured op that passes each matcher in the body. After a failure, it yields what it has."""
    def body(self, target: _H, *, reduction_position: int | None = ..., passthrough: bool = ..., elementwise: bool = ..., contraction: Sequence[str] | None = ..., results: _Results = ...) -> None:
        """Succeeds if the body of the structured op is of the given kind, such as a contraction."""
    def classify_contraction_dims(self, target: _H, *, results: _Results = ...) -> tuple[_H, _H, _H, _H]:
        """Gives the loops that play each part in a contraction, whatever the body is."""
    def classify_convolution_dims(self, target: _H, *, results: _Results = ...) -> tuple[_H, _H, _H, _H, _H, _H, _H, _H]:
        """Gives the loops that play each part in a convolution, whatever the body is, and its strides and dilations."""
    def dim(self, target: _H, *, listed: Sequence[int] = ..., is_inverted: bool = ..., is_all: bool = ..., parallel: bool = ..., reduction: bool = ..., raw_dim_list: Sequence[int] = ..., results: _Results = ...) -> _H | None:
        """Checks the kind of some loops, and gives their ranges. A dynamic range is the least i64."""
    def elemental_bitwidth(self, target: _H, *, results: _Results = ...) -> _H:
        """Gives the width of a number, or of the numbers in a tensor, buffer or vector."""
    def init(self, target: _H, *, listed: Sequence[int] = ..., is_inverted: bool = ..., is_all: bool = ..., permutation: bool = ..., projected_permutation: bool = ..., raw_position_list: Sequence[int] = ..., results: _Results = ...) -> _H | None:
        """Checks the indexing maps of some inits. Its result type picks what it gives: value, producer or map."""
    def input(self, target: _H, *, listed: Sequence[int] = ..., is_inverted: bool = ..., is_all: bool = ..., permutation: bool = ..., projected_permutation: bool = ..., raw_position_list: Sequence[int] = ..., results: _Results = ...) -> _H | None:
        """Checks the indexing maps of some inputs. Its result type picks what it gives: value, producer or map."""
    def num_inits(self, target: _H, *, results: _Results = ...) -> _H:
        """Gives the number of inits."""
    def num_inputs(self, target: _H, *, results: _Results = ...) -> _H:
        """Gives the number of inputs."""
    def rank(self, target: _H, *, results: _Results = ...) -> _H:
        """Gives the number of loops."""
    def result(self, target: _H, *, position: int, any: bool = ..., single: bool = ..., results: _Results = ...) -> _H:
        """Gives one result or, with `any` or `single`, an op that uses it."""
    def yield_(self, *handles: _H, results: _Results = ...) -> None:
        """Ends the body of `match.structured`, and lists its results."""

class _Match(Generic[_H]):
    def operation_empty(self, target: _H, *, results: _Results = ...) -> None:
        """Succeeds if the handle holds no op."""
    def operation_name(self, target: _H, *, op_names: Sequence[str], results: _Results = ...) -> None:
        """Succeeds if the op has one of the listed names."""
    param: _MatchParam[_H]
    structured: _MatchStructured[_H]

class _Memref(Generic[_H]):
    def alloca_to_global(self, target: _H, *, results: _Results = ...) -> tuple[_H, _H]:
        """Replaces each stack buffer by a global of its own."""
    def erase_dead_alloc_and_stores(self, target: _H, *, results: _Results = ...) -> None:
        """Forwards vector writes to the reads that repeat them, and erases writes and buffers that nothing reads."""
    def make_loop_independent(self, target: _H, *, num_loops: int, results: _Results = ...) -> _H:
        """Replaces a `memref.alloca` by a subview of one that has one size throughout `num_loops` loops."""
    def multibuffer(self, target: _H, *, factor: int, skip_analysis: bool = ..., results: _Results = ...) -> _H:
        """Makes `factor` copies of a scratch buffer, which iterations use in turn. Skips a buffer used outside loops."""

class _Param(Generic[_H]):
    def constant(self, *, value: Any, results: _Results = ...) -> _H:
        """Gives a parameter that holds one attribute."""

class _Scf(Generic[_H]):
    def take_assumed_branch(self, target: _H, *, take_else_branch: bool = ..., results: _Results = ...) -> None:
        """Replaces each `scf.if` by one of its branches. The script must be sure that the other is not needed."""

class _Smt(Generic[_H]):
    def constrain_params(self, *params: _H, body: _Region = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Fails unless each `smt.assert` of its body holds for the parameters. Gives what the body yields."""

class _StructuredHoistPad(Generic[_H]):
    def __call__(self, target: _H, *, transpose: Sequence[int] = ..., num_loops: int, results: _Results = ...) -> _H:
        """Hoists each `tensor.pad` out of up to `num_loops` loops, by padding all its tiles first. Gives the new pad."""
    def build_packing_loop_nest(self, target: _H, loop: _H, *, transpose: Sequence[int] = ..., results: _Results = ...) -> _H:
        """Builds the loops that pad all tiles for `hoist_pad`. Gives the outermost or, if none is needed, the new pad."""

class _Structured(Generic[_H]):
    def bufferize_to_allocation(self, target: _H, *, memory_space: Any = ..., memcpy_op: str = ..., alloc_op: str = ..., bufferize_destination_only: bool = ..., emit_dealloc: bool = ..., results: _Results = ...) -> tuple[_H, _H]:
        """Makes each target write to a new buffer. Gives the buffers, and all new ops in the order of their creation."""
    def continuous_tile_sizes(self, target: _H, *, dimension: int, target_size: int, results: _Results = ...) -> tuple[_H, _H]:
        """Computes decreasing tile sizes that cover a loop exactly, and the chunk of each, for a multiway `split`."""
    def convert_conv2d_to_img2col(self, target: _H, *, results: _Results = ...) -> tuple[_H, _H]:
        """Turns each 2-D convolution into a copy of its windows and a matrix product. Gives the copy and the last op."""
    def convert_to_loops(self, target: _H, *, results: _Results = ...) -> _H:
        """Replaces each structured op on buffers by `scf.for` loops, and gives all of those."""
    def decompose(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each 2-D convolution or pooling that has a window of size 1 into a 1-D one."""
    def decompose_interface(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each `linalg.softmax` into generic ops, and gives the last of them."""
    def decompose_winograd_op(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each Winograd transform into loops of small matrix products, and gives the outermost loop."""
    def eliminate_empty_tensors(self, target: _H, *, results: _Results = ...) -> None:
        """Replaces each `tensor.empty` behind an input of an elementwise op by an init that the op ignores."""
    def flatten_elementwise(self, target: _H, *, results: _Results = ...) -> _H:
        """Merges all loops of each elementwise op into one, and collapses its operands to match."""
    def fuse(self, target: _H, *, apply_cleanup: bool = ..., use_forall: bool = ..., tile_sizes: Sequence[int | _H] = ..., interchange: Sequence[int | _H] = ..., results: _Results = ...) -> tuple[_H, tuple[_H, ...]]:
        """Tiles each target, and fuses its producers into the new loops where it can, and then their producers."""
    def fuse_consumer(self, consumers: _H, loop: _H, *, results: _Results = ...) -> tuple[_H, _H]:
        """Fuses consumers into the loop that produces their operand, which then works on each tile once it is final."""
    def fuse_into_containing_op(self, producers: _H, container: _H, *, results: _Results = ...) -> tuple[_H, _H]:
        """Fuses producers into one op, usually a loop, which then computes just the parts of their results that it uses."""
    def generalize(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each structured op into a `linalg.generic`."""
    hoist_pad: _StructuredHoistPad[_H]
    def hoist_redundant_vector_broadcasts(self, target: _H, *, results: _Results = ...) -> _H:
        """In each target, makes a loop that yields a broadcast, only to extract from it again, carry its source."""
    def hoist_redundant_vector_transfers(self, target: _H, *, verify_non_zero_trip: bool = ..., results: _Results = ...) -> _H:
        """In each function, moves transfers out of the loops in which nothing else can touch the same elements."""
    def insert_slice_to_copy(self, target: _H, *, results: _Results = ...) -> _H:
        """Puts a `linalg.copy` before each insertion of a slice, and gives the copies."""
    def interchange(self, target: _H, *, iterator_interchange: Sequence[int] = ..., results: _Results = ...) -> _H:
        """Reorders the loops of each `linalg.generic`: the i-th becomes the one that was at `iterator_interchange[i]`."""
    def linalg_copy_to_memref(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each `linalg.copy` between buffers into a `memref.copy`."""
    def lower_pack(self, target: _H, *, insert_one_tile: bool = ..., lowerPadLikeWithInsertSlice: bool = ..., results: _Results = ...) -> tuple[_H, _H, _H]:
        """Turns each `linalg.pack` into a pad, a reshape and a transpose."""
    def lower_unpack(self, target: _H, *, extract_one_tile: bool = ..., lowerUnpadLikeWithExtractSlice: bool = ..., results: _Results = ...) -> tuple[_H, _H, _H, _H]:
        """Turns each `linalg.unpack` into a transpose, a reshape and a slice."""
    def match(self, target: _H, *, ops: Sequence[str] | None = ..., interface: str | None = ..., op_attrs: Any = ..., filter_result_type: Any = ..., filter_operand_types: Any = ..., attributes: Any = ..., results: _Results = ...) -> _H:
        """Finds the ops inside the target, itself included, that pass every filter. Inner ops come before outer ones."""
    def multitile_sizes(self, target: _H, *, dimension: int, target_size: int, divisor: int = ..., results: _Results = ...) -> tuple[_H, _H, _H]:
        """Computes two tile sizes, multiples of `divisor`, that cover a loop exactly, and the point to split it at."""
    def pack(self, target: _H, *, packed_sizes: Sequence[int | _H] = ..., results: _Results = ...) -> _H:
        """Makes one structured op work on tiled copies of its operands. A size of 0 leaves a loop whole."""
    def pack_greedily(self, target: _H, *, matmul_padded_sizes_next_multiple_of: Sequence[int] = ..., matmul_inner_dims_order: Sequence[int], matmul_packed_sizes: Sequence[int | _H] = ..., results: _Results = ...) -> _H:
        """Packs the matrix product inside each structured op, and gives back an op that has none as it is."""
    def pack_transpose(self, relayout: _H, compute: _H = ..., *, outer_perm: Sequence[int] = ..., inner_perm: Sequence[int] = ..., with_compute_op: _H = ..., results: _Results = ...) -> tuple[_H, _H, _H]:
        """Permutes the outer and inner dimensions of one packed operand, named by its pack or its unpack."""
    def pad(self, target: _H, *, padding_values: Any = ..., padding_dimensions: Sequence[int] = ..., nofold_flags: Sequence[int] = ..., transpose_paddings: Sequence[Sequence[int]] = ..., copy_back_op: str = ..., use_prescribed_tensor_shapes: bool = ..., pad_to_multiple_of: Sequence[int | _H] = ..., results: _Results = ...) -> tuple[_H, _H, _H]:
        """Pads each structured op to static sizes. It gives the new op, its pads, and the copies of its results."""
    def pad_tiling_interface(self, target: _H, *, padding_values: Any = ..., pad_to_multiple_of: bool = ..., padding_sizes: Sequence[int | _H] = ..., results: _Results = ...) -> tuple[_H, _H]:
        """Pads the loops of each structured op to the given sizes, or to multiples of them. 0 leaves a loop as it is."""
    def promote(self, target: _H, *, operands_to_promote: Sequence[int] = ..., use_full_tile_buffers: Sequence[bool] = ..., use_full_tiles_by_default: bool = ..., use_original_subview_size: bool = ..., use_alloca: bool = ..., memory_space: Any = ..., mapping: Any = ..., alignment: int | None = ..., results: _Results = ...) -> _H:
        """Makes each structured op work on dense copies of the operands that are subviews."""
    def promote_tensor(self, tensor: _H, *, memory_space: Any = ..., results: _Results = ...) -> _H:
        """Gives each tensor a buffer of its own in a memory space, and gives the tensor that replaces it."""
    def replace(self, target: _H, *, body: _Region = ..., results: _Results = ...) -> _H:
        """Replaces each op by a copy of the one in its region. Neither may use a value from outside."""
    def rewrite_in_destination_passing_style(self, target: _H, *, results: _Results = ...) -> _H:
        """Makes each `tensor.pad`, `tensor.generate` or `tensor.from_elements` write into an empty tensor."""
    def scalarize(self, target: _H, *, results: _Results = ...) -> _H:
        """Tiles each dynamic loop of each structured op by 1."""
    def specialize(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each `linalg.generic` into the named op that computes the same."""
    def split(self, target: _H, *, dimension: int, multiway: bool = ..., after: int | _H = ..., results: _Results = ...) -> _H:
        """Cuts one loop of each target in two, and gives all first parts, then all second parts."""
    def split_reduction(self, target: _H, *, split_factor: int = ..., insert_split_dimension: int = ..., inner_parallel: bool = ..., use_scaling_algorithm: bool = ..., use_alloc: bool = ..., results: _Results = ...) -> tuple[_H, _H, _H, _H]:
        """Turns each reduction into one that makes partial results in parallel, and one that combines them."""
    def tile_reduction_using_for(self, target: _H, *, reduction_dims: Sequence[int] = ..., tile_sizes: Sequence[int] = ..., results: _Results = ...) -> tuple[tuple[_H, ...], _H, _H, _H]:
        """Loops over tiles of a reduction, keeping a partial result for each position in a tile, and then merges those."""
    def tile_reduction_using_forall(self, target: _H, *, reduction_dims: Sequence[int] = ..., num_threads: Sequence[int] = ..., tile_sizes: Sequence[int] = ..., mapping: Any = ..., results: _Results = ...) -> tuple[tuple[_H, ...], _H, _H, _H]:
        """Reduces each tile to a partial result of its own in an `scf.forall`, and then merges those."""
    def tile_using_for(self, target: _H, *, interchange: Sequence[int] = ..., tile_sizes: Sequence[int | _H | Sequence[int | _H]] = ..., results: _Results = ...) -> tuple[_H, tuple[_H, ...]]:
        """Replaces each target by `scf.for` loops over its tiles. A size of 0 leaves a loop whole."""
    def tile_using_forall(self, target: _H, *, mapping: Any = ..., num_threads: Sequence[int | _H] | _H = ..., tile_sizes: Sequence[int | _H] | _H = ..., results: _Results = ...) -> tuple[_H, _H]:
        """Replaces each target by an `scf.forall` over its tiles, given either their sizes or their numbers."""
    def transpose_conv2d(self, target: _H, *, results: _Results = ...) -> _H:
        """Turns each `linalg.conv_2d_nhwc_fhwc` into a transpose of its filter and a `linalg.conv_2d_nhwc_hwcf`."""
    def transpose_matmul(self, target: _H, *, input: str = ..., inputToTranspose: str = ..., results: _Results = ...) -> _H:
        """Transposes one input of each matrix product, `lhs` or `rhs`, and makes the product read it transposed."""
    def vectorize(self, target: _H, *, vectorize_nd_extract: bool = ..., assume_dynamic_dims_match_vec_sizes: bool = ..., create_named_contraction: bool = ..., vector_sizes: Sequence[int | _H | Sequence[int | _H]] = ..., results: _Results = ...) -> None:
        """Replaces each target by ops on vectors. With `vector_sizes`, masks switch off the lanes that are left over."""
    def vectorize_children_and_apply_patterns(self, target: _H, *, fold_type_extensions_into_contract: bool = ..., vectorize_padding: bool = ..., vectorize_nd_extract: bool = ..., flatten_1d_depthwise_conv: bool = ..., disable_multi_reduction_to_contract_patterns: bool = ..., disable_transfer_permutation_map_lowering_patterns: bool = ..., results: _Results = ...) -> _H:
        """Vectorizes all that needs no vector sizes inside each target, and tidies the result. The rest stays as it is."""
    def winograd_conv2d(self, target: _H, *, fmr: str, results: _Results = ...) -> _H:
        """Turns each `linalg.conv_2d_nhwc_fhwc` into Winograd transforms around a batched product. Gives the last op."""

class _Tensor(Generic[_H]):
    def make_loop_independent(self, target: _H, *, num_loops: int, results: _Results = ...) -> _H:
        """Replaces a `tensor.empty` or `tensor.pad` by a slice of one that has one size throughout `num_loops` loops."""

class _Tune(Generic[_H]):
    def alternatives(self, selector: _H | None = ..., *, key: str = ..., selected_region: Any = ..., alternatives: Sequence[_Region] = ..., name: str = ..., selected_region_attr: Any = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Applies the chosen one of its regions, which count from 0. It fails while the choice is open."""
    def knob(self, *, key: str = ..., options: Any, selected: Any = ..., name: str = ..., results: _Results = ...) -> _H:
        """Gives the chosen one of its options as a parameter. It fails while the choice is open."""

class _TypeConversionTensor(Generic[_H]):
    def cast_shape_dynamic_dims(self, *, ignore_dynamic_info: bool = ..., results: _Results = ...) -> None:
        """Casts with `tensor.cast`. An input's dynamic size becomes a static one only with `ignore_dynamic_info`."""

class _TypeConversion(Generic[_H]):
    tensor: _TypeConversionTensor[_H]

class TransformMethods(Generic[_H]):
    _registry: Registry
    def _add_step(
        self, op: str | type[Op], handles: Sequence[_H], results: _Results, fields: dict[str, Any]
    ) -> tuple[Op, Sequence[_H]]: ...
    affine: _Affine[_H]
    def alternatives(self, target: _H | None = ..., *, choices: Sequence[_Region] = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Applies the first region that succeeds. What a failed one did to the payload is undone."""
    def annotate(self, target: _H, param: _H | None = ..., *, key: str = ..., name: str = ..., results: _Results = ...) -> None:
        """Sets an attribute on each op, to `unit` or to a parameter: one value for all ops, or one value for each."""
    apply_conversion_patterns: _ApplyConversionPatterns[_H]
    def apply_cse(self, target: _H, *, results: _Results = ...) -> None:
        """Merges ops that compute the same thing."""
    def apply_dce(self, target: _H, *, results: _Results = ...) -> None:
        """Erases the ops inside each target that have no effects and whose results are unused."""
    def apply_licm(self, target: _H, *, results: _Results = ...) -> None:
        """Moves out of each loop the pure ops that compute the same in every iteration."""
    apply_patterns: _ApplyPatterns[_H]
    def apply_registered_pass(self, target: _H, *dynamic_options: _H, pass_name: str, options: Any = ..., results: _Results = ...) -> _H:
        """Runs a pass on each target, and gives the targets back."""
    bufferization: _Bufferization[_H]
    def cast(self, input: _H, *, results: _Results = ...) -> _H:
        """Gives the same ops under another handle type, which must allow them."""
    def collect_matching(self, target: _H, *, matcher: str | SymbolRefAttr, results: _Results = ...) -> tuple[_H, ...]:
        """Gathers what the matcher yields for each op that it accepts. Inner ops come before outer ones."""
    debug: _Debug[_H]
    dlti: _Dlti[_H]
    def foreach(self, *targets: _H, with_zip_shortest: bool = ..., body: _Region = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Runs its body once for each op, value or parameter of its operands. It consumes an operand if the body does."""
    def foreach_match(self, target: _H, *forwarded_inputs: _H, restrict_root: bool = ..., flatten_results: bool = ..., matchers: Sequence[str | SymbolRefAttr], actions: Sequence[str | SymbolRefAttr], results: _Results = ...) -> tuple[_H, tuple[_H, ...]]:
        """For each op inside the target, inner ones first, applies the action of the first matcher that accepts it."""
    func: _Func[_H]
    def get_consumers_of_result(self, target: _H, *, result_number: int, results: _Results = ...) -> _H:
        """Gives the users of one result of one op: once for each use, and the latest first."""
    def get_defining_op(self, target: _H, *, results: _Results = ...) -> _H:
        """Gives the op that defines each value."""
    def get_operand(self, target: _H, *, listed: Sequence[int] = ..., is_inverted: bool = ..., is_all: bool = ..., raw_position_list: Sequence[int] = ..., results: _Results = ...) -> _H:
        """Gives the listed operands of each op."""
    def get_parent_op(self, target: _H, *, isolated_from_above: bool = ..., allow_empty_results: bool = ..., op_name: str | None = ..., deduplicate: bool = ..., nth_parent: int = ..., results: _Results = ...) -> _H:
        """Gives the nth ancestor of each op, counting only those that meet the conditions."""
    def get_producer_of_operand(self, target: _H, *, operand_number: int, results: _Results = ...) -> _H:
        """Gives, for each op, the op that defines one of its operands."""
    def get_result(self, target: _H, *, listed: Sequence[int] = ..., is_inverted: bool = ..., is_all: bool = ..., raw_position_list: Sequence[int] = ..., results: _Results = ...) -> _H:
        """Gives the listed results of each op."""
    def get_type(self, value: _H, *, elemental: bool = ..., results: _Results = ...) -> _H:
        """Gives the type of each value, or with `elemental` the type of its elements."""
    def include(self, *arguments: _H, target: str | SymbolRefAttr, failures: str = ..., arg_attrs: Any = ..., res_attrs: Any = ..., failure_propagation_mode: str = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Calls a named sequence, and consumes the arguments that it marks as consumed."""
    loop: _Loop[_H]
    match: _Match[_H]
    memref: _Memref[_H]
    def merge_handles(self, *handles: _H, deduplicate: bool = ..., results: _Results = ...) -> _H:
        """Joins the payloads of several handles into one handle, in order."""
    def num_associations(self, handle: _H, *, results: _Results = ...) -> _H:
        """Counts the ops, values or attributes that a handle holds."""
    param: _Param[_H]
    def pdl_match(self, target: _H, *, pattern_name: str | SymbolRefAttr, results: _Results = ...) -> _H:
        """Finds the ops inside the targets that a PDL pattern matches. Inner ops come before outer ones."""
    def print(self, target: _H | None = ..., *, label: str | None = ..., assume_verified: bool = ..., use_local_scope: bool = ..., skip_regions: bool = ..., name: str | None = ..., results: _Results = ...) -> None:
        """Prints the targets, or the whole payload, to standard output."""
    def replicate(self, pattern: _H, *handles: _H, results: _Results = ...) -> tuple[_H, ...]:
        """Repeats the payload of each handle once for each op of `pattern`."""
    scf: _Scf[_H]
    def select(self, target: _H, *, op_name: str, results: _Results = ...) -> _H:
        """Keeps the ops that have the given name."""
    def sequence(self, target: _H | None = ..., *extra_bindings: _H, failures: str = ..., body: _Region = ..., failure_propagation_mode: str = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Applies its body in order. It consumes an operand if the body consumes the matching argument."""
    smt: _Smt[_H]
    def split_handle(self, handle: _H, *, pass_through_empty_handle: bool = ..., fail_on_payload_too_small: bool = ..., overflow_result: int | None = ..., results: _Results = ...) -> tuple[_H, ...]:
        """Gives one handle for each item of the payload. Extra items go to `overflow_result`, if that is given."""
    structured: _Structured[_H]
    tensor: _Tensor[_H]
    tune: _Tune[_H]
    type_conversion: _TypeConversion[_H]
    def verify(self, target: _H, *, results: _Results = ...) -> None:
        """Fails definitely if a target is not valid IR."""
    def with_pdl_patterns(self, target: _H | None = ..., *, body: _Region = ..., results: _Results = ...) -> None:
        """Holds PDL patterns, and runs one transform op that can match with them."""
    def yield_(self, *handles: _H, results: _Results = ...) -> None:
        """Ends a block, and passes handles to the op around it."""
