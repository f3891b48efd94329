"""Transforms of structured ops: those that `linalg.Structured` describes."""
