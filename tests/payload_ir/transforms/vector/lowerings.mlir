// RUN: transform-opt %s --transform-interpreter=entry-point=by_rows | FileCheck %s --check-prefixes=CHECK,ROWS
// RUN: transform-opt %s --transform-interpreter=entry-point=by_dots | FileCheck %s --check-prefixes=CHECK,DOTS

#A = affine_map<(i, j, k) -> (i, k)>
#B = affine_map<(i, j, k) -> (k, j)>
#matmul = {indexing_maps = [#A, #B, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
#turned = {indexing_maps = [#A, #B, affine_map<(i, j, k) -> (j, i)>], iterator_types = ["parallel", "parallel", "reduction"]}
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  // CHECK-LABEL: @matmul
  // ROWS-COUNT-6: vector.fma {{.*}} : vector<4xf32>
  // DOTS-COUNT-8: vector.reduction <add>, {{.*}} : vector<3xf32> into f32
  // DOTS: arith.addf {{.*}}, %arg2
  func.func @matmul(%a: vector<2x3xf32>, %b: vector<3x4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
    %r = vector.contract #matmul %a, %b, %c : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
    return %r : vector<2x4xf32>
  }

  // CHECK-LABEL: @mask_turns_with_the_result
  // ROWS: vector.transpose %arg3, [2, 1, 0]
  // DOTS: vector.extract %arg3[0, 0]
  func.func @mask_turns_with_the_result(
      %a: vector<2x1xf32>, %b: vector<1x2xf32>, %c: vector<2x2xf32>, %mask: vector<2x2x1xi1>) -> vector<2x2xf32> {
    %r = vector.mask %mask {
      vector.contract #turned %a, %b, %c : vector<2x1xf32>, vector<1x2xf32> into vector<2x2xf32>
    } : vector<2x2x1xi1> -> vector<2x2xf32>
    return %r : vector<2x2xf32>
  }

  // A type after those of the factors is skipped.
  // CHECK-LABEL: @scalable_reduction
  // ROWS: vector.reduction <add>, {{.*}} : vector<[4]xf32> into f32
  func.func @scalable_reduction(%a: vector<1x[4]xf32>, %b: vector<[4]x1xf32>, %c: vector<1x1xf32>) -> vector<1x1xf32> {
    %r = vector.contract #matmul %a, %b, %c : vector<1x[4]xf32>, vector<[4]x1xf32>, vector<1x1xf32> into vector<1x1xf32>
    return %r : vector<1x1xf32>
  }

  // CHECK-LABEL: @column
  // ROWS: %[[ROOM:.*]] = arith.subi %c8, %arg1
  // ROWS: arith.index_cast %[[ROOM]]
  // ROWS: vector.transfer_read {{.*}}in_bounds = [true]
  func.func @column(%b: memref<8x3xf32>, %i: index, %j: index, %pad: f32) -> vector<4xf32> {
    %r = vector.transfer_read %b[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<8x3xf32>, vector<4xf32>
    return %r : vector<4xf32>
  }

  // CHECK-LABEL: @one_lane
  // ROWS-NEXT: vector.broadcast %arg0 : i1 to vector<1xi1>
  func.func @one_lane(%c: i1) -> vector<1xi1> {
    %on = arith.constant dense<true> : vector<1xi1>
    %off = arith.constant dense<false> : vector<1xi1>
    %r = arith.select %c, %on, %off : vector<1xi1>
    return %r : vector<1xi1>
  }

  transform.named_sequence @by_rows(%root: !op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_contraction
      transform.apply_patterns.vector.lower_outerproduct
      transform.apply_patterns.vector.materialize_masks
    } : !op
    transform.yield
  }

  transform.named_sequence @by_dots(%root: !op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "dot"
    } : !op
    transform.yield
  }
}
