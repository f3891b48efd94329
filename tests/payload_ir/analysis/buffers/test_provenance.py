"""Two buffers are linked just where the module shows a way for them to be one."""

import pytest

import payload_ir
from payload_ir.analysis.buffers import ModRef
from payload_ir.dialects import memref

DECLARATIONS = """
!m = memref<8xi32>
memref.global "private" @state : !m = dense<0>
memref.global "private" constant @weights : !m = dense<1>
func.func private @state_of_things() -> !m {
  %found = call @current_state() : () -> !m
  return %found : !m
}
func.func private @current_state() -> !m {
  %found = memref.get_global @state : !m
  return %found : !m
}
func.func private @fresh() -> !m {
  %new = memref.alloc() : !m
  return %new : !m
}
func.func private @twice() -> (!m, !m) {
  %new = memref.alloc() : !m
  return %new, %new : !m, !m
}
func.func private @put(%buffer: !m, %table: memref<!m>) {
  memref.store %buffer, %table[] : memref<!m>
  return
}
func.func private @state_through_a_table() -> !m {
  %table = memref.alloca() : memref<!m>
  %state = memref.get_global @state : !m
  memref.store %state, %table[] : memref<!m>
  %found = memref.load %table[] : memref<!m>
  return %found : !m
}
func.func private @forward(%p: !m, %q: !m) {
  call @kernel(%p, %q) : (!m, !m) -> ()
  call @forward(%q, %p) : (!m, !m) -> ()
  return
}"""


def call(callee, first, second):
    return f"call @{callee}({first}, {second}) : (!m, !m) -> ()"


def indirectly(first, second):
    address = "%f = func.constant @kernel : (!m, !m) -> ()"
    return f"{address} func.call_indirect %f({first}, {second}) : (!m, !m) -> ()"


def copy(definition, source, target):
    return f"{definition} memref.copy {source}, {target} : !m to !m"


ARGUMENTS = copy("", "%a", "%b")
FROM_STATE = copy("%x = memref.get_global @state : !m", "%x", "%b")
FROM_WEIGHTS = copy("%x = memref.get_global @weights : !m", "%x", "%b")
FROM_A_CALL = copy("%x = call @state_of_things() : () -> !m", "%x", "%b")
FROM_A_TABLE = copy("%x = call @state_through_a_table() : () -> !m", "%x", "%b")
TABLE, LOAD = "%table = memref.alloca() : memref<!m>", "%x = memref.load %table[] : memref<!m>"
LOADED = f"{TABLE} memref.store %a, %table[] : memref<!m> {LOAD}"
AFFINE = LOADED.replace("memref.store", "affine.store").replace("memref.load", "affine.load")
PUT = f"{TABLE} call @put(%a, %table) : (!m, memref<!m>) -> () {LOAD}"
CHOSEN = "%t = arith.constant true %y = memref.alloca() : !m %x = arith.select %t, %a, %y : !m"

CASES = {
    "no caller": (ARGUMENTS, "", False),
    "one for both": (ARGUMENTS, call("kernel", "%one", "%one"), True),
    "swapped": (ARGUMENTS, call("kernel", "%one", "%two") + call("kernel", "%two", "%one"), False),
    "forwarded": (ARGUMENTS, call("forward", "%one", "%one"), True),
    "forwarded apart": (ARGUMENTS, call("forward", "%one", "%two"), False),
    "indirect": (ARGUMENTS, indirectly("%one", "%one"), True),
    "indirect apart": (ARGUMENTS, indirectly("%one", "%two"), False),
    "global passed": (FROM_STATE, call("forward", "%one", "%state"), True),
    "global not passed": (FROM_STATE, call("kernel", "%state", "%two"), False),
    "constant": (FROM_WEIGHTS, call("kernel", "%one", "%two"), False),
    "global returned": (FROM_A_CALL, call("kernel", "%one", "%state"), True),
    "fresh results": (copy("%x = call @fresh() : () -> !m %y = call @fresh() : () -> !m", "%x", "%y"), "", False),
    "stored and loaded": (copy(LOADED, "%x", "%a"), "", True),
    "another stored": (copy(LOADED, "%x", "%b"), "", False),
    "stored by another op": (copy(AFFINE, "%x", "%a"), "", True),
    "stored by a callee": (copy(PUT, "%x", "%a"), "", True),
    "another stored by a callee": (copy(PUT, "%x", "%b"), "", False),
    "one result twice": (copy("%x, %y = call @twice() : () -> (!m, !m)", "%x", "%y"), "", True),
    "global loaded by a callee": (FROM_A_TABLE, call("kernel", "%one", "%state"), True),
    "global loaded, not passed": (FROM_A_TABLE, call("kernel", "%one", "%two"), False),
    "chosen": (copy(CHOSEN, "%x", "%b"), call("kernel", "%one", "%one"), True),
    "chosen apart": (copy(CHOSEN, "%x", "%b"), call("kernel", "%one", "%two"), False),
}


@pytest.mark.parametrize("name", CASES)
def test_link(name):
    body, calls, is_linked = CASES[name]
    module = payload_ir.parse(f"""{DECLARATIONS}
    func.func private @kernel(%a: !m, %b: !m) {{ {body} return }}
    func.func @main(%one: !m, %two: !m) {{ %state = memref.get_global @state : !m {calls} return }}""")
    (op,) = module.walk(memref.Copy)
    assert ModRef(op.parent).is_shown_to_alias(*op.operands) == is_linked
