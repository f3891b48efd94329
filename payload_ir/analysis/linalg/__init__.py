"""What the indexing maps and the body of a structured op say about its computation."""
