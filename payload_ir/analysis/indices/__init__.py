"""What is known of index values: their bounds, trip counts, and which elements they reach."""
