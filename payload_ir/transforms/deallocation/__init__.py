"""Freeing every heap buffer exactly once.

Our own transform starts in `driver`. `ownership` decides who owns each buffer, `placement` where it is freed, and
`emission` writes the code. `copies` is its other strategy.

MLIR 22's passes start in `pipeline`, which takes the short way in `scoped` or the long one in `flag_pipeline`:
`ownership_based`, then `simplification`, then `lowering`.
"""
