import sys

import pytest

from interpreter.cli import main


@pytest.fixture
def run(monkeypatch, capfd):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["transform-opt", *map(str, words)])
        try:
            status = main()
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run
