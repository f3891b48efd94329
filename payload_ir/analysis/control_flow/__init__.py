"""Which ops run before which, and how values travel between blocks and regions."""
