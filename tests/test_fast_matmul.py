"""The steps of docs/fast-matmul.md compute the product, and are what the page says they are."""

import re
import runpy

import numpy as np
import pytest

import interpreter
import payload_ir
from payload_ir.dialects import scf
from tests.test_docs import ROOT, blocks

PAGE, FOLDER = ROOT / "docs/fast-matmul.md", ROOT / "examples/fast-matmul"
STEPS = re.findall(r"^step (\w+) --benchmark", PAGE.read_text(encoding="utf-8"), re.MULTILINE)


def test_the_page_quotes_the_examples():
    lines = {line.strip() for path in FOLDER.glob("*.mlir") for line in path.read_text().splitlines()}
    assert {line.strip() for block in blocks(PAGE, "mlir") for line in block.splitlines()} <= lines
    assert len(STEPS) == 4


@pytest.mark.parametrize("step", STEPS)
def test_step(step):
    module = payload_ir.parse((FOLDER / "matmul.mlir").read_text().replace("512", "128"))
    interpreter.apply(module, FOLDER / "steps.mlir", entry_point=step)
    carried = {str(result.type) for loop in module.walk(scf.For) for result in loop.results}
    assert ("vector<4x64xf32>" in carried) == (step != "reorder")
    a, b, c = np.random.default_rng(0).random((3, 128, 128), np.float32)
    np.testing.assert_allclose(payload_ir.jit(module, "matmul")(a, b, c), c + a @ b, rtol=1e-5)


def test_against_numpy(capsys):
    runpy.run_path(str(FOLDER / "against_numpy.py"))
    assert re.fullmatch(r"compiled .*s ± .*\nnumpy .*s ± .*\n", capsys.readouterr().out)
