"""Rewrites transfers and prints of whole vectors into loops over, or sequences of, smaller ones."""
