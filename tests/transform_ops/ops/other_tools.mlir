// RUN: transform-opt %s --transform-interpreter > %t
// RUN: sed -n '/^module/,$p' %s | diff - %t
// RUN: transform-opt %s --transform-interpreter --verify-roundtrip --emit-bytecode | transform-opt - | diff - %t
// Steps that never run come out as they went in.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
    transform.yield 
  }
  transform.named_sequence @gpu(%arg0: !transform.any_op {transform.consumed}) {
    %0 = transform.gpu.map_forall_to_blocks %arg0 generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    %1 = transform.gpu.map_forall_to_blocks %0 grid_dims = [4, 2, 1] : (!transform.any_op) -> !transform.any_op
    %2 = transform.gpu.map_nested_forall_to_threads %1 block_dims = [32, 4, 1] : (!transform.any_op) -> !transform.any_op
    %3 = transform.gpu.map_nested_forall_to_threads %2 block_dims = [64, 1, 1] sync_after_distribute = false warp_size = 64 : (!transform.any_op) -> !transform.any_op
    %forall_op, %tiled_op = transform.structured.gpu.map_copy_to_threads %3 total_num_threads = 32 desired_bit_alignment = 128 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %4 = transform.nvgpu.create_async_groups %forall_op {bypass_l1} : (!transform.any_op) -> !transform.any_op
    %5 = transform.nvgpu.pipeline_shared_memory_copies failures(suppress) %4 {depth = 2 : i64, peel_epilogue} : (!transform.any_op) -> !transform.any_op
    transform.nvgpu.rewrite_matmul_as_mma_sync %tiled_op : (!transform.any_op) -> ()
    transform.nvgpu.rewrite_copy_as_tma %5 : (!transform.any_op) -> ()
    transform.yield 
  }
  transform.named_sequence @patterns(%arg0: !transform.any_op {transform.consumed}) {
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.gpu.eliminate_barriers
      transform.apply_patterns.gpu.gpu_rewrite_patterns
      transform.apply_patterns.gpu.gpu_shuffle_to_amdgpu
      transform.apply_patterns.gpu.gpu_shuffle_to_amdgpu chipset = "gfx950"
      transform.apply_patterns.gpu.unroll_vectors_subgroup_mma[16, 16, 8]
      transform.apply_patterns.arm_neon.vector_contract_to_bfmmla
      transform.apply_patterns.arm_neon.vector_contract_to_i8mm
      transform.apply_patterns.arm_sve.vector_contract_to_bfmmla
      transform.apply_patterns.arm_sve.vector_contract_to_i8mm
      transform.apply_patterns.x86vector.sink_vector_producer_ops
      transform.apply_patterns.x86vector.vector_contract_bf16_to_fma
      transform.apply_patterns.x86vector.vector_contract_to_fma
      transform.apply_patterns.x86vector.vector_contract_to_packed_type_dot_product
    } : !transform.any_op
    transform.apply_conversion_patterns to %arg0 {
      transform.apply_conversion_patterns.gpu.gpu_subgroup_reduce_to_nvvm
      transform.apply_conversion_patterns.gpu.gpu_to_nvvm
      transform.apply_conversion_patterns.gpu.gpu_to_nvvm {benefit = 10 : i16}
      transform.apply_conversion_patterns.gpu.gpu_to_rocdl chipset = "gfx942"
      transform.apply_conversion_patterns.gpu.gpu_wmma_to_nvvm
      transform.apply_conversion_patterns.nvgpu.nvgpu_to_nvvm
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } : !transform.any_op
    transform.yield 
  }
  transform.named_sequence @xegpu(%arg0: !transform.any_value {transform.readonly}, %arg1: !transform.param<i64> {transform.readonly}) {
    %0 = transform.xegpu.get_desc_op %arg0 : (!transform.any_value) -> !transform.any_op
    %1 = transform.xegpu.set_desc_layout %0 sg_layout = [%arg1, 4] sg_data = [32, 32] : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
    %2 = transform.xegpu.set_desc_layout %1 sg_layout = [8, 4] sg_data = [32, 32] inst_data = [8, 16] slice_dims = [0] : (!transform.any_op) -> !transform.any_op
    transform.xegpu.set_op_layout_attr %2 sg_layout = [8, 4] sg_data = [32, 64] : !transform.any_op
    transform.xegpu.set_op_layout_attr %2 result index = 1 sg_layout = [8, 4] sg_data = [32, 64] inst_data = [%arg1, 16] slice_dims = [1] : !transform.any_op, !transform.param<i64>
    transform.xegpu.set_gpu_launch_threads %2 threads = [8, %arg1, 1] : !transform.any_op, !transform.param<i64>
    %3 = transform.xegpu.insert_prefetch %arg0 nb_prefetch = 1 : (!transform.any_value) -> !transform.any_op
    %4 = transform.xegpu.insert_prefetch %arg0 nb_prefetch = 3 : (!transform.any_value) -> !transform.any_op
    %5 = transform.xegpu.insert_prefetch %arg0 nb_prefetch = %arg1 : (!transform.any_value, !transform.param<i64>) -> !transform.any_op
    %6 = transform.xegpu.convert_layout %arg0 input_sg_layout = [8, 4] input_sg_data = [32, 32] input_inst_data = [32, 16] target_sg_layout = [8, %arg1] target_sg_data = [32, 32] : (!transform.any_value, !transform.param<i64>) -> !transform.any_op
    transform.yield 
  }
  transform.named_sequence @matchers(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.sparse_tensor.match.sparse_inout %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.irdl.collect_matching in %arg0 : (!transform.any_op) -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      irdl.dialect @acme {
        irdl.operation @thing {
          %2 = irdl.is i32 
          %3 = irdl.base "!builtin.integer" 
          %4 = irdl.base "#builtin.string" 
          %5 = irdl.any_of(%2, %3) 
          %6 = irdl.all_of(%5, %4) 
          %7 = irdl.any
          %8 = irdl.c_pred "true" 
          %9 = irdl.region
          %10 = irdl.region()
          %11 = irdl.region(%2, %3) with size 2
          irdl.operands(a: %2, b: optional %6, c: variadic %7)
          irdl.results(r: %5)
          irdl.attributes {"x" = %8, "y" = %2}
          irdl.regions(first: %9, second: %10, third: %11)
        }
      }
    }
    transform.yield 
  }
}

