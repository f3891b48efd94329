"""Giving the operands of structured ops static sizes: padded tensors, and local buffers."""
