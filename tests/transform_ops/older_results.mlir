// RUN: transform-opt %s --pass-pipeline="builtin.module()" | FileCheck %s
// RUN: transform-opt %s --pass-pipeline="builtin.module()" | mlir-opt-22

transform.sequence failures(propagate) {
^bb0(%root: !pdl.operation):
  %op = transform.structured.match ops{["linalg.generic"]} in %root
  // CHECK: %[[BOTH:.*]] = transform.structured.split
  // CHECK-NEXT: %[[PARTS:.*]]:2 = split_handle %[[BOTH]]
  %first, %second = transform.structured.split %op after 4 {dimension = 0} : !pdl.operation
  // CHECK-NEXT: transform.structured.vectorize %[[PARTS]]#0 vector_sizes [4] {vectorize_nd_extract}
  transform.structured.masked_vectorize %first vector_sizes [4] vectorize_nd_extract : !pdl.operation
  // CHECK-NEXT: tile_reduction_using_forall %[[PARTS]]#1 by num_threads = [0, 5] tile_sizes = [0, 1]
  %tiled:4 = transform.structured.tile_reduction_using_foreach_thread %second by num_threads = [0, 5], tile_sizes = [0, 1]
  // CHECK-NEXT: transform.loop.outline {{.*}} -> (!pdl.operation, !transform.any_op)
  %function = transform.loop.outline %tiled#0 {func_name = "body"} : (!pdl.operation) -> !pdl.operation
  // CHECK-NEXT: one_shot_bufferize %arg0 {allow_return_allocs_from_loops = true} : (!pdl.operation) -> !pdl.operation
  transform.bufferization.one_shot_bufferize %root {allow_return_allocs = true, create_deallocs = false}
}
