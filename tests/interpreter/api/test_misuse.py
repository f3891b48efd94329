"""Mistakes in using the command or the API are named, and cost nothing."""

import io
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import payload_ir
from interpreter import Session, TransformError, apply, check_script, tune

EXAMPLES = Path(__file__).parents[3] / "examples"
SCRATCH, SCRIPT = EXAMPLES / "scratch.mlir", EXAMPLES / "hoist-and-free.mlir"
PASSES = """
from payload_ir.rewriting.passes import define_pass
@define_pass("my-list")
def listed(rewriter, op, *, sizes: list[int]): raise ValueError(sizes)
@define_pass("my-untyped")
def untyped(rewriter, op, *, size: "Missing" = 1): pass
"""


def in_module(body):
    return f"module attributes {{transform.with_named_sequence}} {{ {body} }}"


def test_a_script_from_standard_input_serves_every_part(run, tmp_path, monkeypatch):
    (payload := tmp_path / "two.mlir").write_text("// -----\n".join([SCRATCH.read_text()] * 2))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SCRIPT.read_bytes())))
    status, output, _ = run(payload, "--split-input-file", "--transform", "-")
    assert (status, output.count("memref.dealloc")) == (0, 2)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["-", "--transform", "-"], 2, "standard input can be read only once"),
        ([SCRATCH, "--transfrom", "a.mlir"], 2, "did you mean '--transform'?"),
        ([SCRATCH, "--transfrom=a.mlir"], 2, "unknown pass or option 'transfrom'"),
        ([SCRATCH, "--plugin", "loop"], 2, "it is not a Python file"),
        ([SCRATCH, "--plugin", "broken.py"], 2, "broken.py, line 2)"),
        ([SCRATCH, "--transform-library", "x" * 300], 1, "cannot read"),
        ([SCRATCH, "--plugin", "passes.py", "--my-list"], 2, "needs the option 'sizes'"),
        ([SCRATCH, "--plugin", "passes.py", "--my-list=sizes=1,20"], 1, "a plugin raised ValueError: [1, 20]"),
        ([SCRATCH, "--plugin", "passes.py", "--my-untyped=size=2"], 2, "name 'Missing' is not defined"),
    ],
)
def test_command_line_mistakes(run, tmp_path, monkeypatch, words, status, message):
    monkeypatch.chdir(tmp_path)
    Path("loop").symlink_to("loop")
    Path("broken.py").write_text("\ndef f(:")
    Path("passes.py").write_text(PASSES)
    actual, output, errors = run(*words)
    assert (actual, output) == (status, "")
    assert message in errors


def test_output_goes_through_a_link_and_over_the_input(run, tmp_path):
    (payload := tmp_path / f"{'x' * 245}.mlir").write_text(SCRATCH.read_text())
    (link := tmp_path / "link").symlink_to(payload)
    assert run(payload, "--transform", SCRIPT, "-o", link) == (0, "", "")
    assert link.is_symlink()
    assert "memref.dealloc" in payload.read_text()


def test_only_expected_lets_other_diagnostics_pass(run, tmp_path):
    (payload := tmp_path / "in.mlir").write_text("nonsense")
    assert run(payload, "--verify-diagnostics=only-expected")[0] == 0
    assert run(payload, "--verify-diagnostics=all")[0] == 1


def test_printing_into_a_closed_pipe_ends_quietly():
    script = 'transform.sequence failures(propagate) { ^bb0(%r: !transform.any_op): transform.print {name = ""} }'
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed:
        command = [sys.executable, "-u", "-m", "interpreter"]
        ended = subprocess.run(command, input=script, text=True, stdout=closed, stderr=subprocess.PIPE, check=False)
    assert (ended.returncode, ended.stderr) == (1, "")


def test_a_broken_installed_plugin_is_named(tmp_path):
    (metadata := tmp_path / "broken-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[transform_opt.plugins]\nbroken = no_such_module\n")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    command = [sys.executable, "-m", "interpreter", "--my-pass"]
    ended = subprocess.run(command, env=environment, text=True, input="", capture_output=True, check=False)
    assert "error: cannot load the installed plugin 'broken': ModuleNotFoundError" in ended.stderr


def test_libraries_may_share_only_private_names():
    def library(visibility, message):
        remark = f'transform.debug.emit_remark_at %h, "{message}" : !transform.any_op'
        signature = "@shared(%h: !transform.any_op {transform.readonly})"
        return in_module(f"transform.named_sequence {visibility} {signature} {{ {remark}\n transform.yield }}")

    def remarks(*libraries):
        found = apply(payload_ir.parse(""), in_module(""), entry_point="@shared", libraries=libraries)
        return [remark.message for remark in found]

    assert remarks(library("private", "first"), library("", "second")) == ["second"]
    with pytest.raises(TransformError, match="doubly defined symbol @shared"):
        remarks(library("", "first"), library("", "second"))


@pytest.mark.parametrize(
    ("op", "fields", "message"),
    [
        ("structured.match", {"ops": "scf.for"}, "must be array of string attribute, but got 'scf.for'"),
        ("structured.match", {"ops": [1]}, "must be array of string attribute"),
        ("structured.match", {"interface": "Foo"}, "must be one of LinalgOp"),
        ("structured.match", {"target": "root"}, "must be a handle of this script"),
        ("get_parent_op", {"nth_parent": 1.5}, "integer attribute"),
        ("foreach", {"body": 3}, "must be a function or a list of pattern names"),
        ("foreach", {"body": lambda _: 3}, "'handles' of 'transform.yield' must be a handle"),
        ("replicate", {"pattern": None}, "must be a handle of this script"),
    ],
)
def test_a_field_of_the_wrong_type(op, fields, message):
    session = Session(payload_ir.load(SCRATCH))
    before = session.script
    with pytest.raises(TransformError, match=re.escape(message)) as caught:
        session.apply(op, session.root, **fields)
    assert caught.value.diagnostics[0].location.file == __file__
    assert session.script == before


def test_plain_data_stands_for_attributes():
    session = Session(payload_ir.load(SCRATCH))
    assert [str(entry) for entry in session.apply("param.constant", value=3).payload] == ["3 : i64"]
    session.apply("apply_registered_pass", session.root, pass_name="canonicalize", options={"top-down": False})
    assert 'with options = {"top-down" = false}' in session.script


def test_tile_sizes_imply_the_loops():
    type = "memref<8x8xf32>"
    function = f"func.func @f(%a: {type}) {{ linalg.copy ins(%a : {type}) outs(%a : {type})\n return }}"
    session = Session(payload_ir.parse(function))
    copy = session.apply("structured.match", session.root, ops=["linalg.copy"])
    tiled, loop = session.apply("structured.tile_using_for", copy, static_sizes=[0, 4])
    assert tiled.ops[0].parent is loop.ops[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda module: apply("payload.mlir", SCRIPT), "the payload must be a module"),
        (lambda module: apply(module, 3), "a script must be text, a path or a module"),
        (lambda module: apply(module, SCRIPT, libraries="a.mlir"), "libraries must be a list"),
        (lambda module: apply(module, SCRIPT, plugins="a.py"), "plugins must be a list"),
        (lambda module: Session(module, listeners=[print]), "a listener must be an instance of"),
        (lambda module: payload_ir.parse(SCRATCH), "load reads a file"),
    ],
)
def test_an_argument_of_the_wrong_type(call, message):
    with pytest.raises(TypeError, match=message):
        call(payload_ir.load(SCRATCH))


def test_replication_is_bounded():
    session = Session(payload_ir.load(SCRATCH))
    many = session.apply("merge_handles", *[session.root] * 3000)
    with pytest.raises(TransformError, match="would have 9000000 entries"):
        session.apply("replicate", many, many)


@pytest.mark.parametrize("entry", [apply, check_script, partial(tune, function="f")])
def test_each_entry_point_names_a_misplaced_path(entry):
    with pytest.raises(TypeError, match="the payload must be a module"):
        entry(SCRATCH, SCRIPT)
    with pytest.raises(TypeError, match="libraries must be a list"):
        entry(payload_ir.load(SCRATCH), SCRIPT, libraries=SCRIPT)
