import pytest

from payload_ir import parse
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.schema.symbols import Symbols, resolve_once

TEXT = """
func.func private @a()
func.func @b() { return }
module @inner {
  func.func @a() { return }
  func.func private @c()
}
func.func @d() { return }
"""


@pytest.mark.parametrize("path", ["a", "b", "c", "d", "inner", "missing", "inner a", "inner b"])
def test_the_outward_search_agrees_with_the_index(path):
    root, *nested = path.split()
    reference = SymbolRefAttr(root, tuple(nested))
    for user in parse(TEXT).walk():
        assert resolve_once(user, reference) is Symbols().resolve(user, reference)
