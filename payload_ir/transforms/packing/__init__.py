"""Putting the operands of structured ops into tiled layouts, and lowering the ops that do so."""
