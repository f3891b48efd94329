"""A global that holds buffers is one table, however often a function asks for it."""

import payload_ir
from payload_ir.analysis.buffers import ModRef
from payload_ir.dialects import func, memref


def test_a_buffer_that_is_stored_through_one_access_is_loaded_through_another():
    module = payload_ir.parse("""
        memref.global @table : memref<memref<i8>>
        func.func @f(%stored: memref<i8>, %other: memref<i8>) {
          %first = memref.get_global @table : memref<memref<i8>>
          memref.store %stored, %first[] : memref<memref<i8>>
          %second = memref.get_global @table : memref<memref<i8>>
          %loaded = memref.load %second[] : memref<memref<i8>>
          return
        }""")
    (function,), (load,) = module.walk(func.Func), module.walk(memref.Load)
    shown = [ModRef(function).is_shown_to_alias(load.results[0], each) for each in function.body.entry.arguments]
    assert shown == [True, False]
