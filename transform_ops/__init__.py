"""The transform dialect."""
