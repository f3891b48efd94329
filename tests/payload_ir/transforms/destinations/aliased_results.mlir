// RUN: transform-opt %s --split-input-file --verify-diagnostics --buffer-results-to-out-params

// expected-error @below {{result #0: it may alias argument #1}}
func.func private @view_of_an_argument(%c: i1, %given: memref<2xi8>) -> memref<2xi8> {
  %new = memref.alloc() : memref<2xi8>
  %either = arith.select %c, %new, %given : memref<2xi8>
  return %either : memref<2xi8>
}

// -----

memref.global @state : memref<2xi8>
// expected-error @below {{result #0: it may alias a global}}
func.func private @global() -> memref<2xi8> {
  %state = memref.get_global @state : memref<2xi8>
  return %state : memref<2xi8>
}

// -----

// expected-error @below {{result #0: it may alias a buffer that is kept in memory}}
func.func private @stored(%cell: memref<memref<i8>>) -> memref<i8> {
  %new = memref.alloc() : memref<i8>
  memref.store %new, %cell[] : memref<memref<i8>>
  return %new : memref<i8>
}

// -----

// expected-error @below {{result #1: it may alias result #0}}
func.func private @twins() -> (memref<i8>, memref<i8>) {
  %new = memref.alloc() : memref<i8>
  return %new, %new : memref<i8>, memref<i8>
}
func.func @writes_one_and_reads_the_other(%x: i8) -> i8 {
  %one, %other = call @twins() : () -> (memref<i8>, memref<i8>)
  memref.store %x, %one[] : memref<i8>
  %y = memref.load %other[] : memref<i8>
  return %y : i8
}
