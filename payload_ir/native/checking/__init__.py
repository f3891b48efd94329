"""Compiled code in the place of the reference machine, for functions that are too large for it."""
