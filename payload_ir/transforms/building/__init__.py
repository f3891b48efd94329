"""Small pieces of IR that many transforms build."""
