"""Rewrites of vector ops: lowerings, and the removal of unit dimensions."""
