"""Rewrites of slices of tensors, together with the ops around them."""
