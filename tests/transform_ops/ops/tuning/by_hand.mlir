// RUN: transform-opt %s --knob size=8 --knob way=1 --knob name=odd --knob flag=false 2>&1 | FileCheck %s
// RUN: not transform-opt %s --knob size=3 2>&1 | FileCheck %s --check-prefix=NO-OPTION
// RUN: not transform-opt %s --knob sise=8 2>&1 | FileCheck %s --check-prefix=NO-KNOB
// RUN: not transform-opt %s --knob size 2>&1 | FileCheck %s --check-prefix=NO-VALUE
// RUN: not transform-opt %s --knob size=8 --cse 2>&1 | FileCheck %s --check-prefix=NO-SCRIPT

// CHECK: remark: 8 : i32
// CHECK: remark: "odd", false
// NO-OPTION: by_hand.mlir:[[#@LINE+7]]:13: error: 3 is not an option of "size"; its options are 4, 8
// NO-KNOB: error: the script has no knob named "sise"
// NO-KNOB: it has: size, way, name, flag
// NO-VALUE: --knob takes NAME=VALUE, but got 'size'
// NO-SCRIPT: the script would be ignored
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %size = transform.tune.knob<"size"> = 4 : i32 from options = [4 : i32, 8 : i32] -> !transform.param<i32>
    transform.debug.emit_param_as_remark %size : !transform.param<i32>
    transform.tune.alternatives<"way"> {
      transform.yield
    }, {
      %name = transform.tune.knob<"name"> options = ["even", "odd"] -> !transform.any_param
      %flag = transform.tune.knob<"flag"> options = [true, false] -> !transform.any_param
      %both = transform.merge_handles %name, %flag : !transform.any_param
      transform.debug.emit_param_as_remark %both : !transform.any_param
    }
    transform.yield
  }
}
