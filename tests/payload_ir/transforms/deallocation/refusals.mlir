// RUN: transform-opt %s --buffer-deallocation=strategy=clone --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func private @keep(%item: memref<i8>, %slot: memref<memref<i8>>) {
  memref.store %item, %slot[] : memref<memref<i8>>
  return
}
func.func @escapes_in_a_callee(%slot: memref<memref<i8>>) {
  // expected-error @below {{a buffer escapes into memory}}
  %item = memref.alloc() : memref<i8>
  // expected-note @below {{the callee stores it}}
  call @keep(%item, %slot) : (memref<i8>, memref<memref<i8>>) -> ()
  return
}

// -----

func.func @leaves_an_unknown_region() {
  %out = "user.region"() ({
    // expected-note @below {{the buffer is defined here}}
    %inner = memref.alloc() : memref<i8>
    // expected-error @below {{a buffer leaves its block through 'user.give'}}
    "user.give"(%inner) : (memref<i8>) -> ()
  }) : () -> memref<i8>
  return
}

// -----

func.func @may_free_an_argument(%c: i1, %given: memref<i8>) {
  %new = memref.alloc() : memref<i8>
  %either = arith.select %c, %new, %given : memref<i8>
  // expected-error @below {{this frees a buffer that the function allocates on some paths only}}
  memref.dealloc %either : memref<i8>
  return
}

// -----

func.func private @sometimes_frees(%c: i1, %given: memref<i8>) {
  scf.if %c {
    memref.dealloc %given : memref<i8>
  }
  return
}
func.func @passes_its_own(%c: i1) {
  // expected-note @below {{the buffer is defined here}}
  %new = memref.alloc() : memref<i8>
  // expected-error @below {{'func.call' frees a buffer on some paths only}}
  call @sometimes_frees(%c, %new) : (i1, memref<i8>) -> ()
  return
}

// -----

func.func @copy_would_show(%c: i1, %x: i8) -> i8 {
  // expected-note @below {{the buffer is defined here}}
  %first = memref.alloc() : memref<i8>
  %either = scf.if %c -> memref<i8> {
    // expected-error @below {{could be told from it: it is written afterwards, and the original may be read}}
    scf.yield %first : memref<i8>
  } else {
    %second = memref.alloc() : memref<i8>
    scf.yield %second : memref<i8>
  }
  memref.store %x, %either[] : memref<i8>
  %seen = memref.load %first[] : memref<i8>
  return %seen : i8
}

// -----

!sparse = memref<2xi8, strided<[4]>>
func.func @copy_has_no_gaps() {
  %out = scf.execute_region -> !sparse {
    // expected-note @below {{the buffer is defined here}}
    %new = memref.alloc() : !sparse
    // expected-error @below {{a copy can't have its layout}}
    scf.yield %new : !sparse
  }
  return
}

// -----

func.func @graph_region() {
  "user.graph"() ({
    // expected-error @below {{uses a buffer before its definition}}
    %view = memref.cast %new : memref<2xi8> to memref<?xi8>
    %new = memref.alloc() : memref<2xi8>
    "user.end"() : () -> ()
  }) : () -> ()
  return
}
