"""The calling convention: from numpy arrays and numbers to a compiled function, and back."""
