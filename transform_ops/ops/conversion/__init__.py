"""Dialect conversion from a script."""
