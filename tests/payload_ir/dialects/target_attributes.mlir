// RUN: transform-opt %s --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// CHECK: memref<4xf32, #gpu.address_space<workgroup>>
// CHECK: {mapping = [#gpu.thread<y>, #gpu.warp<linear_dim_9>, #gpu.mask<255>]}
func.func @f(%m: memref<4xf32, #gpu.address_space<workgroup>>) {
  scf.forall (%i, %j) in (2, 2) {
  } {mapping = [#gpu<thread<y>>, #gpu.warp<linear_dim_9>, #gpu.mask<0xff>]}
  return
}

// -----

// CHECK: dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>
// CHECK-SAME: #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"L1" = 4096 : ui32>>
// CHECK-SAME: x.entry = #dlti.dl_entry<i8, #dlti.map<>>
module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>,
    "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"L1" = 4096 : ui32>>,
  x.entry = #dlti.dl_entry<i8, #dlti.map<>>
} {}

// -----

// expected-error @below {{expected one of: x, y, z}}
module attributes {x.y = #gpu.block<w>} {}

// -----

// expected-error @below {{'!gpu.async.token' belongs to the unregistered dialect 'gpu'}}
func.func private @f(!gpu.async.token)

// -----

// expected-error @below {{repeated DLTI key: i32}}
module attributes {x.y = #dlti.map<i32 = 1, i32 = 2>} {}

// -----

// expected-error @below {{empty string as DLTI key is not allowed}}
module attributes {x.y = #dlti.map<"" = 1>} {}

// -----

// expected-error @below {{value associated with key "a" is not a DLTI device spec}}
module attributes {x.y = #dlti.target_system_spec<"a" = 1>} {}

// -----

// expected-error @below {{no DLTI entries provided}}
module attributes {x.y = #dlti.target_device_spec<>} {}
