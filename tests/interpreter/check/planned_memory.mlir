// RUN: transform-opt %s --plan-memory --check 2>&1 | FileCheck %s -DLEFT=1
// RUN: transform-opt %s --plan-memory=arena=stack --check 2>&1 | FileCheck %s -DLEFT=0
// RUN: transform-opt %s --plan-memory=arena=global --check 2>&1 | FileCheck %s -DLEFT=0
// RUN: transform-opt %s --plan-memory=arena=argument --check 2>&1 | FileCheck %s -DLEFT=0
// RUN: not transform-opt %s --plan-memory --plugin %S/overlapping.py --overlap --check 2>&1 | FileCheck %s --check-prefix=WRONG

// CHECK: 1 passed
// CHECK: allocations 2 -> [[LEFT]],
// WRONG: error: {{.*}}overlap of live buffers
// WRONG: note: this writes another planned buffer, in the same bytes of the arena
// WRONG-NEXT: linalg.fill ins(%half
func.func @main(%x: f32) -> f32 {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<8xf16>
  %half = arith.truncf %x : f32 to f16
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  linalg.fill ins(%half : f16) outs(%b : memref<8xf16>)
  %c0 = arith.constant 0 : index
  %y = memref.load %a[%c0] : memref<4xf32>
  return %y : f32
}
