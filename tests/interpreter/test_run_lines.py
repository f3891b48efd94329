"""The pytest plugin passes only what it has checked."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from xml.etree.ElementTree import parse, tostring

import pytest

from interpreter.testing import lit_script
from interpreter.testing.running import LineFailed, run_lines

BODY = "\nfunc.func private @here()\n// GOOD: @here\n// BAD: @absent\n"
GOOD, BAD = "FileCheck %s --check-prefix=GOOD", "FileCheck %s --check-prefix=BAD"
OPT = "transform-opt %s"

# Each holds with GOOD in the place of CHECKER, and must fail with BAD.
CHECKED = {
    "define": f"DEFINE: %{{opt}} = {OPT}\nRUN: %{{opt}} | CHECKER",
    "redefine": f"DEFINE: %{{check}} = false\nREDEFINE: %{{check}} = CHECKER\nRUN: {OPT} | %{{check}}",
    "continued": f"RUN: {OPT} \\\nRUN: | CHECKER",
    "tight_pipe": f"RUN: {OPT}|CHECKER",
    "temporary": f"RUN: {OPT} -o %t\nRUN: CHECKER < %t",
    "and": "RUN: echo @here > %t && CHECKER --input-file %t",
    "input": "RUN: transform-opt < %s | CHECKER",
    "chain": f"RUN: {OPT} | transform-opt --cse | CHECKER",
    "errors": "RUN: not transform-opt @here 2>&1 | CHECKER",
    "percent": "RUN: echo %%arg0 @here | CHECKER",
    "folder": "RUN: cd %S\nRUN: transform-opt %basename_t | CHECKER",
    "condition": f"UNSUPPORTED: system-vms\nRUN: %if vms %{{ true %}} %else %{{ {OPT} | CHECKER %}}",
}
REFUSED = {
    "unfinished": (f"RUN: {OPT}\nRUN: {OPT} \\", "unterminated 'RUN:'"),
    "unknown_name": (f"RUN: %{{opt}} %s | {GOOD}", "unknown substitution '%{opt}'"),
    "unknown_tool": ("RUN: %mlir_opt %s", "unknown substitution '%mlir_opt'"),
    "longer_name": ("RUN: echo lib%shlibext", "unknown substitution '%shlibext'"),
    "unknown_directive": (f"RUN-IF: {OPT}", "unknown directive 'RUN-IF:'"),
    "spaced_directive": (f"RUN : {OPT}", "unknown directive 'RUN :'"),
    "feature": (f"REQUIRES: asserts\nRUN: {OPT}", "unavailable features: asserts"),
    "never_defined": (f"REDEFINE: %{{a}} = b\nRUN: {OPT}", "No substitution for '%{a}'"),
    "empty": ("RUN:", "no RUN line has a command"),
    "open_pipe": (f"RUN: {OPT} |", "cannot read the command"),
    "early_stage": ("RUN: false | true", "false exited with 1"),
    "not": (f"RUN: not {OPT}", "exited with 0"),
    "missing_file": ("RUN: %S/no-such-script", "command not found"),
    "fails_before_missing": ("RUN: transform-opt absent | no-such-program", "cannot read 'absent'"),
    "unexpected_pass": (f"XFAIL: *\nRUN: {OPT}", "XPASS"),
}
OTHERS = {"missing": f"RUN: {OPT} | no-such-program", "xfail": f"XFAIL: *\nRUN: {OPT}\nRUN: {OPT} | {BAD}"}


def write_case(path, directives):
    path.write_text(re.sub("(?m)^", "// ", directives) + BODY)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """From one run of pytest, in a folder whose name a shell would split."""
    folder = tmp_path_factory.mktemp("cases") / "it's 100%s odd"
    folder.mkdir()
    cases = OTHERS | {name: text for name, (text, _) in REFUSED.items()}
    for name, text in CHECKED.items():
        cases |= {f"{name}_good": text.replace("CHECKER", GOOD), f"{name}_bad": text.replace("CHECKER", BAD)}
    for name, text in cases.items():
        write_case(folder / f"{name}.mlir", text)
    (folder / "saved_on_windows.mlir").write_text(
        f"// RUN: {OPT} \\\n// RUN: | {GOOD}{BODY}", "utf-8-sig", newline="\r\n"
    )
    (folder / "library.mlir").write_text(BODY)
    command = [sys.executable, "-m", "pytest", "-p", "interpreter.pytest_plugin", "--junitxml=results.xml"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)

    tests = parse(folder / "results.xml").iter("testcase")
    return {
        test.get("classname").removesuffix(".mlir"): "".join(tostring(part, "unicode") for part in test)
        for test in tests
    }


@pytest.mark.parametrize("name", CHECKED)
def test_the_check_is_reached(outcomes, name):
    assert outcomes[f"{name}_good"] == ""
    assert re.match(r"(?s)<failure.*@absent", outcomes[f"{name}_bad"])


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_checked_fails(outcomes, name):
    assert outcomes[name].startswith("<failure")
    assert REFUSED[name][1] in outcomes[name]


def test_only_a_missing_program_skips(outcomes):
    assert [name for name, outcome in outcomes.items() if "pytest.skip" in outcome] == ["missing"]
    assert "pytest.xfail" in outcomes["xfail"]
    assert outcomes["saved_on_windows"] == ""
    assert "library" not in outcomes


def test_without_llvm_the_filecheck_package_checks(tmp_path, monkeypatch):

    monkeypatch.setattr(lit_script, "llvm_filecheck", lambda: None)
    write_case(tmp_path / "case.mlir", f"RUN: {OPT} | {GOOD}\nRUN: {OPT} | {BAD}")
    with pytest.raises(LineFailed, match=r"RUN at line 2: .*\| filecheck"):
        run_lines(lit_script.read_script(tmp_path / "case.mlir", tmp_path).lines, tmp_path)


def test_plain_lit_works_as_the_manual_says(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/testing.md").read_text(encoding="utf-8")
    example, configuration = (re.search(rf"(?s)```{kind}\n(.*?)```", manual)[1] for kind in ("mlir", "py"))
    (tmp_path / "lit.cfg.py").write_text(configuration)
    (tmp_path / "good.mlir").write_text(example)
    (tmp_path / "bad.mlir").write_text(example.replace("--cse", ""))
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["lit", "-j1", tmp_path], env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False
    )
    assert "PASS: schedules :: good.mlir" in done.stdout
    assert "FAIL: schedules :: bad.mlir" in done.stdout
