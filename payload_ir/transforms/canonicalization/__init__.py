"""What each op can simplify, with one module for each dialect, and the driver that applies it."""

import payload_ir.transforms.canonicalization.tables  # noqa: F401 - says how to make the constants that folds give
