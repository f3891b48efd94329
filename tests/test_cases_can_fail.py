"""Each line of a .mlir case that looks like an assertion is one."""

import re
from pathlib import Path

TESTS = Path(__file__).parent
DIRECTIVE = re.compile(r"//\s*([A-Z][A-Z0-9_-]*?)(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?:")


def gaps(text):
    commands = re.findall(r"//\s*RUN:(.*)", re.sub(r"\\\n\s*//\s*RUN:", "", text))
    if not commands:
        yield "add a RUN line"
    read = {prefix for command in commands if "FileCheck" in command for prefix in prefixes(command)}
    written = set(DIRECTIVE.findall(text)) - {"RUN"}
    yield from (f"add {prefix} lines, which a RUN line asks for" for prefix in sorted(read - written))
    yield from (f"add a RUN line that reads the {prefix} lines" for prefix in sorted(written - read))
    if re.search(r"//\s*expected-", text) and not any("--verify-diagnostics" in command for command in commands):
        yield "add --verify-diagnostics, which reads the expected diagnostics"
    for command in commands:
        if "--check" in command.split() and not re.search("--verify-diagnostics|2>&1", command):
            yield "add --verify-diagnostics to --check, which only warns of a function that it cannot run"


def prefixes(command):
    return ",".join(re.findall(r"-check-prefix(?:es)?[= ](\S+)", command) or ["CHECK"]).split(",")


def test_no_case_has_a_gap():
    cases = [path for path in sorted(TESTS.rglob("*.mlir")) if not path.is_relative_to(TESTS / "released")]
    found = [f"{path}: {gap}" for path in cases for gap in gaps(path.read_text(encoding="utf-8"))]
    assert cases
    assert not found, "\n".join(found)


def test_gaps_are_found():
    assert list(gaps("module {}")) == ["add a RUN line"]
    text = "// RUN: transform-opt %s --check | FileCheck %s --check-prefix=A\n// B-NEXT: x\n// expected-error {{x}}"
    assert len(list(gaps(text))) == 4
