"""Ops in terms of simpler ones, which prepares them for lowering."""
