"""The report in a browser."""

import shutil
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")

EXAMPLES = Path(__file__).parents[3] / "examples"
SCRATCH, SCRIPT, STALE = (EXAMPLES / f"{name}.mlir" for name in ("scratch", "hoist-and-free", "stale-handle"))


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

    def report(*words):
        command(*words, "--report", path)
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (problems, requests) == ([], [path.as_uri()])


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def chosen(page):
    return page.text_content("#summary strong")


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


def test_a_finding_of_the_check_leads_to_its_step(report, tmp_path):
    (plugin := tmp_path / "faulty.py").write_text(
        "from payload_ir.rewriting.passes import define_pass\n"
        "@define_pass('drop-copy')\n"
        "def drop(rewriter, root): rewriter.erase(next(op for op in root.walk() if op.name == 'memref.copy'))\n"
    )
    page = report(SCRATCH, "--plugin", plugin, "--cse", "--drop-copy", "--check")
    assert texts(page, "#verdicts .badge") == ["failed", "check failed"]
    page.click("#summary .card.error .link")
    assert (chosen(page), texts(page, ".line .fate")) == ("2 --drop-copy", ["erased"])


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
    assert (texts(page, "#summary .badge"), texts(page, "#legend .badge")) == (["rolled back"], ["1 moved"])
    page.keyboard.press("ArrowLeft")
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
