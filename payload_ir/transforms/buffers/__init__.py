"""Transforms of single buffers: where they live, how they are addressed, and which accesses they need."""
