"""Transforms that change where and for how long a buffer is allocated."""
