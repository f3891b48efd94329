"""Each kind of fault is caught, and blamed on the step that brought it in."""

from pathlib import Path

import pytest

import interpreter
import payload_ir
from interpreter.check import blame

PLUGIN = Path(__file__).with_name("faulty_ops.py")

PAYLOAD = """\
func.func @f(%data: memref<?xf32>, %flag: i1, %trips: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %data, %c0 : memref<?xf32>
  %cell = memref.alloc() : memref<f32>  // ALLOC
  memref.store %x, %cell[] : memref<f32>  // STORE
  %kept = memref.load %cell[] : memref<f32>
  memref.dealloc %cell : memref<f32>  // FREE
  scf.parallel (%i) = (%c0) to (%size) step (%c1) {  // LOOP
    %scratch = memref.alloc() : memref<f32>  // SCRATCH
    %old = memref.load %data[%i] : memref<?xf32>  // LOAD
    memref.store %old, %scratch[] : memref<f32>  // STASH
    %back = memref.load %scratch[] : memref<f32>
    %new = arith.addf %back, %x : f32
    memref.store %new, %data[%i] : memref<?xf32>
    memref.dealloc %scratch : memref<f32>
  }
  scf.if %flag {
    vector.print %x : f32  // PRINT
  }
  %result = scf.for %i = %c0 to %trips step %c1 iter_args(%total = %kept) -> f32 {
    %next = arith.mulf %total, %x : f32
    scf.yield %next : f32
  }
  return %result : f32  // RETURN
}
"""


def line_of(text, mark):
    return next(number for number, line in enumerate(text.splitlines(), 1) if line.endswith(f"// {mark}"))


def tamper(how, handle="%f"):
    return f'transform.faulty.tamper "{how}" {handle} : !op'


def script(*steps, sequences=""):
    return "\n".join(
        [
            "!op = !transform.any_op",
            "module attributes {transform.with_named_sequence} {",
            sequences,
            "transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {",
            '%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op',
            *steps,
            "transform.yield } }",
        ]
    )


def check(text, payload=PAYLOAD, **options):
    return interpreter.check_script(payload_ir.parse(payload), text, plugins=[PLUGIN], **options)


def only_finding(text, payload=PAYLOAD):
    (finding,) = check(text, payload).findings
    assert finding.step.location.line == line_of(text, "CULPRIT")
    return finding


@pytest.mark.parametrize(
    ("how", "kind", "message", "marks"),
    [
        ("drop_free", "leak", "of 4 bytes, is never freed", ["ALLOC", "RETURN"]),
        ("free_twice", "double free", "already freed", ["FREE", "ALLOC", "FREE"]),
        ("free_early", "use after free", "writes a buffer that is gone", ["STORE", "ALLOC", "FREE"]),
        ("allocate_on_stack", "invalid free", "frees stack memory", ["FREE", "ALLOC"]),
        ("free_argument", "invalid free", "frees the caller's buffer", ["FREE"]),
        ("run_longer", "out-of-bounds access", "in dimension 0", ["LOAD"]),
        ("drop_store", "uninitialized value", "reaches result #0", ["RETURN", "ALLOC"]),
        ("share_scratch", "race", "iteration [1] writes", ["STASH", "STASH", "LOOP", "SCRATCH"]),
        ("subtract", "different behaviour", "argument #0 at [0] is", ["RETURN"]),
        ("assume_flag", "different behaviour", "line 1 of the output", ["PRINT"]),
        ("assume_a_trip", "different behaviour", "result #0 is", ["RETURN"]),
    ],
)
def test_each_kind_of_fault(how, kind, message, marks):
    finding = only_finding(script(tamper("tag"), tamper("tag"), f"{tamper(how)} // CULPRIT", tamper("tag")))
    assert (finding.function, finding.kind) == ("f", kind)
    assert message in finding.message
    lines = [finding.location.line, *(site.location.line for site in finding.sites)]
    assert lines[: len(marks)] == [line_of(PAYLOAD, mark) for mark in marks]
    assert len(finding.inputs) == 4


def test_the_first_of_two_faulty_steps_is_blamed_for_its_own_fault():
    finding = only_finding(script(f"{tamper('subtract')} // CULPRIT", tamper("tag"), tamper("free_twice")))
    assert finding.kind == "different behaviour"


def test_a_harmless_script_passes_and_the_module_stays_as_it_was():
    module = payload_ir.parse(PAYLOAD)
    text = str(module)
    report = interpreter.check_script(module, script(tamper("tag")), plugins=[PLUGIN])
    assert (report.passed, report.findings, report.functions[0].trials, str(module)) == (True, [], 11, text)
    assert interpreter.CheckReport.model_validate_json(report.model_dump_json()) == report


def alternatives(first, second):
    failure = 'transform.match.operation_name %s ["none"] : !op'
    return (
        f"transform.alternatives %f : !op {{\n^bb0(%s: !op):\n{first}\n{failure}\n}}, {{\n^bb0(%s: !op):\n{second}\n}}"
    )


def test_what_alternatives_rolls_back_is_neither_a_fault_nor_blamed():
    assert check(script(alternatives(tamper("free_twice", "%s"), tamper("tag", "%s")))).passed
    finding = only_finding(script(alternatives(tamper("subtract", "%s"), f"{tamper('subtract', '%s')} // CULPRIT")))
    assert "inside this 'transform.alternatives'" in [note.message[-36:] for note in finding.diagnostic.notes]


def test_a_step_in_an_included_sequence_is_blamed_with_its_caller():
    helper = f"""transform.named_sequence @helper(%g: !op {{transform.readonly}}) {{
        {tamper("free_early", "%g")} // CULPRIT
        transform.yield }}"""
    text = script("transform.include @helper failures(propagate) (%f) : (!op) -> () // CALL", sequences=helper)
    assert line_of(text, "CALL") in [note.location.line for note in only_finding(text).diagnostic.notes]


def test_a_long_script_takes_few_runs(monkeypatch):
    probes = []
    monkeypatch.setattr(blame, "verify", probes.append)
    only_finding(script(*[tamper("tag")] * 170, f"{tamper('subtract')} // CULPRIT", *[tamper("tag")] * 80))
    assert 0 < len(probes) <= 8


def test_an_edit_that_bypasses_the_rewriter_blames_no_innocent_step():
    (finding,) = check(script(tamper("tag"), tamper("subtract_in_secret"), tamper("tag"))).findings
    assert finding.step is None
    assert "bypassed the rewriter" in finding.diagnostic.message


LEAKY = """
func.func @f(%x: f32) -> f32 {
  %cell = memref.alloc() : memref<f32>
  memref.store %x, %cell[] : memref<f32>
  %y = memref.load %cell[] : memref<f32>
  return %y : f32
}
"""
DEALLOCATE = "%freed = transform.bufferization.buffer_deallocation %f : (!op) -> !op"


def test_leaks_count_once_deallocation_has_run():
    assert check(script(tamper("tag")), LEAKY).passed
    (function,) = check(script(DEALLOCATE), LEAKY).functions
    assert (function.status, function.before.frees, function.after.frees) == ("passed", 0, 1)
    assert only_finding(script(DEALLOCATE, f"{tamper('drop_free', '%freed')} // CULPRIT"), LEAKY).kind == "leak"


def test_leaks_do_not_count_in_a_function_that_deallocation_left_out():
    one = '%one = transform.structured.match attributes {sym_name = "f"} in %root : (!op) -> !op'
    assert check(script(one, DEALLOCATE.replace("%f ", "%one ")), LEAKY + LEAKY.replace("@f", "@g")).passed


def test_blame_passes_back_and_forth_through_bufferization():
    payload = """
    func.func @f(%t: tensor<?xf32>, %x: f32) -> (tensor<?xf32>, tensor<?xf32>) {
      %y = arith.addf %x, %x : f32
      %r = linalg.fill ins(%y : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
      return %r, %t : tensor<?xf32>, tensor<?xf32>
    }"""
    bufferize = """%m = transform.apply_registered_pass "one-shot-bufferize"
        with options = {"bufferize-function-boundaries" = true} to %root : (!op) -> !op
        %g = transform.structured.match ops{["func.func"]} in %m : (!op) -> !op"""
    for steps in (
        [f"{tamper('subtract')} // CULPRIT", bufferize, tamper("tag", "%g"), tamper("tag", "%g")],
        [tamper("tag"), tamper("tag"), bufferize, f"{tamper('subtract', '%g')} // CULPRIT"],
    ):
        assert "result #0" in only_finding(script(*steps).replace("readonly", "consumed"), payload).message


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("call @external() : () -> ()", "cannot run 'func.call': @external has no body"),
        ("cf.br ^spin\n^spin: cf.br ^spin\n^never:", "more than 1,000 steps"),
        ("%b = memref.alloc() : memref<1000xf32>", "more than 2,000 bytes"),
        ('%no = arith.constant false\ncf.assert %no, "no"', "the original faults on every input tried"),
    ],
)
def test_what_cannot_run_is_not_checked(body, reason):
    payload = f"func.func private @external()\nfunc.func @f() {{\n{body}\nreturn }}"
    report = check(script(), payload, max_steps=1000, max_memory=2000)
    (function,) = report.functions
    assert (report.passed, report.findings, function.status) == (False, [], "not checked")
    assert reason in function.reason
