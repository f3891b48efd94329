"""How an op is declared."""
