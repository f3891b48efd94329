"""Runs a script: the handle table, invalidation, tracking and the engine."""
