"""How a transform op is declared."""
