"""Merges elementwise structured ops with their producers, and simplifies their operands."""
