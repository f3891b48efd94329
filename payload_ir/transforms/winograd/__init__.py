"""Winograd's algorithm for convolutions: into its three transforms, and those into matrix products."""
