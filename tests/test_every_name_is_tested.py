"""Each op and pass of the registry is named by a test: in IR, on a RUN line, or in a string of Python code."""

import ast
import re
from functools import cache
from pathlib import Path

import payload_ir
from interpreter.core.passes import InterpreterPasses
from payload_ir.catalog import REGISTRY

TESTS = Path(__file__).parent
EVERYTHING = InterpreterPasses(REGISTRY, payload_ir.load).registry


def code_of_mlir(text):
    """Of the comments only RUN lines are kept, since `CHECK-NOT: some.op` tests nothing about that op."""
    return re.sub(r"//(?!\s*RUN:).*", "", text)


def strings_of_python(text):
    """Without docstrings."""
    nodes = list(ast.walk(ast.parse(text)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return "\n".join(code_of_mlir(each) for each in constants if isinstance(each, str))


@cache
def words_of_tests():
    words = set()
    for pattern, code_of in {"*.mlir": code_of_mlir, "*.py": strings_of_python}.items():
        for path in TESTS.rglob(pattern):
            if not path.is_relative_to(TESTS / "released") and path != Path(__file__):
                words.update(re.findall(r"(?<![\w.%@#!^])\w[\w.-]*", code_of(path.read_text(encoding="utf-8"))))
    return words


def is_named(name):
    """`Session.apply` takes an op without `transform.`, but a bare word such as `cast` could mean anything."""
    short = name.removeprefix("transform.")
    return name in words_of_tests() or ("." in short and short in words_of_tests() and not EVERYTHING.find("op", short))


def test_every_op_is_named():
    missing = [name for name in EVERYTHING.names("op") if not is_named(name)]
    assert not missing, "under tests/, add a .mlir case that uses each op and checks the outcome:\n" + "\n".join(
        missing
    )


def test_every_pass_is_named():
    missing = [f"--{name}" for name in EVERYTHING.names("pass") if not is_named(name)]
    assert not missing, "under tests/, add a .mlir case with each flag on its RUN line:\n" + "\n".join(missing)


def test_comments_name_nothing():
    python = '"""a.doc"""\n# a.comment\ntext = f"a.op {x} // a.remark"'
    assert strings_of_python(python).split() == ["a.op"]
    assert code_of_mlir("// RUN: --a-pass\n// CHECK: a.check\na.op // a.remark").split()[2:] == ["--a-pass", "a.op"]
