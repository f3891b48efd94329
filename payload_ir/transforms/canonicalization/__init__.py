"""What each op can simplify, with one module for each dialect, and the driver that applies it."""
