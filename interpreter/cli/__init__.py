"""The `transform-opt` command."""

from interpreter.cli.process import main

__all__ = ["main"]
