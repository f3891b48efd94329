"""Constraints on parameters, and the integer and boolean ops of the smt dialect that state them."""
