"""The one way to change IR."""
