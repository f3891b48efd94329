"""The interpreter's indexed invalidation against the rules, written out naively."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import payload_ir
from interpreter import Session, TransformError
from payload_ir import Operation

PAYLOAD = """
func.func @first(%n: index, %x: f32, %m: memref<4xf32>) {
  scf.for %i = %n to %n step %n {
    %y = arith.addf %x, %x : f32
    scf.for %j = %i to %n step %n {
      memref.store %y, %m[%j] : memref<4xf32>
    }
    memref.store %x, %m[%i] : memref<4xf32>
  }
  return
}
func.func @second(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}
"""
NAMES = ["func.func", "scf.for", "arith.addf", "memref.store", "scf.if"]
PICK = st.integers(0, 1000)


def owner(entity):
    return entity if isinstance(entity, Operation) else entity.producer or entity.block.parent


def dies_with(entity, consumed):
    if isinstance(consumed, Operation):
        return consumed.contains(owner(entity))
    ops = [consumed.producer] if consumed.producer else consumed.block.ops
    return entity is consumed or any(dies_with(entity, op) for op in ops)


class Handles(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.session = Session(payload_ir.parse(PAYLOAD))
        self.model = {self.session.root: [self.session.module]}
        """Each handle's payload, or None once it is invalid."""
        self.of_values = set()
        self.saved = None

    def pick(self, number, *, ops_only=True):
        handles = [handle for handle in self.model if not (ops_only and handle in self.of_values)]
        return handles[number % len(handles)]

    def derive(self, op, handles, compute, **fields):
        if any(self.model[handle] is None for handle in handles):
            with pytest.raises(TransformError, match="invalidated by a previously executed"):
                self.session.apply(op, *handles, **fields)
            return None
        expected = compute(*(self.model[handle] for handle in handles))
        result = self.session.apply(op, *handles, **fields)
        self.model[result] = expected
        return result

    @rule(number=PICK, name=st.sampled_from(NAMES))
    def match(self, number, name):
        handle = self.pick(number)
        if self.model[handle] is None or len(self.model[handle]) == 1:
            self.derive(
                "structured.match",
                [handle],
                lambda ops: [op for op in ops[0].walk_post_order() if op.name == name],
                ops=[name],
            )

    @rule(left=PICK, right=PICK)
    def merge(self, left, right):
        self.derive("merge_handles", [self.pick(left), self.pick(right)], lambda a, b: a + b)

    @rule(number=PICK, name=st.sampled_from(NAMES))
    def select(self, number, name):
        self.derive("select", [self.pick(number)], lambda ops: [op for op in ops if op.name == name], op_name=name)

    @rule(number=PICK, part=st.sampled_from(["operand", "result"]))
    def values(self, number, part):
        def compute(ops):
            return [value for op in ops for value in getattr(op, f"{part}s")]

        self.of_values.add(self.derive(f"get_{part}", [self.pick(number)], compute, listed=[], is_all=True))

    def consume_in_model(self, handle):
        consumed = self.model[handle]
        for other, payload in self.model.items():
            if other is handle or any(dies_with(entity, each) for entity in payload or () for each in consumed):
                self.model[other] = None

    @rule(number=PICK)
    def consume(self, number):
        handle = self.pick(number, ops_only=False)
        payload = self.model[handle]
        if payload is None or len(set(payload)) < len(payload):
            with pytest.raises(TransformError, match="invalidated by" if payload is None else "more than once"):
                self.session.apply("test_consume_operand", handle)
        elif handle is not self.session.root:
            self.session.apply("test_consume_operand", handle)
            self.consume_in_model(handle)

    @rule(number=PICK)
    def erase_dead_code(self, number):
        """Erasing shrinks handles and invalidates none."""
        handle = self.pick(number)
        if self.model[handle] is not None:
            self.session.apply("apply_patterns", handle, body=["canonicalization"])
            for other, payload in self.model.items():
                if payload is not None:
                    self.model[other] = [entity for entity in payload if not owner(entity).erased]

    @rule()
    def checkpoint(self):
        self.saved = self.session.checkpoint(), dict(self.model), str(self.session.module)

    @precondition(lambda self: self.saved)
    @rule()
    def roll_back(self):
        checkpoint, model, text = self.saved
        self.session.rollback(checkpoint)
        assert not any(handle.is_valid for handle in self.model.keys() - model.keys())
        assert str(self.session.module) == text
        self.model = dict(model)

    @invariant()
    def agrees(self):
        assert {handle: handle.payload if handle.is_valid else None for handle in self.model} == self.model


TestHandles = Handles.TestCase
TestHandles.settings = settings(max_examples=60, stateful_step_count=25, derandomize=True, deadline=None, database=None)
