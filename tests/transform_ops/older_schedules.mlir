// RUN: transform-opt %s --pass-pipeline=builtin.module() | FileCheck %s

!op = !transform.any_op
transform.sequence failures(propagate) {
^bb0(%h: !op):
  %a, %b, %c, %d, %e, %f, %g, %i, %j, %k = split_handle %h : (!op) -> (!op, !op, !op, !op, !op, !op, !op, !op, !op, !op)
  // CHECK: tile_using_for %{{.*}} tile_sizes [4, 4] :
  %0:3 = transform.structured.tile_using_for %a [4, 4] : (!op) -> (!op, !op, !op)
  // CHECK: tile_using_for %{{.*}} tile_sizes [4, 8] interchange = [1, 0] : {{.*}} -> (!pdl.operation, !pdl.operation, !pdl.operation)
  %1, %loops:2 = transform.structured.tile %b [4, 8] {interchange = [1, 0]}
  // CHECK: %{{.*}}, %[[LOOP:.*]] = transform.structured.tile_using_forall {{.*}} -> (!transform.any_op, !transform.op<"scf.forall">)
  %loop, %tiled = transform.structured.tile_to_forall_op %c num_threads [2] : (!op) -> (!transform.op<"scf.foreach_thread">, !op)
  // CHECK: fuse_into_containing_op %{{.*}} into %[[LOOP]]
  %2 = transform.structured.fuse_into_containing_op %d into %loop : (!op, !transform.op<"scf.forall">) -> !op
  // CHECK-COUNT-2: fuse %{{.*}} tile_sizes [2]
  %3:2 = transform.structured.fuse %e [2] : (!op) -> (!op, !op)
  %4:2 = transform.structured.fuse %f {tile_sizes = [2], tile_interchange = [0]} : (!op) -> (!op, !op)
  // CHECK: structured.vectorize %{{.*}} vector_sizes [8]
  transform.structured.masked_vectorize %g vector_sizes [8] : !op
  // CHECK: vectorize_children_and_apply_patterns %{{.*}} {vectorize_padding}
  %5 = transform.structured.vectorize %i {vectorize_padding} : (!op) -> !op
  // CHECK: pad %{{.*}} pad_to_multiple_of [4] {copy_back_op = "none", nofold_flags = [1], padding_dimensions = [0]}
  %6:2 = transform.structured.pad %j {pack_paddings = [1], padding_dimensions = [0], pad_to_multiple_of = [4], copy_back = false} : (!op) -> (!op, !op)
}
