"""Sets of rewrites for vector code, one module for each concern."""
