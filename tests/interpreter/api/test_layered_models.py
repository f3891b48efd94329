"""A plugin's model of a built-in op counts only where the plugin was given."""

import importlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import payload_ir
from interpreter import Session, apply, check_script
from interpreter.cli import main
from payload_ir import Value, models
from payload_ir.dialects import arith
from payload_ir.schema import Pure, operand, result_of
from payload_ir.schema.constraints import INDEX

PAYLOAD = """
func.func @f(%a: f32, %b: f32) -> f32 {
  %0 = arith.mulf %a, %b : f32
  return %0 : f32
}"""

SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.yield
  }
}"""

PLUGIN = """
from payload_ir.dialects import arith
from payload_ir.models import PATTERNS

@PATTERNS.of(arith.MulF)
def add_instead(op, rewriter):
    rewriter.replace(op, arith.AddF(lhs=op.lhs, rhs=op.rhs))
    return True
"""


@pytest.fixture(params=["file", "folder", "module", "package", "importing module", "function"])
def plugin(request, tmp_path, monkeypatch):
    package = tmp_path / f"adding_{request.param.replace(' ', '_')}_{tmp_path.name}"
    package.mkdir()
    (package / "__init__.py").write_text("from . import patterns")
    (package / "patterns.py").write_text(PLUGIN)
    (package / "selection.py").write_text("from .patterns import add_instead")
    monkeypatch.syspath_prepend(tmp_path)
    return {
        "file": lambda: package / "patterns.py",
        "folder": lambda: package,
        "module": lambda: importlib.import_module(f"{package.name}.patterns"),
        "package": lambda: importlib.import_module(package.name),
        "importing module": lambda: importlib.import_module(f"{package.name}.selection"),
        "function": lambda: importlib.import_module(f"{package.name}.patterns").add_instead,
    }[request.param]()


def is_rewritten(session):
    functions = session.apply("structured.match", session.root, ops=["func.func"])
    session.apply("apply_registered_pass", functions, pass_name="canonicalize")
    return "arith.addf" in str(session.module)


def test_interleaved_sessions_keep_their_own_models(plugin):
    given = [[], [plugin], [], [plugin], []]
    sessions = [Session(payload_ir.parse(PAYLOAD), plugins=plugins) for plugins in given]
    assert [is_rewritten(session) for session in sessions] == [False, True, False, True, False]


def test_apply_and_check_script_keep_their_own_models(plugin):
    for plugins in ([plugin], []):
        module = payload_ir.parse(PAYLOAD, plugins=[plugin])
        assert check_script(module, SCRIPT, plugins=plugins, trials=2).passed == (not plugins)
        apply(module, SCRIPT, plugins=plugins)
        assert ("arith.addf" in str(module)) == bool(plugins)


def test_threads_keep_their_own_models():
    both_inside = Barrier(2, timeout=60)

    @models.PATTERNS.of(arith.MulF, benefit=3)
    def meet(op, rewriter):
        both_inside.wait()
        rewriter.replace(op, arith.SubF(lhs=op.lhs, rhs=op.rhs))
        return True

    @models.PATTERNS.of(arith.SubF)
    def add_instead(op, rewriter):
        rewriter.replace(op, arith.AddF(lhs=op.lhs, rhs=op.rhs))
        return True

    sessions = [Session(payload_ir.parse(PAYLOAD), plugins=plugins) for plugins in ([meet, add_instead], [meet])]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(is_rewritten, sessions)) == [True, False]


def test_commands_keep_their_own_models(tmp_path, capsys, monkeypatch):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "in.mlir").write_text(PAYLOAD)
    for flags in (["--plugin", str(tmp_path / "plugin.py")], []):
        monkeypatch.setattr(sys, "argv", ["transform-opt", str(tmp_path / "in.mlir"), "--canonicalize", *flags])
        assert main() == 0
        assert ("arith.addf" in capsys.readouterr().out) == bool(flags)


def test_execute_takes_plugins():
    module, given = payload_ir.parse(PAYLOAD), ([], [run_as_first], [])
    results = [payload_ir.execute(module, "f", 2.0, 3.0, plugins=plugins).results for plugins in given]
    assert [float(result) for (result,) in results] == [6, 2, 6]


@models.SEMANTICS.of(arith.MulF)
def run_as_first(op, frame):
    return frame[op.lhs]


@models.EVALUATORS.of(arith.MulF)
def evaluate_as_first(op):
    return lambda lhs, rhs: lhs


@pytest.mark.parametrize("model", [run_as_first, evaluate_as_first])
def test_array_operations_do_not_pass_over_a_model(model):
    module = payload_ir.parse("""
    func.func @f(%a: tensor<64xf32>) -> tensor<64xf32> {
      %0 = linalg.mul ins(%a, %a : tensor<64xf32>, tensor<64xf32>) outs(%a : tensor<64xf32>) -> tensor<64xf32>
      return %0 : tensor<64xf32>
    }""")
    for plugins, expected in (([model], 3), ([], 9)):
        assert list(payload_ir.execute(module, "f", [3.0] * 64, plugins=plugins).results[0]) == [expected] * 64


class Twice(Pure, name="my.twice", syntax="$input attr-dict"):
    input: Value = operand(INDEX)
    result: Value = result_of(INDEX)


@models.SEMANTICS.of(Twice)
def run_twice(op, frame):
    return 2 * frame.index(op.input)


def test_a_model_of_an_own_op_goes_wherever_the_op_does():
    text = "func.func @f(%a: index) -> index { %0 = my.twice %a  return %0 : index }"
    assert list(payload_ir.execute(payload_ir.parse(text, plugins=[Twice]), "f", 21).results) == [42]


@pytest.mark.parametrize("name", [name for name in models.__all__ if name.isupper()])
def test_every_table_is_layered(name):
    table, op = getattr(models, name), payload_ir.parse(PAYLOAD).walk(arith.MulF)[0]

    @table.of(arith.MulF)
    def model(*_): ...

    assert model not in table.all(op)
    with payload_ir.plugins.registry_with([model]).activated():
        assert table.get(op) is model


def test_a_plugin_that_folds_imports_no_numpy():
    names = "FOLDS, PATTERNS, TILINGS, BUFFERIZATIONS"
    code = f"import sys, payload_ir.building; from payload_ir.models import {names}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
