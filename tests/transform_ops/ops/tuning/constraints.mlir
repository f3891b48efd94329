// RUN: transform-opt %s --split-input-file --verify-diagnostics

!int = !transform.param<i64>
!bool = !transform.param<i1>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %a = transform.param.constant -7 : i64 -> !int
    %b = transform.param.constant 2 : i64 -> !int
    %r:7 = transform.smt.constrain_params(%a, %b) : (!int, !int) -> (!int, !int, !int, !int, !int, !int, !bool) {
    ^bb0(%x: !smt.int, %y: !smt.int):
      %minus_two = smt.int.constant -2
      %sum = smt.int.add %x, %y, %y
      %product = smt.int.mul %x, %y, %minus_two
      %difference = smt.int.sub %y, %x
      %quotient = smt.int.div %x, %minus_two
      %remainder = smt.int.mod %x, %minus_two
      %size = smt.int.abs %x
      %less = smt.int.cmp lt %x, %y
      %least = smt.ite %less, %size, %y : !smt.int
      %true = smt.constant true
      %same = smt.eq %x, %y : !smt.int
      %differ = smt.distinct %x, %y, %size : !smt.int
      %other = smt.not %same
      %both = smt.and %other, %differ, %true
      %either = smt.or %same, %less
      %odd = smt.xor %both, %either, %true
      %follows = smt.implies %same, %same
      smt.assert %odd
      smt.assert %follows
      smt.yield %sum, %product, %difference, %quotient, %remainder, %least, %same
          : !smt.int, !smt.int, !smt.int, !smt.int, !smt.int, !smt.int, !smt.bool
    }
    %numbers = transform.merge_handles %r#0, %r#1, %r#2, %r#3, %r#4, %r#5 : !int
    // expected-remark @below {{-3 : i64, 28 : i64, 9 : i64, 4 : i64, 1 : i64, 7 : i64}}
    transform.debug.emit_param_as_remark %numbers : !int
    // expected-remark @below {{false}}
    transform.debug.emit_param_as_remark %r#6 : !bool
    transform.yield
  }
}

// -----

!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %size = transform.tune.knob<"size"> = 48 from options = [16, 48] -> !int
    // expected-error @below {{the parameters do not satisfy the constraint}}
    transform.smt.constrain_params(%size) : (!int) -> () {
    ^bb0(%x: !smt.int):
      %most = smt.int.constant 32
      %fits = smt.int.cmp le %x, %most
      // expected-note @below {{this is false for (48)}}
      smt.assert %fits
    }
    transform.yield
  }
}

// -----

!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %zero = transform.param.constant 0 : i64 -> !int
    // expected-error @below {{the parameters do not satisfy the constraint}}
    transform.smt.constrain_params(%zero) : (!int) -> () {
    ^bb0(%x: !smt.int):
      %rest = smt.int.mod %x, %x
      %divides = smt.eq %rest, %x : !smt.int
      %is_zero = smt.int.cmp ge %x, %x
      %guarded = smt.or %is_zero, %divides
      smt.assert %guarded
      // expected-note @below {{this divides by zero for (0)}}
      smt.assert %divides
    }
    transform.yield
  }
}

// -----

!byte = !transform.param<i8>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %a = transform.param.constant 100 : i8 -> !byte
    // expected-error @below {{the result 10000 does not fit 'i8'}}
    %square = transform.smt.constrain_params(%a) : (!byte) -> !byte {
    ^bb0(%x: !smt.int):
      %product = smt.int.mul %x, %x
      smt.yield %product : !smt.int
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{'smt.declare_fun' needs a solver, but constraints are only evaluated}}
    transform.smt.constrain_params() : () -> () {
      // expected-note @below {{used here}}
      %free = smt.declare_fun "free" : !smt.bool
      smt.assert %free
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %a = transform.param.constant 1 : i64 -> !transform.param<i64>
    // expected-error @below {{the type of block arg #0 is !smt.bool though the corresponding operand type ('!transform.param<i64>') is not wrapping i1}}
    transform.smt.constrain_params(%a) : (!transform.param<i64>) -> () {
    ^bb0(%x: !smt.bool):
      smt.assert %x
    }
    transform.yield
  }
}
