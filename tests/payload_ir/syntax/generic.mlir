// RUN: transform-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: transform-opt %s --allow-unregistered-dialect --mlir-print-op-generic | transform-opt - --allow-unregistered-dialect | FileCheck %s
// RUN: transform-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s --check-prefix=DEBUG

// The regions of a generic op get their aliases before its attributes do.
// CHECK: #map = affine_map<(d0) -> (d0 * 2)>
// CHECK: #map1 = affine_map<(d0)[s0] -> (d0 + s0)>
// CHECK: #set = affine_set<(d0) : (-d0 + 7 >= 0)>
#shift = affine_map<(i)[n] -> (n + i)>
#small = affine_set<(i) : (i <= 7)>
!row = memref<4x?xf32, strided<[?, 1], offset: 8>, 2>

// DEBUG: #[[ARG:loc[0-9]*]] = loc("model.py":3:1)
// DEBUG: func.func @flow(%arg0: memref<4x?xf32, strided<[?, 1], offset: 8>, 2> loc("model.py":3:1),
func.func @flow(%row: !row loc("model.py":3:1), %flag: i1) -> i32 {
  // CHECK: %0:2 = "acme.pair"(%arg0) <{mode = #acme.mode<fast>}> ({
  %first, %second = "acme.pair"(%row) <{mode = #acme<mode<fast>>}> ({
  ^entry(%item: !acme.item<"a>b">):
    // A single block of an unknown op may be a graph.
    // CHECK: %2 = "acme.early"(%3)
    %early = "acme.early"(%late) {scale = affine_map<(i) -> (i + i)>} : (i8) -> i8
    %late = "acme.late"(%item) : (!acme.item<"a>b">) -> i8
  }) {shift = #shift, where = #small} : (!row) -> (i32, vector<[4]x2xbf16>) loc(#call)
  "acme.branch"(%flag)[^left, ^join] : (i1) -> ()
^left:
  // CHECK: "acme.data"() {blob = dense_resource<weights> : tensor<2xi16>, id = #distinct, same = #distinct}
  "acme.data"() {blob = dense_resource<weights> : tensor<2xi16>, id = distinct[7]<1.5 : f16>, same = distinct[7]<1.5 : f16>} : () -> ()
  // CHECK: {list = [1, 2 : i8, 2.500000e+00, @a::@"b c", "x\0A"], table = dense<{{\[\[}}1, 2], [3, -4]]> : tensor<2x2xi8>}
  "acme.data"() {table = dense<"0x010203FC"> : tensor<2x2xi8>, list = [1, 2 : i8, 2.5, @a::@"b c", "x\n"]} : () -> ()
  "acme.data"() {few = sparse<[[0, 1], [1, 0]], [3, 5]> : tensor<2x2xi32>, sizes = array<i32: 1, -2>, z = dense<(1.0, 0.0)> : tensor<complex<f32>>} : () -> ()
  cf.br ^join
// CHECK: ^bb2: // 2 preds: ^bb0, ^bb1
^join:
  %result = builtin.unrealized_conversion_cast %first : i32 to i32 loc(fused<"why">["a", "b":1:2 to :9])
  return %result : i32
}

// DEBUG: #[[LAYER:loc[0-9]+]] = loc("layer"(#{{loc[0-9]+}}))
// DEBUG: loc(callsite(#[[LAYER]] at #[[ARG]]))
#layer = loc("layer"("layer.py":10:4))
#call = loc(callsite(#layer at "model.py":3:1))

// CHECK: weights: "0x020000000100FFFF"
// CHECK-NOT: unused
// CHECK: verbose: true
{-#
  dialect_resources: {builtin: {weights: "0x020000000100ffff", unused: "0x0100000000"}},
  external_resources: {tool: {verbose: true}}
#-}
