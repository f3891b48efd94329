// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --allow-unregistered-dialect

!op = !transform.any_op

func.func @step_would_overflow(%n: i8) {
  %lower = arith.constant 0 : i8
  %step = arith.constant 50 : i8
  // expected-note @below {{target payload op}}
  scf.for %i = %lower to %n step %step : i8 {
    "work"(%i) : (i8) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    // expected-error @below {{failed to unroll: 3 times its step does not fit in 'i8'}}
    transform.loop.unroll %found {factor = 3} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

func.func @zero_step(%n: index) {
  %c0 = arith.constant 0 : index
  // expected-note @below {{target payload op}}
  scf.for %i = %c0 to %n step %c0 {
    "work"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    // expected-error @below {{its step is 0, which is not positive}}
    transform.loop.unroll %found {factor = 2} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// A factor of zero

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    // expected-error @below {{whose value is positive}}
    transform.loop.unroll %found {factor = 0} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

func.func @outer_value_is_captured(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%outer = %x) -> f32 {
    %s = scf.for %j = %c0 to %c4 step %c1 iter_args(%inner = %outer) -> f32 {
      // expected-note @below {{target payload op}}
      %sum = arith.addf %outer, %inner : f32
      scf.yield %sum : f32
    }
    scf.yield %s : f32
  } {outer}
  return %r : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} attributes {outer} in %root : (!op) -> !op
    // expected-error @below {{failed to coalesce: this op uses a value that the outer loop carries}}
    transform.loop.coalesce %found : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

func.func @triangle() {
  affine.for %i = 0 to 8 {
    // expected-note @below {{target payload op}}
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      "work"(%j) : (index) -> ()
    }
  } {outer}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["affine.for"]} attributes {outer} in %root : (!op) -> !op
    // expected-error @below {{the bounds of this loop change with a loop around it}}
    transform.loop.coalesce %found : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

func.func @reads_ahead(%a: memref<8xf32>, %b: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // expected-error @below {{different iterations of the two loops may use the same memory}}
  scf.for %i = %c0 to %c4 step %c1 {
    // expected-note @below {{may be changed here}}
    memref.store %x, %a[%i] : memref<8xf32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %next = arith.addi %i, %c1 : index
    // expected-note @below {{read here}}
    %y = memref.load %a[%next] : memref<8xf32>
    memref.store %y, %b[%i] : memref<8xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %first, %second = transform.split_handle %found : (!op) -> (!op, !op)
    transform.loop.fuse_sibling %first into %second : (!op, !op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

func.func @stack_buffer_escapes() -> f32 {
  // expected-note @below {{target op}}
  %buffer = scf.execute_region -> memref<f32> {
    // expected-note @below {{allocated here}}
    %local = memref.alloca() : memref<f32>
    scf.yield %local : memref<f32>
  }
  %x = memref.load %buffer[] : memref<f32>
  return %x : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.execute_region"]} in %root : (!op) -> !op
    // expected-error @below {{failed to outline: it gives a stack buffer}}
    transform.loop.outline %found {func_name = "part"} : (!op) -> (!op, !op)
    transform.yield
  }
}
