"""Searches the choices that a script leaves open. It needs the extra `tune`."""
