"""Turns ops on tensors and buffers into ops on vectors. The rewrites that tidy the result are in `vector`."""
