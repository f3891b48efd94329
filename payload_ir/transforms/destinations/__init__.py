"""Decides where results are stored, before bufferization and after it."""
