"""The machine prints what compiled code prints."""

import re
from pathlib import Path

import pytest

from payload_ir import execute, load
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_text


def without_addresses(text):
    return re.sub(r"0x[0-9a-f]+", "0x", text)


@needs_mlir_runner
@pytest.mark.parametrize("name", ["program.mlir", "runtime.mlir", "pointers.mlir"])
def test_the_output_is_that_of_mlir_runner(name):
    program = Path(__file__).with_name(name)
    assert without_addresses(execute(load(program), "main").printed) == without_addresses(
        printed_text(program.read_text())
    )
