"""What `EachOp.apply_to` may return, and the errors for the rest."""

import pytest

import payload_ir
from interpreter import Session, TransformError
from transform_ops import EachOp, OpHandle, Refusal, produces, reads


def apply_returning(answer):
    class Probe(EachOp, name="transform.my.probe"):
        target: OpHandle = reads()
        found: OpHandle = produces()

        def apply_to(self, target, context):
            return answer(target)

    session = Session(payload_ir.parse("module {}"), plugins=[Probe])
    return session.apply("my.probe", session.root).ops


@pytest.mark.parametrize(
    ("answer", "count"),
    [
        (lambda op: None, 0),
        (lambda op: [None], 0),
        (lambda op: [op], 1),
        (lambda op: (op,), 1),
        (lambda op: {"found": op}.values(), 1),
        (lambda op: [[op, op]], 2),
    ],
)
def test_an_entry_for_each_result(answer, count):
    assert len(apply_returning(answer)) == count


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda op: op, "returned the op 'builtin.module', but must return None or a list with an entry for each"),
        (lambda op: True, "returned an object of type 'bool', but must return"),
        (lambda op: (op for _ in "x"), "returned an object of type 'generator', but must return"),
        (lambda op: [op, op], r"expected to produce 1 results \(actually produced 2\)"),
        (lambda op: [3], r"(?s)an Operation \* for result #0.*returned an object of type 'int' there"),
    ],
)
def test_anything_else_is_an_error_that_names_the_op(answer, message):
    with pytest.raises(TransformError, match=message) as caught:
        apply_returning(answer)
    assert "transform.my.probe" in caught.value.diagnostics[0].message
    assert caught.value.__cause__ is None


def test_a_refusal_gives_its_reason():
    def refuse(op):
        raise Refusal("it is empty", op.location)

    with pytest.raises(TransformError, match="failed to apply: it is empty"):
        apply_returning(refuse)
