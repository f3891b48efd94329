"""What `--debug-patterns` has to show: each canonicalization has a name, and says why it does not apply."""

from pathlib import Path

import pytest

import payload_ir
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import canonicalize

CASES = sorted(Path(__file__).parent.glob("*.mlir"))


def attempts_on(text):
    attempts, rewriter = [], Rewriter()
    rewriter.log_attempt = attempts.append
    canonicalize(rewriter, payload_ir.parse(text, allow_unregistered=True))
    return attempts


def test_every_pattern_has_a_name_and_gives_its_reasons():
    modules = [text for case in CASES for text in case.read_text(encoding="utf-8").split("// -----")]
    attempts = [attempt for text in modules for attempt in attempts_on(text)]
    names = {attempt.pattern for attempt in attempts}
    assert len(names) > 150
    assert {name for name in names if not name.isidentifier() or name in ("partial", "pattern")} == set()
    assert {attempt.pattern for attempt in attempts if not attempt.applied and not attempt.reason} == set()


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("%x", "the input is not the same kind of cast from the result type"),
        ("%cast", "the type in between is narrower"),
    ],
)
def test_the_reason_is_that_of_the_condition_that_failed(source, reason):
    attempts = attempts_on(f"""
        func.func @f(%i: index, %x: i32) -> index {{
          %cast = arith.index_cast %i : index to i32
          %back = arith.index_cast {source} : i32 to index
          return %back : index
        }}""")
    assert [each.reason for each in attempts if each.pattern == "drop_index_round_trip"][-1] == reason
