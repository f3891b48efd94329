import io
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from interpreter import Session
from interpreter.cli.watching import Watch
from interpreter.progress import Progress
from interpreter.report.payload import PayloadHistory
from interpreter.report.places import Places
from interpreter.report.trace import Trace
from payload_ir import load, parse
from payload_ir.rewriting import Rewriter

ROOT = Path(__file__).parents[3]
SCRATCH, SCRIPT, STALE = (ROOT / f"examples/{name}.mlir" for name in ("scratch", "hoist-and-free", "stale-handle"))
FUNCTIONS = '%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op\n'
REFUSE = 'transform.match.operation_name %root ["scf.for"] : !op\n'


def text_at(run, moment):
    return "\n".join(line.text for line in run.lines if line.holds_at(moment))


def outcomes(run):
    return [(step.name.removeprefix("transform."), step.parent, step.outcome) for step in run.steps]


@pytest.mark.parametrize("name", ["trace-version-1.json", "nested-trace-version-1.json"])
def test_a_stored_trace_of_version_1_still_opens(name):
    stored = Path(__file__).with_name(name).read_text(encoding="utf-8")
    assert Trace.model_validate_json(stored).model_dump(mode="json", exclude_unset=True) == json.loads(stored)


def test_the_first_and_last_moments_are_the_input_and_the_output(command, record):
    run = record(SCRATCH, "--transform", SCRIPT)
    assert str(parse(text_at(run, 0))) == str(load(SCRATCH))
    assert f"{parse(text_at(run, run.last_moment))}\n" == command(SCRATCH, "--transform", SCRIPT)[1]


def test_a_free_knows_its_step_and_its_buffer(record):
    run = record(SCRATCH, "--transform", SCRIPT)
    (release,), (buffer,) = run.releases, run.buffers
    assert (buffer.name, release.kind, run.ops[release.op].name) == ("%scratch", "free", "memref.dealloc")
    assert (run.ops[release.op].created_by, run.ops[buffer.op].created_by) == (2, None)


def test_frees_and_returns_are_traced_through_branches_and_calls(record, files):
    run = record(*files("""
      func.func @make() -> memref<f32> {
        %made = memref.alloc() : memref<f32>
        return %made : memref<f32>
      }
      func.func @use(%flag: i1) {
        %stack = memref.alloca() : memref<f32>
        %own = memref.alloc() : memref<f32>
        %given = call @make() : () -> memref<f32>
        %either = arith.select %flag, %own, %given : memref<f32>
        memref.dealloc %either : memref<f32>
        return
      }"""))  # fmt: skip
    ends = {(run.buffers[release.buffer].name, release.kind) for release in run.releases}
    assert ends == {("%made", "return"), ("%own", "free"), ("%given", "free")}
    assert [buffer.name for buffer in run.buffers if buffer.storage == "stack"] == ["%stack"]


def test_a_free_follows_its_buffer_when_only_the_way_to_it_is_edited():
    module, rewriter = parse("""func.func @f(%flag: i1) {
      %a = memref.alloc() : memref<f32>
      %b = memref.alloc() : memref<f32>
      %r = scf.execute_region -> memref<f32> { scf.yield %a : memref<f32> }
      memref.dealloc %r : memref<f32>
      return
    }"""), Rewriter()  # fmt: skip
    history = PayloadHistory(module, Places(), lambda: None)
    rewriter.attach(history)
    ops = {op.name: op for op in module.walk()}
    rewriter.set_operand(ops["scf.yield"], 0, ops["memref.alloc"].results[0])
    history.advance(1)
    assert [(each.buffer, each.since, each.until) for each in history.buffers.releases] == [(0, 0, 1), (1, 1, None)]


def test_a_stale_handle_names_its_consumer(record):
    run = record(SCRATCH, "--transform", STALE)
    loops = run.handles[run.steps[-1].operands[0].handle]
    (stale,) = loops.stale
    assert (run.failed, loops.name, loops.step, stale.step) == (True, "%loops", 1, 2)
    assert [run.ops[target.op].name for target in (stale.consumed, stale.lost)] == ["func.func", "scf.for"]


def test_outcomes(record, files):
    script = f"""{FUNCTIONS}
      transform.alternatives %f : !op {{
      ^bb0(%g: !op):
        transform.annotate %g "first" : !op
        transform.match.operation_name %g ["scf.for"] : !op
      }}, {{
      ^bb0(%g: !op):
        transform.annotate %g "second" : !op
      }}
      transform.sequence %root : !op failures(suppress) {{ ^bb0(%m: !op): {REFUSE} }}
      transform.sequence %root : !op failures(propagate) {{ ^bb0(%m: !op): {REFUSE} }}"""
    run = record(*files(SCRATCH.read_text(), script))
    assert outcomes(run)[1:] == [
        ("alternatives", None, "applied"),
        ("annotate", 1, "rolled back"),
        ("match.operation_name", 1, "silenced"),
        ("annotate", 1, "applied"),
        ("sequence", None, "applied"),
        ("match.operation_name", 5, "silenced"),
        ("sequence", None, "failed"),
        ("match.operation_name", 7, "failed"),
    ]
    assert "first" in text_at(run, run.steps[2].end)
    assert "first" not in text_at(run, run.last_moment)


def test_a_handle_follows_a_replacement(record, files):
    payload = """func.func @f() -> (i32, i32) {
      %a = arith.constant 1 : i32
      %b = arith.constant 1 : i32
      return %a, %b : i32, i32
    }"""
    script = """%c = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
      transform.apply_cse to %root : !op"""
    run = record(*files(payload, script))
    kept, dropped = (target.op for target in run.handles[1].targets)
    assert [(change.position, change.target.op) for change in run.handles[1].retargetings] == [(1, kept)]
    assert run.ops[kept].replaces == [dropped]


def test_a_copy_is_explained_once_and_in_print_only_on_request(command, record, tmp_path):
    example = ROOT / "examples/relax.mlir"
    assert command(example, "--report", tmp_path / "r.html")[2] == ""
    assert "remark: copied" in command(example, "--explain-copies", "--report", tmp_path / "r.html")[2]
    for run in record(example), record(example, "--explain-copies"):
        (remark,) = run.steps[0].remarks
        assert [run.ops[op].name for op in remark.about] == ["memref.alloc", "memref.copy"]
        assert run.ops[run.ops[remark.about[1]].made_for].name == "tensor.insert"


def test_a_chosen_region_is_named_as_the_knob_flag_has_it(record, files):
    choice = 'transform.tune.alternatives<"pack"> { transform.yield }, { transform.yield }'
    run = record(*files("module {}", choice), "--knob", "pack=1")
    assert [step.blocks for step in run.steps] == [["pack=1"]]


def test_passes_are_steps(record):
    pipeline = "--pass-pipeline=builtin.module(func.func(cse),transform-interpreter)"
    run = record(SCRATCH, "--transform", STALE, "--canonicalize", pipeline)
    assert outcomes(run)[:5] == [
        ("--canonicalize", None, "applied"),
        ("--pass-pipeline", None, "failed"),
        ("cse", 1, "applied"),
        ("transform-interpreter", 1, "failed"),
        ("structured.match", 3, "applied"),
    ]


def test_the_check_is_part_of_the_trace(record):
    (function,) = record(SCRATCH, "--transform", SCRIPT, "--check").check.functions
    assert (function.status, function.before.frees, function.after.frees) == ("passed", 0, 1)


def test_each_part_of_a_split_input_is_a_run(command, files, tmp_path):
    arguments = files("func.func private @a()\n// -----\nnonsense\n")
    assert command(*arguments, "--split-input-file", "--cse", "--trace", tmp_path / "t.json")[0] == 1
    good, bad = Trace.model_validate_json((tmp_path / "t.json").read_text()).runs
    assert (good.failed, len(good.steps), bad.failed, bad.lines) == (False, 1, True, [])
    assert list(bad.excerpts.values()) == [{3: "nonsense"}]


def test_recording_changes_no_output(command, tmp_path):
    for script in SCRIPT, STALE:
        plain = command(SCRATCH, "--transform", script)
        assert command(SCRATCH, "--transform", script, "--report", tmp_path / "r.html") == plain
    assert os.listdir(tmp_path) == ["r.html"]


@pytest.mark.parametrize(
    "words",
    [
        ["--report", "in.mlir"],
        ["--trace", "in.ir"],
        ["--trace", "-"],
        ["--trace", "a", "--report", "./a"],
        ["--report="],
    ],
)
def test_a_report_never_takes_the_place_of_another_file(command, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.ir").write_text("// precious")
    assert command("in.ir", *words)[0] == 2
    assert (os.listdir(), Path("in.ir").read_text()) == (["in.ir"], "// precious")


def test_an_unwritable_report_does_not_cost_the_output(command, tmp_path):
    status, output, errors = command(SCRATCH, "--report", tmp_path / "missing/r.html")
    assert (status, "@square_rows" in output, "cannot write" in errors) == (1, True, True)


def test_print_steps(command, monkeypatch):
    monkeypatch.setattr("interpreter.cli.reporting.uses_colour", lambda stream: True)
    lines = command(SCRATCH, "--transform", SCRIPT, "--print-steps")[2].splitlines()
    assert [line for line in lines if line.startswith(("\x1b[31m", "\x1b[32m"))] == [
        "\x1b[32m+    %scratch = memref.alloc() : memref<64xf32>\x1b[0m",
        "\x1b[31m-      %scratch = memref.alloc() : memref<64xf32>\x1b[0m",
        "\x1b[32m+    memref.dealloc %scratch : memref<64xf32>\x1b[0m",
    ]


def test_timing_adds_up_the_runs_of_a_step(command, files):
    script = """%c = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
      transform.foreach %c : !op { ^bb0(%one: !op): transform.annotate %one "seen" : !op }"""
    rows = [line.split() for line in command(*files(SCRATCH.read_text(), script), "--timing")[2].splitlines()]
    runs = {row[4]: row[3] for row in rows[1:-1]}
    assert (runs["transform.annotate"], runs["transform.foreach"], runs["printing"]) == ("2", "1", "1")


def test_progress_moves_during_one_long_step(monkeypatch):
    drawn = threading.Event()

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def flush(self):
            drawn.set()

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr("interpreter.cli.watching.Progress", lambda: Progress(delay=0))
    with Watch().transforming("canonicalize"):
        drawn.wait(60)
    assert terminal.getvalue().endswith(" s, --canonicalize\x1b[K\r\x1b[K")


def test_a_plain_run_loads_no_recorder():
    program = "import sys; from interpreter.cli import main; main(); print(*sys.modules)"
    words = [sys.executable, "-c", program, SCRATCH, "--transform", SCRIPT]
    modules = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    assert "interpreter.core.engine" in modules
    assert not {"interpreter.report", "pydantic"} & set(modules)


def test_notebook_display():
    module = parse('func.func @f() attributes {note = "<b>&"} { return }')
    session = Session(module)
    functions = session.apply("structured.match", session.root, ops=["func.func"])
    session.apply("bufferization.buffer_deallocation", functions)
    for page in module._repr_html_(), session._repr_html_():
        assert '"&lt;b&gt;&amp;"' in page
    assert "stale: transform.bufferization.buffer_deallocation consumed %0" in page
    assert ">func.func</td>" in page


@pytest.mark.parametrize("flags", [[], ["--explain-memory"]])
def test_a_step_has_its_memory_plan_and_one_reason_for_each_buffer_left_out(record, files, flags):
    payload = """func.func @f() -> memref<i8> {
      %temporary = memref.alloc() : memref<4xi8>
      %result = memref.alloc() : memref<i8>
      return %result : memref<i8>
    }"""
    step = record(*files(payload, f"{FUNCTIONS}transform.bufferization.plan_memory %f : !op"), *flags).steps[-1]
    ((range,),) = (arena.ranges for arena in step.arenas)
    assert (range.type, range.offset, range.size, range.alive) == ("memref<4xi8>", 0, 4, [(0, 1)])
    assert sum("it is returned" in remark.diagnostic.message for remark in step.remarks) == 1
