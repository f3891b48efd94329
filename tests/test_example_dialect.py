"""The example dialect uses public names alone, and each of its models does its job."""

import ast
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import payload_ir
from interpreter import Session, TransformError, apply, check_script
from payload_ir.execution import assert_same_behaviour

FOLDER = Path(__file__).parents[1] / "examples/plugins"
PLUGINS = [FOLDER / "image.py"]
SCRIPT = FOLDER / "image-script.mlir"

WHOLLY_PUBLIC = ("payload_ir.dialects", "payload_ir.schema.constraints", "payload_ir.schema.kinds")


def is_public(module, name):
    if module in WHOLLY_PUBLIC:
        return not name.startswith("_")
    if module == "payload_ir" and name in ("building", "models"):
        return True
    is_documented = f"| `{module}` |" in (FOLDER.parents[1] / "docs/extending.md").read_text(encoding="utf-8")
    return is_documented and name in import_module(module).__all__


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.py")), ids=lambda file: file.name)
def test_plugins_use_public_names_alone(file):
    used = []
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        match node:
            case ast.Import(names):
                used += [(alias.name, "") for alias in names]
            case ast.ImportFrom(module, names):
                used += [(module, alias.name) for alias in names]
            case ast.Attribute(ast.Name("building" | "models" as module), name):
                used.append((f"payload_ir.{module}", name))
            case ast.Attribute(_, name):
                assert not name.startswith("_")
    ours = [
        (module, name) for module, name in used if module.startswith(("payload_ir", "transform_ops", "interpreter"))
    ]
    assert ours
    assert [pair for pair in ours if not is_public(*pair)] == []


def payload():
    return payload_ir.load(FOLDER / "image-payload.mlir", plugins=PLUGINS)


def flip(axes="0", type="tensor<5x7xf32>", init_type=None):
    init_type = init_type or type
    text = f"""func.func @f(%a: {type}, %b: {init_type}) -> {init_type} {{
      %0 = image.flip along <{axes}> %a, %b : {type}, {init_type}
      %1 = linalg.negf ins(%0 : {init_type}) outs(%b : {init_type}) -> {init_type}
      return %1 : {init_type}
    }}"""
    return payload_ir.parse(text, plugins=PLUGINS)


def test_it_prints_what_it_reads():
    text = str(payload())
    assert "image.flip along <1>" in text
    assert str(payload_ir.parse(text, plugins=PLUGINS)) == text


def test_it_runs_alike_before_and_after_the_script():
    before, after, image = payload(), payload(), np.arange(30, dtype=np.float32).reshape(3, 10)
    apply(after, SCRIPT, plugins=PLUGINS)
    assert [len([op for op in after.walk() if op.name == name]) for name in ("scf.for", "scf.parallel")] == [2, 1]
    assert "image." not in str(after)
    assert "tensor" not in str(after)
    for module in (before, after):
        assert (payload_ir.execute(module, "mirror", image).results[0] == image[:, ::-1]).all()
        assert [payload_ir.execute(module, "brighten", 0.25, gain).results[0] for gain in (-1, 2, 8)] == [0, 0.5, 1]


def test_the_check_passes_the_script():
    assert check_script(payload(), SCRIPT, plugins=PLUGINS).passed


def test_the_check_catches_a_wrong_tiling(tmp_path):
    wrong = tmp_path / "wrong.py"
    wrong.write_text(PLUGINS[0].read_text(encoding="utf-8").replace("mirrored(builder, op, tile)", "tile"))
    module = payload_ir.load(FOLDER / "image-payload.mlir", plugins=[wrong])
    assert [function.status for function in check_script(module, SCRIPT, plugins=[wrong]).functions] == [
        "failed",
        "passed",
    ]


@pytest.mark.parametrize("type", ["tensor<5x7xf32>", "tensor<?x?xf32>"])
@pytest.mark.parametrize("axes", ["0", "0, 1"])
def test_it_fuses_into_the_tiles_of_its_consumer(axes, type):
    session = Session(flip(axes, type), plugins=PLUGINS)
    consumer = session.apply("structured.match", session.root, ops=["linalg.negf"])
    session.apply("structured.fuse", consumer, static_tile_sizes=[2, 3], results=3)
    assert "scf.for" in [op.parent.name for op in session.module.walk() if op.name == "image.flip"]
    assert_same_behaviour(flip(axes, type), session.module)


def test_a_clamped_shade_is_not_clamped_again():
    text = """func.func @f(%s: !image.shade<f16>) -> !image.shade<f16> {
      %0 = image.level %s : !image.shade<f16> -> f16
      %1 = image.clamp %0 : f16
      return %1 : !image.shade<f16>
    }"""
    session = Session(payload_ir.parse(text, plugins=PLUGINS), plugins=PLUGINS)
    session.apply("apply_registered_pass", session.root, pass_name="canonicalize")
    assert "return %arg0" in str(session.module)


def test_the_conversion_says_why_it_fails():
    session = Session(flip(), plugins=PLUGINS)
    with pytest.raises(TransformError, match="it is on tensors; bufferize it first"):
        session.apply("apply_registered_pass", session.root, pass_name="convert-image-to-standard")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"axes": "2"}, "each below the rank, which is 2"),
        ({"axes": ""}, "needs one or more axes"),
        ({"init_type": "tensor<7x5xf32>"}, "of one shape and element type"),
    ],
)
def test_a_bad_flip_is_an_error(options, message):
    with pytest.raises(payload_ir.DiagnosticError, match=message):
        flip(**options)
