import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import payload_ir
from interpreter import ScriptBuilder, Session, TransformError, apply
from tests.support.markers import needs_mlir_opt
from transform_ops import OpHandle, TransformOp, reads

ROOT = Path(__file__).parents[3]
SCRATCH, SCRIPT = ROOT / "examples/scratch.mlir", ROOT / "examples/hoist-and-free.mlir"


class Crash(TransformOp, name="transform.my.crash", syntax="$target attr-dict `:` type($target)"):
    target: OpHandle = reads()

    def apply(self, context):
        context.rewriter.erase(context[self.target][0])
        raise KeyError("oops")


@pytest.fixture
def module():
    return payload_ir.load(SCRATCH)


@pytest.mark.parametrize("form", [Path, str, Path.read_text, payload_ir.load])
def test_a_script_is_a_path_a_text_or_a_module(module, form):
    apply(module, form(SCRIPT))
    assert str(module).count("memref.dealloc") == 1


def test_payload_ir_alone_reads_scripts():
    code = f"import payload_ir; print(payload_ir.load({str(SCRIPT)!r}))"
    assert "named_sequence" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("script", "message"),
    [("missing.mlir", "cannot read the script"), ("module { oops }", "is unknown"), ("module {}", "could not find")],
)
def test_an_unusable_script_is_a_transform_error(module, script, message):
    with pytest.raises(TransformError, match=message):
        apply(module, script)


def test_an_exception_in_user_code_is_definite_and_rolled_back(module):
    script, before = ScriptBuilder(plugins=[Crash]), str(module)
    copies = script.add("structured.match", script.root, ops=["memref.copy"])
    script.add("sequence", copies, failures="suppress", body=lambda each: script.add("my.crash", each))
    with pytest.raises(TransformError, match="raised KeyError: 'oops'") as caught:
        apply(module, script.module)
    assert isinstance(caught.value.__cause__, KeyError)
    assert caught.value.diagnostics[0].location.file == __file__
    assert str(module) == before


def test_plugins_do_not_leak_between_sessions(module):
    Session(module, plugins=[Crash])
    other = Session(module)
    with pytest.raises(TransformError, match="no transform op is named"):
        other.apply("my.crash", other.root)
    with pytest.raises(TransformError, match="another session"):
        other.apply("verify", Session(module).root)


def test_a_session_script_repeats_the_steps_that_stand(module):
    session = Session(module.clone())
    functions = session.apply("structured.match", session.root, ops=["func.func"])
    with pytest.raises(TransformError):
        session.apply("split_handle", functions, results=2)
    session.apply("foreach", functions, body=lambda one: session.apply("annotate", one, key="seen"))
    apply(module, session.script)
    assert "{seen}" in str(module)
    assert str(module) == str(session.module)


def test_a_checkpoint_expires_with_the_steps_before_it(module):
    session = Session(module)
    early = session.checkpoint()
    session.apply("annotate", session.root, key="my.mark")
    late = session.checkpoint()
    session.rollback(early)
    session.rollback(early)
    with pytest.raises(ValueError, match="rolled back"):
        session.rollback(late)


def test_a_misspelt_field_is_named(module):
    session = Session(module)
    with pytest.raises(TransformError, match="did you mean 'op_name'"):
        session.apply("select", session.root, op_nam="scf.for")


def test_a_long_module_and_an_error_pickle():
    chain = "".join(f"%v{i + 1} = arith.addi %v{i}, %v{i} : i32\n" for i in range(3000))
    module = payload_ir.parse(
        f'func.func @f(%v0: i32) {{\n{chain} "x.y"()[^next] <{{a = 1}}> : () -> ()\n^next: return }}',
        allow_unregistered=True,
    )
    assert str(pickle.loads(pickle.dumps(module))) == str(module)
    error = pickle.loads(pickle.dumps(TransformError("lost", module.location).note("here")))
    assert (type(error), error.diagnostics[0].notes[0].message) == (TransformError, "here")


@needs_mlir_opt
def test_mlir_opt_runs_a_built_script(module):
    script = ScriptBuilder()
    loops = script.add("structured.match", script.root, ops=["scf.for"])
    parents = script.add("foreach", loops, body=lambda loop: script.add("get_parent_op", loop))
    script.add("annotate", parents, script.add("num_associations", loops), key="loops")
    text = f"{SCRATCH.read_text()}{script}"
    done = subprocess.run(["mlir-opt-22", "--transform-interpreter"], input=text, capture_output=True, text=True)
    assert "attributes {loops = 1 : i64}" in done.stdout, done.stderr
