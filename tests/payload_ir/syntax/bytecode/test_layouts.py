"""Bytecode does not name properties, so an op's attributes must be those that MLIR's generated reader expects."""

import re
from pathlib import Path

import pytest

from payload_ir.catalog import REGISTRY
from payload_ir.syntax.bytecode.properties import Form, layout_of

HEADERS = Path("/usr/lib/llvm-22/include/mlir")
NAMED_CLASS = re.compile(r'^class (\w+) : public ::mlir::Op<|getOperationName\(\) \{\s*return [\w:]+\("(.*?)"', re.M)


def classes_in(header):
    """The C++ class of each op name."""
    classes, latest = {}, None
    for cpp_class, name in NAMED_CLASS.findall(header):
        latest = cpp_class or latest
        if name:
            classes[name] = latest
    return classes


def layout_in(source, cpp_class):
    reader = source.partition(f"LogicalResult {cpp_class}::readProperties")[2].partition("\n}\n\n")[0]
    reader = re.sub(r"if \(reader.getBytecodeVersion\(\) < .*?\n  \}\n", "", reader, flags=re.S)
    attributes = re.findall(r"read(Optional)?Attribute\(prop\.(\w+)\)", reader)
    plain = re.findall(r"propStorage = prop\.(\w+)", reader)
    return [key + ("?" if is_optional else "") for is_optional, key in attributes] + plain


@pytest.mark.skipif(not HEADERS.is_dir(), reason="libmlir-22-dev is not installed")
def test_properties_are_in_the_order_of_mlir():
    names, ours, theirs = set(REGISTRY.names("op")), {}, {}
    for header in HEADERS.rglob("*.h.inc"):
        classes = classes_in(header.read_text())
        source = Path(str(header).replace(".h.inc", ".cpp.inc")).read_text() if names & classes.keys() else ""
        for name in names & classes.keys():
            ours[name] = [key + "?" * (form is Form.OPTIONAL) for key, form in layout_of(REGISTRY.find("op", name))]
            theirs[name] = layout_in(source, classes[name])
    assert len(ours) > 700
    assert ours == theirs, "list each difference in _EXCEPTIONS of payload_ir/syntax/bytecode/properties.py"
