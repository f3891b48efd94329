"""Transforms that restructure loops, whatever their bodies compute."""
