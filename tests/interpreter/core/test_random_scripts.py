"""Random scripts end in success or in diagnostics. RANDOM_SCRIPTS=2000 runs more of them."""

import os
import random
import re

import pytest

import payload_ir
from interpreter import TransformError, apply

OP, VALUE, PARAM = "!transform.any_op", "!transform.any_value", "!transform.param<i64>"
PAYLOAD = """
func.func @rows(%n: index, %x: f32, %out: memref<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %x) -> f32 {
    %row = memref.alloc() : memref<8xf32>
    %same = arith.addi %i, %c0 : index
    scf.for %j = %c0 to %c1 step %c1 {
      %y = arith.addf %x, %x : f32
      memref.store %y, %row[%j] : memref<8xf32>
    }
    %z = memref.load %row[%same] : memref<8xf32>
    %dead = arith.addf %x, %x : f32
    scf.yield %z : f32
  }
  return %sum : f32
}
func.func private @external()
"""
NAMES = ["func.func", "scf.for", "arith.addf", "arith.addi", "arith.constant", "memref.alloc", "memref.store", "scf.if"]
LIBRARY = f"""
transform.named_sequence @eat(%h: {OP} {{transform.consumed}}) {{
  transform.test_consume_operand %h : {OP}
  transform.yield
}}
transform.named_sequence @loop(%h: {OP} {{transform.readonly}}) -> {OP} {{
  transform.match.operation_name %h ["scf.for"] : {OP}
  transform.yield %h : {OP}
}}
"""
# In a step, o, v and p stand for an op handle, a value handle and a parameter, c for an op handle that may be
# consumed, and a capital for a new one.
STEPS = [
    *[f'<O> = transform.structured.match ops{{["<name>"]}} in %root : ({OP}) -> {OP}'] * 6,
    f'<O> = transform.structured.match ops{{["<name>", "<name>"]}} in <o> : ({OP}) -> {OP}',
    f'<O> = transform.select "<name>" in <o> : ({OP}) -> {OP}',
    f"<O> = transform.get_parent_op <o> {{deduplicate}} : ({OP}) -> {OP}",
    f"<O> = transform.get_producer_of_operand <o>[<n>] : ({OP}) -> {OP}",
    f"<O> = transform.get_consumers_of_result <o>[<n>] : ({OP}) -> {OP}",
    f"<O> = transform.get_defining_op <v> : ({VALUE}) -> {OP}",
    f"<O> = transform.merge_handles <o>, <o> : {OP}",
    f"<O>, <O> = transform.split_handle <o> {{overflow_result = 1}} : ({OP}) -> ({OP}, {OP})",
    f"<O> = transform.replicate num(<o>) <o> : {OP}, {OP}",
    f"<O> = transform.collect_matching @loop in <o> : ({OP}) -> {OP}",
    f"<O> = transform.foreach_match in <c> @loop -> @eat : ({OP}) -> {OP}",
    f'<O> = transform.apply_registered_pass "canonicalize" to <c> : ({OP}) -> {OP}',
    f"<O> = transform.bufferization.buffer_deallocation <c> : ({OP}) -> {OP}",
    f"<V> = transform.get_operand <o>[all] : ({OP}) -> {VALUE}",
    f"<V> = transform.get_result <o>[<n>] : ({OP}) -> {VALUE}",
    f"<P> = transform.num_associations <o> : ({OP}) -> {PARAM}",
    f'transform.annotate <o> "my.mark" = <p> : {OP}, {PARAM}',
    f"transform.match.param.cmpi le <p>, <p> : {PARAM}",
    f"transform.test_consume_operand <c>, <o> : {OP}, {OP}",
    f"transform.test_consume_operand <v> : {VALUE}",
    f'transform.test_emit_remark_and_erase_operand <c>, "gone" : {OP}',
    f"transform.include @eat failures(<mode>) (<c>) : ({OP}) -> ()",
    f"transform.apply_patterns to <o> {{ transform.apply_patterns.canonicalization }} : {OP}",
    f"transform.bufferization.buffer_loop_hoisting <o> : {OP}",
    *(f"transform.apply_{cleanup} to <o> : {OP}" for cleanup in ("cse", "dce", "licm")),
    f'transform.debug.emit_remark_at <v>, "here" : {VALUE}',
    f"<O> = transform.sequence <c> : {OP} -> {OP} failures(<mode>) <body>",
    f"<O> = transform.foreach <c> : {OP} -> {OP} <body>",
    f"<O> = transform.alternatives <c> : {OP} -> {OP} <isolated>, <isolated>",
]


class ScriptWriter:
    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def block(self, scope, length):
        lines = []
        while len(lines) < length:
            step = self.random.choice(STEPS)
            if all(scope[kind] for kind in re.findall("<([ovpc])>", step)) and (
                "%root" in scope["o"] or "%root" not in step
            ):
                defined = []
                lines.append(
                    re.sub(r"<(\w+)>(?<!<i64>)", lambda hole, new=defined: self.fill(hole[1], scope, new, length), step)
                )
                for kind, name in defined:
                    scope[kind].append(name)
                    scope["c"] += [name] * (kind == "o")
        return "\n".join(lines)

    def fill(self, hole, scope, defined, length):
        self.count += 1
        name = f"%h{self.count}"
        if hole in "OVP":
            defined.append((hole.lower(), name))
            return name
        if hole == "c":
            chosen = scope["c"].pop(self.random.randrange(len(scope["c"])))
            if self.random.random() < 0.8:
                scope["o"].remove(chosen)
            return chosen
        if hole in ("body", "isolated"):
            inner = {kind: list(handles) if hole == "body" else [] for kind, handles in scope.items()}
            inner["o"] += [name, name]
            inner["c"] = [name]
            body = self.block(inner, length // 3)
            return f"{{ ^bb0({name}: {OP}):\n{body}\ntransform.yield {self.random.choice(inner['o'])} : {OP} }}"
        options = {"name": NAMES, "n": ["0", "1"], "mode": ["propagate", "suppress", "suppress"]}
        return self.random.choice(options.get(hole) or scope[hole][-4:])

    def script(self):
        body = self.block({"o": ["%root"], "c": [], "v": [], "p": []}, 9)
        main = f"transform.sequence failures(suppress) {{\n^bb0(%root: {OP}):\n{body}\n}}"
        return f"module attributes {{transform.with_named_sequence}} {{{LIBRARY}{main}}}"


@pytest.mark.parametrize("first", range(0, int(os.environ.get("RANDOM_SCRIPTS", "200")), 100))
def test_no_script_crashes(first):
    original, ran = payload_ir.parse(PAYLOAD), 0
    for seed in range(first, first + 100):
        module, script = original.clone(), ScriptWriter(seed).script()
        try:
            apply(module, script)
            ran += 1
        except TransformError as error:
            assert error.__cause__ is None, f"{error}\n{script}"
            assert str(module) == str(original)
    assert ran >= 25
