"""Cutting ops into tiles, and computing producers tile by tile where they are consumed."""
