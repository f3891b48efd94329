"""Rewrites of ops into simpler ones of other dialects."""
