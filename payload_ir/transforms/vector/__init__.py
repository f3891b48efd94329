"""Rewrites of vector ops: simplifications, hoisting, the removal of unit dimensions, and lowerings."""
