// RUN: transform-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @use_before_definition() {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  "x.use"(%late) : (i1) -> ()
  // expected-note @+1 {{operand defined here}}
  %late = "x.make"() : () -> i1
  return
}

// -----

func.func @defined_on_one_path(%flag: i1) {
  cf.cond_br %flag, ^left, ^join
^left:
  // expected-note @+1 {{operand defined here}}
  %value = "x.make"() : () -> i1
  cf.br ^join
^join:
  // expected-error @+1 {{operand #0 does not dominate this use}}
  "x.use"(%value) : (i1) -> ()
  return
}

// -----

func.func @order_is_free_in_unreachable_blocks() {
  return
^dead:
  "x.use"(%late) : (i1) -> ()
  %late = "x.make"() : () -> i1
  return
}

// -----

%outer = "x.make"() : () -> i1
// expected-note @+1 {{required by region isolation constraints}}
func.func @captures() {
  // expected-error @+1 {{using value defined outside the region}}
  "x.use"(%outer) : (i1) -> ()
  return
}

// -----

func.func @open_block(%x: i1) {
  // expected-error @+1 {{block with no terminator}}
  %y = builtin.unrealized_conversion_cast %x : i1 to i8
}

// -----

func.func @early_return() {
  // expected-error @+1 {{must be the last operation in the parent block}}
  return
  return
}

// -----

// expected-error @+1 {{entry block of region may not have predecessors}}
"x.loop"() ({
^entry:
  cf.br ^entry
}) : () -> ()

// -----

// expected-note @+1 {{see existing symbol definition here}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

func.func @dangling() {
  // expected-error @+1 {{does not reference a valid function}}
  call @missing() : () -> ()
  return
}
