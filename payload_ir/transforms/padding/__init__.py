"""Padding the operands of structured ops."""
