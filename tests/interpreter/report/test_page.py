"""The report in Chromium. All tests share one tab."""

import shutil
from pathlib import Path

import pytest

from interpreter.report.page import render_page
from interpreter.report.trace import Trace

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")

EXAMPLES = Path(__file__).parents[3] / "examples"
SCRATCH, SCRIPT, STALE = (EXAMPLES / f"{name}.mlir" for name in ("scratch", "hoist-and-free", "stale-handle"))
PLUGIN = Path(__file__).with_name("faulty_pass.py")

# Only the last but one of these misses its copy.
COPYING = "".join(
    f"""func.func @f{number}(%a: memref<4xf32>, %b: memref<4xf32>) {{
      memref.copy %a, {"%b" if number == 2 else "%a"} : memref<4xf32> to memref<4xf32>
      return
    }}\n"""
    for number in range(4)
)
FUNCTIONS = '%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op\n'
DROP_COPIES = f"""{FUNCTIONS}
  transform.foreach %f : !op {{
  ^bb0(%one: !op):
    %done = transform.apply_registered_pass "drop-copy" to %one : (!op) -> !op
  }}"""

UNUSED_SUM = """func.func @f(%t: tensor<8xf32>) {
  %sum = linalg.add ins(%t, %t : tensor<8xf32>, tensor<8xf32>) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  return
}"""
# The first region replaces the sum by a loop, and is undone. The second erases it.
SECOND_THOUGHTS = f"""{FUNCTIONS}
  transform.alternatives %f : !op {{
  ^bb0(%g: !op):
    %sum = transform.structured.match ops{{["linalg.add"]}} in %g : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %sum tile_sizes [4] : (!op) -> (!op, !op)
    transform.sequence %g : !op failures(propagate) {{
    ^bb0(%h: !op):
      transform.annotate %h "tried" : !op
      transform.match.operation_name %h ["scf.for"] : !op
    }}
  }}, {{
  ^bb0(%g: !op):
    transform.apply_dce to %g : !op
  }}"""


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM).new_page()


@pytest.fixture
def report(tab, command, tmp_path):
    """Opens the report of a command. The page must raise nothing and ask for no other file."""
    problems, requests = [], []
    listeners = {"pageerror": lambda error: problems.append(error), "request": lambda sent: requests.append(sent.url)}
    path = tmp_path / "report.html"

    def report(*words, trace=None, width=1280):
        if trace:
            path.write_text(render_page(trace), encoding="utf-8")
        else:
            command(*words, "--report", path)
        tab.set_viewport_size({"width": width, "height": 720})
        tab.goto("about:blank")
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (problems, {url.partition("#")[0] for url in requests}) == ([], {path.as_uri()})


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def chosen(page):
    return page.text_content("#summary strong")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def pick_step(page, label):
    page.click(f"[id='step-{label}']")


def test_a_step_shows_its_changes_and_the_buffers_before_and_after(report):
    page = report(SCRATCH, "--transform", SCRIPT, "--check")
    assert texts(page, "#verdicts .badge") == ["succeeded", "check passed"]
    name, status, _, frees, *_ = texts(page, "#summary td")
    assert (name, status, frees) == ("@square_rows", "passed", "0 → 1")
    page.click("#step-2")
    assert texts(page, ".line .fate") == ["moved", "moved"]
    (inside, outside), loops = ([part.bounding_box()["x"] for part in page.locator(s).all()] for s in (".bar", ".band"))
    assert inside > loops[0] and outside < loops[1]
    page.click("#step-3")
    assert texts(page, ".line.added .source") == ["memref.dealloc %scratch : memref<64xf32>"]
    assert texts(page, ".life > .toned") == ["never freed", "freed"]


def test_a_memory_plan_is_drawn_as_offset_against_time(report):
    page = report(EXAMPLES / "planning.mlir", "--plan-memory")
    assert "@softplus: 2,048 bytes on the heap" in page.text_content(".plan figcaption")
    pick_step(page, 1)
    assert (texts(page, ".box"), texts(page, ".box.at-peak")) == (["%powers", "%sums", "%logs"], ["%powers", "%sums"])
    powers, sums, logs = (box.bounding_box() for box in page.locator(".box").all())
    assert sums["y"] < powers["y"] == logs["y"]
    assert powers["x"] < sums["x"] < logs["x"] == pytest.approx(powers["x"] + powers["width"], abs=1)
    page.click(".box:has-text('%logs')")
    assert "%logs = memref.alloc()" in page.text_content(".line[aria-selected=true]")


def test_a_stale_handle_shows_its_ops_and_leads_to_its_consumer(report):
    page = report(SCRATCH, "--transform", STALE)
    assert chosen(page) == "4 apply_licm"
    assert "consumed %functions, which pointed to the func.func that holds its scf.for" in page.text_content("#detail")
    assert texts(page, ".held .source") == ["scf.for %i = %c0 to %rows step %c1 {", "}"]
    page.click("#detail .card .link")
    assert chosen(page) == "3 buffer_deallocation"
    page.click(".entry:has-text('%root')")
    assert texts(page, ".held .source") == ["module {", "}"]


def test_a_copy_leads_back_to_its_reason_and_its_source(report):
    page = report(EXAMPLES / "relax.mlir")
    page.click(".entry:has-text('memref.copy')")
    assert "one_shot_bufferize" in texts(page, ".stage")[0]
    assert "in the input, at relax.mlir" in texts(page, ".stage")[-1]
    assert "copied" in page.text_content("#detail .card")


@pytest.mark.parametrize(
    ("passes", "step"),
    [
        (["--cse", "--drop-copy", "--cse"], "2 --drop-copy"),
        (["--pass-pipeline=builtin.module(cse,drop-copy,cse)"], "3 drop-copy"),
    ],
)
def test_a_finding_of_the_check_leads_to_its_pass(report, passes, step):
    page = report(SCRATCH, "--plugin", PLUGIN, *passes, "--check")
    assert texts(page, "#verdicts .badge") == ["failed", "check failed"]
    page.click("#summary .card.error .link")
    assert (chosen(page), texts(page, ".line .fate")) == (step, ["erased"])


def test_keyboard(report):
    page = report(SCRATCH, "--transform", SCRIPT)
    seen = []
    for key in "s", "ArrowDown", "End", "k", "Home", "n", "n", "p":
        page.keyboard.press(key)
        seen.append(chosen(page).split()[0])
    assert seen == ["Whole", "1", "3", "2", "Whole", "2", "3", "2"]
    for key in "h", "Enter":
        page.keyboard.press(key)
    assert texts(page, ".held .source")[0].startswith("func.func @square_rows")
    for key in "Escape", "d", "ArrowDown":
        page.keyboard.press(key)
    assert (texts(page, ".held"), page.text_content("#detail h2 code")) == ([], "memref.alloc")
    assert "moved by step 2" in page.text_content("#detail")


def test_what_was_rolled_back_is_no_change_of_the_step_around_it(report, files):
    script = """%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
      transform.alternatives %f : !op {
      ^bb0(%g: !op):
        transform.bufferization.buffer_loop_hoisting %g : !op
        transform.match.operation_name %g ["scf.for"] : !op
      }, { ^bb0(%g: !op): }"""
    page = report(*files(SCRATCH.read_text(), script))
    page.click("#step-3")
    assert (texts(page, "#summary .badge"), texts(page, "#legend .badge")) == (
        ["rolled back"],
        ["all undone", "1 moved"],
    )
    press(page, "ArrowLeft", "ArrowLeft", "ArrowLeft")
    assert (chosen(page), page.text_content("#legend")) == ("2 alternatives", "unchanged")
    page.keyboard.press("ArrowLeft")
    assert page.locator(".step").count() == 3


def test_the_users_text_stays_text(report, files):
    text = "</script><!--<script>window.ran = 1</script><img src=x> $trace ${style}"
    payload = f'func.func @"{text}"() attributes {{note = "{text}"}} {{ %m = memref.alloc() : memref<f32>\n return }}'
    script = f"""%f = transform.structured.match ops{{["func.func"]}} in %root : (!op) -> !op
      transform.debug.emit_remark_at %f, "{text}" : !op"""
    page = report(*files(payload, script))
    page.click("#step-2")
    page.click("#line-1")
    for selector in "#code", "#summary .card", "#detail", "#chart", "#steps":
        assert text in page.text_content(selector)
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_a_large_change_is_folded(report, files):
    body = "".join(f"%{number} = arith.constant {number} : i32\n" for number in range(700))
    page = report(*files(f"func.func @f() {{\n{body}return\n}}"), "--canonicalize")
    assert (page.text_content("#legend"), page.locator(".line").count()) == ("700 erased", 300)
    page.click(".fold")
    assert page.locator(".line").count() == 600


def test_parts_and_themes(report, files):
    page = report(*files("func.func private @fine()\n// -----\nnonsense"), "--split-input-file")
    assert "nonsense" in page.text_content("#summary .card")
    page.select_option("#runs", "0")
    assert "@fine" in page.text_content("#code")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.click("#theme")
    assert (light, page.evaluate(background)) == ("rgb(255, 255, 255)", "rgb(20, 23, 28)")


# What the page says is so


def test_a_finding_leads_to_the_iteration_that_broke_the_payload(report, files):
    page = report(*files(COPYING, DROP_COPIES), "--plugin", PLUGIN, "--check")
    assert texts(page, "#summary td:nth-child(-n+2)")[:4] == ["@f2", "failed", "@f0", "passed"]
    page.click("#summary .card.error .link")
    assert (chosen(page), texts(page, "#summary .badge")) == ("5 apply_registered_pass", ["blamed"])
    assert texts(page, ".line.removed .source")[0].startswith("memref.copy %a, %b")
    assert "changes what @f2 does" in page.text_content("#summary .card.error")
    assert texts(page, ".step.blamed .name") == ["2 foreach", "2.3 iteration 3", "5 apply_registered_pass"]
    assert page.text_content("[id='step-2.3'] .text") == "blamed: %one ← func.func (@f2)"


def test_an_undone_replacement_counts_only_while_it_held(report, files):
    page = report(*files(UNUSED_SUM, SECOND_THOUGHTS))
    passing = ["Gave way, until that was undone, to"]
    for step, fate, heirs in (8, "erased", []), (2, "erased", []), (0, "erased", []), (4, "replaced", passing):
        pick_step(page, step)
        page.click(".line.removed:has-text('%sum = linalg.add')")
        assert page.text_content(".line[aria-selected] .fate") == fate
        assert [title for title in texts(page, "#detail h3") if title.startswith("Gave way")] == heirs
    assert texts(page, "#detail p") == [
        "replaced by step 4, tile_using_for undone",
        "restored by step 2, alternatives",
        "erased by step 8, apply_dce",
    ]


def test_an_undone_diff_says_so_and_leads_to_the_step_that_failed(report, files):
    page = report(*files(UNUSED_SUM, SECOND_THOUGHTS))
    for step, outcome in (4, "rolled back"), (5, "silenced"), ("2.1", "rolled back"):
        pick_step(page, step)
        assert (texts(page, "#summary .badge"), texts(page, "#legend .badge")[0]) == ([outcome], "all undone")
        page.click("#summary .card.rolled-back .link")
        assert chosen(page) == "7 match.operation_name"


def test_a_silenced_step_whose_changes_stay_is_not_called_undone(report, files):
    script = f"""{FUNCTIONS}
      transform.sequence %f : !op failures(suppress) {{
      ^bb0(%g: !op):
        transform.foreach %g : !op {{
        ^bb0(%h: !op):
          transform.annotate %h "tried" : !op
          transform.match.operation_name %h ["scf.for"] : !op
        }}
      }}"""
    page = report(*files(UNUSED_SUM, script))
    pick_step(page, 3)
    assert (texts(page, "#summary .badge"), texts(page, "#legend .badge")) == (["silenced"], ["1 changed"])


@pytest.mark.parametrize(
    ("script", "flags", "verdict"),
    [
        ("nonsense", [], "failed"),
        (FUNCTIONS, ["--lint"], "succeeded"),
        (FUNCTIONS, ["--transform-library=no"], "failed"),
    ],
    ids=["broken script", "lint", "missing library"],
)
def test_a_payload_that_was_read_is_shown(report, files, script, flags, verdict):
    page = report(*files(UNUSED_SUM, script), *flags)
    assert (texts(page, "#verdicts .badge"), page.text_content("#legend")) == ([verdict], "unchanged")
    assert "linalg.add" in page.text_content("#code")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.mlir"], "cannot read 'missing.mlir'"),
        ([SCRATCH, "-o", "missing/out.mlir"], "cannot write 'missing/out.mlir'"),
        ([SCRATCH, "--trace", "missing/trace.json"], "cannot write 'missing/trace.json'"),
        ([SCRATCH, "--plugin", "missing.py"], "missing.py"),
    ],
    ids=["input", "output", "trace", "plugin"],
)
def test_a_command_that_fails_leaves_no_page_that_says_it_succeeded(report, command, tmp_path, words, message):
    command(SCRATCH, "--report", tmp_path / "report.html")
    page = report(*words)
    assert texts(page, "#verdicts .badge") == ["failed"]
    assert message in page.text_content("#summary .card.error")


def test_a_trace_of_the_first_release_is_drawn(report):
    stored = Path(__file__).with_name("nested-trace-version-1.json").read_text(encoding="utf-8")
    page = report(trace=Trace.model_validate_json(stored))
    assert texts(page, "#verdicts .badge") == ["failed", "check failed"]
    assert texts(page, "#summary .card.error .link") == []  # it does not say which iteration is to blame
    pick_step(page, 3)
    assert page.text_content("#summary .card") == "These changes were undone, because a later step failed."
    assert texts(page, "#legend .badge")[0] == "all undone"
    press(page, "End")
    assert texts(page, ".line .fate") == ["erased"]


# Finding one's way


def test_back_and_reload_return_to_the_step_and_the_handle(report):
    page = report(SCRATCH, "--transform", SCRIPT)
    pick_step(page, 1)
    page.click(".entry:has-text('%root')")
    pick_step(page, 3)
    for move, step in (page.reload, "3"), (page.go_back, "1"), (page.go_forward, "3"):
        move()
        assert (chosen(page).split()[0], texts(page, ".entry[aria-pressed=true] code")) == (step, ["%root"])
    page.go_back()
    page.go_back()
    assert chosen(page) == "Whole run"


def test_iterations_and_regions_have_rows(report, files):
    page = report(*files(UNUSED_SUM, SECOND_THOUGHTS))
    assert texts(page, ".step[aria-level='2'] .name") == ["2.1 region 1", "2.2 region 2"]
    pick_step(page, "2.2")
    assert (texts(page, "#legend .badge"), texts(page, ".entry:has(.argument) code")) == (["1 erased"], ["%g"])


def test_the_handle_stays_picked_across_iterations_and_calls(report, files):
    script = f"""{FUNCTIONS}
      transform.foreach %f : !op {{
      ^bb0(%one: !op):
        transform.include @mark failures(propagate) (%one) : (!op) -> ()
      }}
      transform.annotate %f "done" : !op
      transform.yield
    }}
    transform.named_sequence @mark(%it: !op {{transform.readonly}}) {{
      transform.annotate %it "seen" : !op"""
    page = report(*files(COPYING, script))
    pick_step(page, 4)
    page.click(".entry:has-text('%it')")
    seen = []
    for step in 3, 6, "2.3", 11, 1:
        pick_step(page, step)
        seen.append((page.text_content("#detail h2"), texts(page, ".held .source")[0].partition("(")[0]))
    assert seen == [
        ("%itout of scope", "func.func @f0"),
        ("%itvalid", "func.func @f1"),
        ("%itout of scope", "func.func @f2"),
        ("%itout of scope", "func.func @f3"),
        ("%itnot yet defined", "func.func @f0"),
    ]


def test_a_copy_that_unrolling_cloned_keeps_its_reason(report, files):
    payload = (EXAMPLES / "relax.mlir").read_text().partition("!op =")[0]
    script = """%loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
      transform.loop.unroll %loop {factor = 2} : !op"""
    page = report(
        *files(payload, script), "--one-shot-bufferize=bufferize-function-boundaries", "--transform-interpreter"
    )
    copies = page.locator(".entry:has-text('memref.copy')").all()
    assert len(copies) >= 3
    for copy in copies:
        copy.click()
        assert "copied" in page.text_content("#detail .card")
        assert "from step 1" in copy.text_content()


def test_arrow_keys_move_among_the_handles(report):
    page = report(SCRATCH, "--transform", STALE)
    names = texts(page, ".entry code")
    for keys, position in (["h", "Home", "ArrowDown"], 1), (["End"], -1), (["ArrowUp"], -2):
        press(page, *keys, "Enter")
        assert page.text_content("#detail h2 code") == names[position]


# Room and colour


@pytest.mark.parametrize("width", [800, 960, 1400])
def test_the_answer_is_in_view_and_the_tracks_have_room(report, files, width):
    payload = SCRATCH.read_text().replace("square_rows", "a_long_name" * 12)
    page = report(files(payload)[0], "--transform", SCRIPT, width=width)
    pick_step(page, 2)
    for question in ".entry:has-text('%root')", ".line.added", ".bar":
        page.click(question)
        for answer in "#detail h2", "#summary strong", ".line.held, .line[aria-selected]":
            box = page.locator(answer).first.bounding_box()
            assert 0 <= box["y"] <= 720 - box["height"] and 0 <= box["x"] <= width - box["width"]
    assert page.evaluate("[scrollY, document.body.scrollHeight, document.body.scrollWidth]") == [0, 720, width]
    assert min(track.bounding_box()["width"] for track in page.locator(".track").all()) > 170


LEAST_CONTRAST = """(elements) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminanceWith = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const linear = (level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) => {
    if (element.parentElement) behind(element.parentElement);
    return luminanceWith(getComputedStyle(element).backgroundColor);
  };
  const ratios = elements.map((element) => behind(element) / luminanceWith(getComputedStyle(element).color));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def test_text_has_the_contrast_that_wcag_asks_for(report):
    page = report(EXAMPLES / "relax.mlir")
    pick_step(page, 1)
    assert page.locator(".line.removed .differs").count() > 0
    for _ in "light", "dark":
        assert page.eval_on_selector_all(".line span, .step span, .badge, .link", LEAST_CONTRAST) >= 4.5
        page.click("#theme")
