"""Questions about IR that leave it unchanged."""
