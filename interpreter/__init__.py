"""Applies transform scripts to payload IR."""
