"""Turning ops on tensors and buffers into ops on vectors, and the rewrites that tidy the result."""
