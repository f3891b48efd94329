"""Transformations of the payload, independent of any script."""
