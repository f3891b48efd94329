// RUN: transform-opt %s --split-input-file --verify-diagnostics

func.func @yield_of_another_type(%n: index, %x: f32) {
  // expected-error @+2 {{has a control flow edge that passes (index)}}
  // expected-note @+2 {{the edge starts here}}
  %r = scf.for %i = %n to %n step %n iter_args(%acc = %x) -> (f32) {
    scf.yield %i : index
  }
  return
}

// -----

func.func @value_without_else(%go: i1) {
  // expected-error @+1 {{must have an else block if defining values}}
  %r = scf.if %go -> i1 {
    scf.yield %go : i1
  }
  return
}

// -----

func.func @repeated_case(%n: index) {
  // expected-error @+1 {{has duplicate case value: 4}}
  scf.index_switch %n case 4 { scf.yield } case 4 { scf.yield } default { scf.yield }
  return
}

// -----

func.func @write_past_the_shared_output(%t: tensor<1xi8>) {
  %r = scf.forall (%i) in (1) shared_outs(%out = %t) -> (tensor<1xi8>) {
    scf.forall.in_parallel {
      // expected-error @+1 {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %t into %t[0] [1] [1] : tensor<1xi8> into tensor<1xi8>
    }
  }
  return
}

// -----

func.func @loaded_subscript(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %m[%i] : memref<8xindex>
    // expected-error @+1 {{operand cannot be used as a dimension id}}
    affine.store %i, %m[%j] : memref<8xindex>
  }
  return
}

// -----

func.func @counter_as_symbol(%n: index) {
  affine.for %i = 0 to 8 {
    %fixed = arith.muli %n, %n : index
    affine.for %j = 0 to %fixed {}
    %moving = arith.muli %n, %i : index
    // expected-error @+1 {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %moving {}
  }
  return
}

// -----

func.func @reduction_of_another_type(%x: f32) {
  // expected-error @+1 {{result type cannot match reduction attribute}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> (f32) {
    affine.yield %x : f32
  }
  return
}
