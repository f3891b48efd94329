"""The docs' examples run, and their links lead somewhere."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    lines = re.sub(r"--tune-trials \d+", "--tune-trials 2", text).splitlines()  # a whole search takes too long
    return [line for line in lines if line.removeprefix("! ").startswith("transform-opt examples/")]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder with the examples, where an example may write files."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples(page, checkout):
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": page.stem})


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands(page, checkout):
    for command in commands(page):
        done = subprocess.run(command.removeprefix("! "), shell=True, capture_output=True, text=True, check=False)
        assert done.returncode == command.startswith("! "), f"{command}\n{done.stderr}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_generated_files_are_current():
    generated = runpy.run_path(str(ROOT / "docs/generate.py"))["generated_files"]()
    outdated = []
    for path, text in generated.items():
        read = json.loads if path.suffix == ".json" else str  # versions of pydantic spell numbers differently
        if read(path.read_text(encoding="utf-8")) != read(text):
            outdated.append(path.name)
    assert outdated == [], "run python docs/generate.py"


def test_the_glossary_names_what_exists():
    rows = re.findall(
        r"^\|.*\| (.*) \| `(.*)` \|$", (ROOT / "docs/glossary.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert rows
    for names, where in rows:
        path = ROOT / where if (ROOT / where).exists() else ROOT / "payload_ir" / where
        files = path.rglob("*.py") if path.is_dir() else [path]
        words = set(re.findall(r"\w+", "".join(file.read_text(encoding="utf-8") for file in files)))
        assert {name.rpartition(".")[2] for name in re.findall(r"`([\w.]+)`", names)} <= words, where
