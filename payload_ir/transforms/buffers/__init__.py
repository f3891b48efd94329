"""Transforms of the loads and stores of buffers."""
