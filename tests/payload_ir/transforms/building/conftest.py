import pytest

import payload_ir
from payload_ir.dialects import func
from payload_ir.rewriting.rewriter import Rewriter


@pytest.fixture
def place():
    (function,) = payload_ir.parse("func.func @f(%a: index, %b: index) { return }").walk(func.Func)
    block = function.regions[0].entry
    return Rewriter().before(block.terminator), *block.arguments
