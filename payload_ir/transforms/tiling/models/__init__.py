"""How the ops of each dialect are cut into tiles."""
