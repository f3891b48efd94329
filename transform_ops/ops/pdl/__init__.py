"""PDL patterns, as far as matching needs them."""
