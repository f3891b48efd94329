"""The machine prints what compiled code prints."""

from pathlib import Path

from payload_ir import execute, load
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_text


@needs_mlir_runner
def test_the_output_is_that_of_mlir_runner():
    program = Path(__file__).with_name("program.mlir")
    assert execute(load(program), "main").printed == printed_text(program.read_text())
