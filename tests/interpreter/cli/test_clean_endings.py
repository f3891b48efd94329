import subprocess
import sys
from itertools import permutations

import pytest

COMMAND = [sys.executable, "-m", "interpreter"]


def in_shell(redirection, *flags):
    words = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, *flags]
    done = subprocess.run(words, input="module {}", capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    ("redirection", "flag", "message"),
    [
        (">/dev/full", "-", "cannot write to standard output: No space left on device"),
        (">/dev/full", "--version", "cannot write to standard output: No space left on device"),
        (">&-", "-", "cannot write to standard output: Bad file descriptor"),
        ("<&-", "-", "cannot read '-': Bad file descriptor"),
    ],
)
def test_a_stream_that_cannot_be_used_gives_one_line(redirection, flag, message):
    assert in_shell(redirection, flag) == (1, "", f"transform-opt: error: {message}\n")


def test_a_full_standard_output_is_in_the_trace(tmp_path):
    assert in_shell(">/dev/full", "--trace", tmp_path / "trace.json")[0] == 1
    assert "cannot write to standard output" in (tmp_path / "trace.json").read_text()


def test_streams_that_are_not_needed_may_be_closed(tmp_path):
    assert in_shell(">&- 2>&-", "-o", tmp_path / "out.mlir") == (0, "", "")
    assert (tmp_path / "out.mlir").read_text() == "module {\n}\n\n"


def test_a_full_standard_error_still_gives_a_status_of_ours():
    assert in_shell("2>/dev/full", "missing.mlir") == (1, "", "")


def test_ctrl_c_while_importing_ends_quietly():
    code = """if True:
        import signal, sys
        sys.addaudithook(lambda event, details: event == "import" and details[0] == "payload_ir"
                         and signal.raise_signal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        from interpreter.cli import main
        sys.exit(main())"""
    done = subprocess.run([sys.executable, "-c", code], input="", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize("bad", ["missing/file", "folder", "n" * 300, "/dev/full"], ids=lambda bad: bad[:12])
@pytest.mark.parametrize("flags", list(permutations(["-o", "--report", "--trace"]))[::2], ids=lambda flags: flags[0])
def test_one_output_that_cannot_be_written_spares_the_result_and_is_recorded(run, tmp_path, monkeypatch, flags, bad):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()
    for name in "input", "first", "second":
        (tmp_path / name).write_text("// old")
    status, _, errors = run("input", flags[0], bad, flags[1], "first", flags[2], "second")
    assert (status, errors.count(f"cannot write '{bad}'")) == (1, 1)
    files = {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()}
    assert (files.pop("input"), files.keys()) == ("// old", {"first", "second"})
    for flag, name in zip(flags[1:], ("first", "second"), strict=True):
        assert files[name] == "// old" if flag == "-o" else '"failed":true' in files[name]
