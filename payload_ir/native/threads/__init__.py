"""Runs the outermost parallel loops on threads: `outlining` comes before lowering, and `launching` after it."""
