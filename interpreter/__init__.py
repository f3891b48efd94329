"""Applies transform scripts to payload IR."""

from interpreter.api import TransformError, apply
from interpreter.builder import ScriptBuilder
from interpreter.session import Handle, Session

__all__ = ["Handle", "ScriptBuilder", "Session", "TransformError", "apply"]
