"""The payload dialects: declarations, syntax and verifiers, and nothing that transforms them."""
