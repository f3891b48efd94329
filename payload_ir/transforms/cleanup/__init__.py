"""Whole-function cleanups that know ops only by their effects."""
