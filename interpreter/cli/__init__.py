"""The `transform-opt` command."""

from interpreter.cli.command import main

__all__ = ["main"]
