"""Transforms of whole functions and of the calls between them."""
