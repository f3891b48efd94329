"""The command as a process: its standard streams, Ctrl-C and its exit status. This must stay quick to import."""

import gc
import os
import sys
from contextlib import suppress

SUCCESS, INPUT_ERROR, USAGE_ERROR, INTERRUPTED = 0, 1, 2, 130


def main() -> int:
    """Runs the command that `sys.argv` describes, and returns its exit status."""
    was_collecting = gc.isenabled()
    try:
        gc.disable()  # imports make many objects and no garbage
        _fill_closed_streams()
        try:
            from interpreter.cli.command import run_command

            return run_command(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # Python 3.11 wraps one that strikes as a class is made
            return INTERRUPTED
        raise
    except OSError as error:
        _give_up_output(error)
        return INPUT_ERROR
    finally:
        if was_collecting:
            gc.enable()


def _fill_closed_streams() -> None:
    """So that no file takes their numbers. Input and output are opened the wrong way round: using them still fails."""
    for name, access, mode in ("stdin", os.O_WRONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))


def describe_os_error(error: OSError) -> str:
    problem = f"cannot use '{error.filename}'" if error.filename else "cannot write to standard output"
    return f"{problem}: {error.strerror}"


def _give_up_output(error: OSError) -> None:
    """A reader that has seen enough, such as `head`, needs no message."""
    if not isinstance(error, BrokenPipeError):
        with suppress(OSError):
            print(f"transform-opt: error: {describe_os_error(error)}", file=sys.stderr)
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python complains as it exits
