"""The interpreter from Python: a whole script at once, a step at a time, or a script built from calls."""

from interpreter.api.applying import TransformError

__all__ = ["TransformError"]  # stored pickles of errors look for it here
