"""The report in Firefox. Playwright can't drive a stock one, so an added script does the clicking."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    "browser.dom.window.dump.enabled": True,
    # A new profile would call home.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
VISIT = """<script type="module">
const all = (selector) => [...document.querySelectorAll(selector)];
all(".entry")[0].click();
const reason = all("#detail .card")[0].textContent;
const titles = all(".step").map((row) => (row.click(), all("#summary strong")[0].textContent));
const tracks = all(".track").map((track) => track.offsetWidth);
const background = getComputedStyle(document.body).backgroundColor;
dump(`seen ${JSON.stringify({reason, titles, tracks, background, address: location.hash})}\\n`);
</script>"""


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")
def test_the_page_works_in_firefox(command, tmp_path):
    page = tmp_path / "report.html"
    command(Path(__file__).parents[3] / "examples/relax.mlir", "--report", page)
    page.write_text(page.read_text(encoding="utf-8").replace("</body>", f"{VISIT}</body>"), encoding="utf-8")
    (tmp_path / "user.js").write_text("".join(f"user_pref({json.dumps(each)[1:-1]});" for each in PREFERENCES.items()))
    words = [FIREFOX, "--headless", "--offline", "--profile", tmp_path, "--screenshot", tmp_path / "page.png"]
    done = subprocess.run(
        [*words, page.as_uri()], env={"HOME": str(tmp_path)}, capture_output=True, text=True, timeout=120, check=True
    )
    (seen,) = (json.loads(line[5:]) for line in done.stdout.splitlines() if line.startswith("seen "))
    assert "copied" in seen["reason"]
    assert (seen["titles"][1], seen["address"]) == ("1 one_shot_bufferize", "#step=7")
    assert (seen["background"], min(seen["tracks"]) > 170) == ("rgb(255, 255, 255)", True)
