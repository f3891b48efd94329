"""Applies transform scripts to payload IR."""

from interpreter.api import TransformError, apply

__all__ = ["TransformError", "apply"]
